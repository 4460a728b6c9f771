//! One block's lines to a batch of rows.

use crate::layout::Layout;
use crate::line::{Fault, Line, ListParser, MOST_BREAKS, Splitter, is_ignored, parse_line};
use crate::options::ReadOptions;
use crate::reports::Tally;
use crate::text::Block;
use reco_core::host::give_way;
use reco_core::index::{Batch, Interner};

pub(super) const ERRORS_KEPT: usize = 10;

/// Line numbers count from 1 within the block.
#[derive(Default)]
pub struct ParsedBlock {
    pub lines: u64,
    pub tally: Tally,
    pub errors: Vec<(u64, String)>,
    pub past_limit: Option<(u64, String)>,
}

/// `layout` is `None` only while the file has had nothing but ignored lines.
pub(super) fn parse_block(
    block: &Block,
    layout: Option<&Layout>,
    options: &ReadOptions,
    interner: &Interner,
    batch: &mut Batch,
) -> ParsedBlock {
    let lists = ListParser { kind: options.kind, mode: options.ids, interner };
    let mut outcome = ParsedBlock::default();
    let mut lines = block.lines();
    while let Some(line) = lines.next() {
        give_way();
        outcome.lines += 1;
        let Some(layout) = layout else { continue };
        if is_ignored(line) {
            continue;
        }
        if layout.is_heading(line) {
            outcome.tally.skipped += 1;
            continue;
        }
        let mut parsed = parse_line(line, &layout.splitter, &lists, batch);
        if parsed.is_err() && layout.splitter.is_continued(line) {
            let mut ahead = lines.clone();
            if let Some((joined, breaks)) = join_broken_name(line, &mut ahead, &layout.splitter)
                && let Ok(line) = parse_line(&joined, &layout.splitter, &lists, batch)
            {
                parsed = Ok(line);
                lines = ahead;
                outcome.lines += breaks;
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

/// A line that ends inside a quoted name, with the lines that complete it, and how many those are.
fn join_broken_name<'a>(
    first: &[u8],
    later: &mut impl Iterator<Item = &'a [u8]>,
    splitter: &Splitter,
) -> Option<(Vec<u8>, u64)> {
    let mut joined = first.to_vec();
    for breaks in 1..=MOST_BREAKS as u64 {
        joined.push(b'\n');
        joined.extend(later.next().unwrap_or_default());
        if !splitter.is_continued(&joined) {
            return Some((joined, breaks));
        }
    }
    None
}
