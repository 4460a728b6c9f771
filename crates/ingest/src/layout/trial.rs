//! Reads a line of the sample, to see what it would give.

use crate::line::{Fault, Format, Line, RowParser};
use crate::options::ReadOptions;
use reco_core::index::{Batch, Interner};
use reco_protocol::options::IdMode;

/// Any id passes, so that a file of wrong ids still gets its layout, and an error that names the cause.
pub fn try_line(line: &[u8], format: &Format, options: &ReadOptions) -> Result<Line, Fault> {
    RowParser::new(format, options, IdMode::Text, &Interner::default()).parse(line, &mut Batch::default())
}

pub fn count_rows(lines: &[Vec<u8>], format: &Format, options: &ReadOptions) -> usize {
    let is_row = |line: &&Vec<u8>| {
        matches!(try_line(line, format, options), Ok(Line::Row { .. }) | Err(Fault::Fatal(_)))
    };
    lines.iter().filter(is_row).count()
}
