//! Adds one line's row to a batch.

use super::cells::Fields;
use super::entries::ListParser;
use super::fault::Fault;
use super::ids::check_key;
use super::splitter::Splitter;
use super::words::trim;
use reco_core::index::Batch;
use std::borrow::Cow;

/// A blank line, a spreadsheet's empty row, or a comment.
pub fn is_ignored(line: &[u8]) -> bool {
    let line = trim(line);
    matches!(line, [b'#', ..] | [b'"', b'#', ..]) || line.iter().all(|byte| b" \t,;\"\x01".contains(byte))
}

pub enum Line {
    Row { is_sorted: bool },
    Empty,
}

/// Adds the line's row to the batch, or leaves the batch as it was.
pub fn parse_line(
    line: &[u8],
    splitter: &Splitter,
    lists: &ListParser,
    batch: &mut Batch,
) -> Result<Line, Fault> {
    let fields = splitter.split(line)?;
    let key = match key_and_list(&fields, lists, batch) {
        Ok(key) => key,
        Err(fault) => {
            batch.drop_row();
            return Err(fault);
        }
    };
    let (ids, scores) = batch.open_row();
    let line =
        if ids == 0 { Line::Empty } else { Line::Row { is_sorted: scores.is_sorted_by(|a, b| a >= b) } };
    batch.end_row(&key);
    Ok(line)
}

/// Checks the key, and adds the list to the batch's open row.
#[inline]
fn key_and_list<'a>(
    fields: &'a Fields,
    lists: &ListParser,
    batch: &mut Batch,
) -> Result<Cow<'a, [u8]>, Fault> {
    let key = check_key(&fields.key, lists.kind, lists.mode);
    if let Err(Fault::Bad(_)) = key {
        return key;
    }
    // A line that is bad anyway does not refuse the file for a key that is past a limit.
    lists.parse(&fields.list, batch)?;
    key
}
