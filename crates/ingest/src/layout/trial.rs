//! Parses lines of the sample in a candidate format and throws the rows away, to see how well the format fits.

use crate::line::{Fault, Format, Line, RowParser};
use crate::options::ReadOptions;
use reco_core::index::{Batch, Interner};
use reco_protocol::options::IdMode;

/// Parses one line in this format, and returns only the outcome. Ids are checked as leniently as under `IDS TEXT`, so
/// that a file with wrong ids still gets its layout, and later an error that names the real cause.
pub fn try_line(line: &[u8], format: &Format, options: &ReadOptions) -> Result<Line, Fault> {
    RowParser::new(format, options, IdMode::Text, &Interner::default()).parse(line, &mut Batch::default())
}

/// Counts the lines that this format reads as rows with entries. A line whose only fault is a key or an id that is too
/// long counts too, since the format does fit it.
pub fn count_rows(lines: &[Vec<u8>], format: &Format, options: &ReadOptions) -> usize {
    let is_row = |line: &&Vec<u8>| {
        matches!(try_line(line, format, options), Ok(Line::Row { .. }) | Err(Fault::Fatal(_)))
    };
    lines.iter().filter(is_row).count()
}
