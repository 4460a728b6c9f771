//! One block's lines to a batch of rows.

use super::blocks::Block;
use super::entries::ListParser;
use super::fields::{MOST_BREAKS, Splitter};
use super::ids::{Fault, check_key, trim};
use super::layout::Layout;
use super::{ERRORS_KEPT, Options, Tally};
use crate::index::{Batch, Interner};
use crate::pacing::give_way;

/// Line numbers count from 1 within the block.
#[derive(Default)]
pub struct Outcome {
    pub lines: u64,
    pub tally: Tally,
    pub errors: Vec<(u64, String)>,
    pub past_limit: Option<(u64, String)>,
}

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
    let parsed = lists.parse(&fields.list, batch);
    // A line that is bad anyway does not refuse the file for being past a limit.
    let key = match (check_key(&fields.key, lists.kind, lists.mode), parsed) {
        (Ok(key), Ok(())) => key,
        (Err(fault @ Fault::Bad(_)), _) | (_, Err(fault)) | (Err(fault), _) => {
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

/// `layout` is `None` only while the file has had nothing but ignored lines.
pub fn parse(
    block: &Block,
    layout: Option<&Layout>,
    options: &Options,
    interner: &Interner,
    batch: &mut Batch,
) -> Outcome {
    let lists = ListParser { kind: options.kind, mode: options.ids, interner };
    let mut outcome = Outcome::default();
    let mut lines = block.lines();
    while let Some(line) = lines.next() {
        give_way();
        outcome.lines += 1;
        let Some(layout) = layout.filter(|_| !is_ignored(line)) else { continue };
        if layout.is_heading(line) {
            outcome.tally.skipped += 1;
            continue;
        }
        let mut parsed = parse_line(line, &layout.splitter, &lists, batch);
        if parsed.is_err() && layout.splitter.is_continued(line) {
            let (mut joined, mut ahead) = (line.to_vec(), lines.clone());
            for breaks in 1..=MOST_BREAKS as u64 {
                joined.push(b'\n');
                joined.extend(ahead.next().unwrap_or_default());
                if !layout.splitter.is_continued(&joined) {
                    if let Ok(line) = parse_line(&joined, &layout.splitter, &lists, batch) {
                        (parsed, lines) = (Ok(line), ahead);
                        outcome.lines += breaks;
                    }
                    break;
                }
            }
        }
        match parsed {
            Ok(Line::Row { is_sorted }) => {
                outcome.tally.good += 1;
                outcome.tally.unsorted += u64::from(!is_sorted);
            }
            Ok(Line::Empty) => outcome.tally.empty += 1,
            Err(Fault::Bad(cause)) => {
                outcome.tally.bad += 1;
                if outcome.errors.len() < ERRORS_KEPT {
                    outcome.errors.push((outcome.lines, cause));
                }
            }
            Err(Fault::PastLimit(cause)) => {
                outcome.past_limit = Some((outcome.lines, cause));
                break;
            }
        }
    }
    outcome
}
