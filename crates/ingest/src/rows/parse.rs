//! One block's lines to a batch of rows.

use crate::layout::{Heading, Layout};
use crate::line::{
    Fault, Format, Line, MOST_BREAKS, PlainPairs, RowParser, commented_row, is_ignored, is_wrapped,
};
use crate::options::ReadOptions;
use crate::text::{Block, Lines};
use reco_base::error::quoted;
use reco_core::host::give_way;
use reco_core::index::{Batch, Interner};
use reco_protocol::reports::Tally;

pub(super) const ERRORS_KEPT: usize = 10;

/// A line's number, counted from 1 within its block, and what is wrong with it.
pub type Note = (u64, String);

#[derive(Default)]
pub struct ParsedBlock {
    pub lines: u64,
    pub tally: Tally,
    pub errors: Vec<Note>,
    /// The comments that would read as rows.
    pub commented: Vec<Note>,
    pub fatal: Option<Note>,
}

/// `layout` is `None` only while the file has had nothing but ignored lines.
pub(super) fn parse_block(
    block: &Block,
    layout: Option<&Layout>,
    options: &ReadOptions,
    interner: &Interner,
    batch: &mut Batch,
) -> ParsedBlock {
    let Some(layout) = layout else {
        return ParsedBlock { lines: block.lines().count() as u64, ..ParsedBlock::default() };
    };
    let mut parser = BlockParser {
        layout,
        rows: RowParser::new(&layout.format, options, options.ids, interner),
        lines: block.lines(),
        batch,
        outcome: ParsedBlock::default(),
    };
    let plain_pairs = layout.plain_pairs(options.ids);
    while !parser.lines.rest.is_empty() && parser.outcome.fatal.is_none() {
        give_way();
        if plain_pairs.is_none_or(|pairs| parser.take_plain_pairs(pairs) == 0) {
            parser.take_any_line();
        }
    }
    parser.batch.look_up(interner);
    parser.outcome
}

struct BlockParser<'a> {
    layout: &'a Layout,
    rows: RowParser<'a>,
    lines: Lines<'a>,
    batch: &'a mut Batch,
    outcome: ParsedBlock,
}

impl<'a> BlockParser<'a> {
    /// Takes a few microseconds' worth of lines, and gives how many.
    fn take_plain_pairs(&mut self, pairs: PlainPairs) -> u64 {
        let mut rest = self.lines.rest;
        let mut taken = 0;
        while taken < 256
            && let Some(next) = pairs.add_line(rest, self.batch)
        {
            rest = next;
            taken += 1;
        }
        self.lines.rest = rest;
        self.outcome.lines += taken;
        self.outcome.tally.good += taken;
        taken
    }

    fn take_any_line(&mut self) {
        let number = self.outcome.lines + 1;
        let line = self.next_record();
        let note = |notes: &mut Vec<Note>, cause: String| {
            if notes.len() < ERRORS_KEPT {
                notes.push((number, cause));
            }
        };
        if is_ignored(line) {
            if commented_row(line, &self.rows) {
                self.outcome.tally.skipped += 1;
                note(&mut self.outcome.commented, format!("{} was skipped as a comment", quoted(line)));
            }
            return;
        }
        let parsed = match self.layout.heading(line) {
            Heading::No => self.parse_row(line),
            Heading::Yes => {
                self.outcome.tally.skipped += 1;
                return;
            }
            Heading::Other => Err(Fault::Fatal(format!(
                "{} is another header than the first, so its columns may be in another order",
                quoted(line)
            ))),
        };
        let tally = &mut self.outcome.tally;
        match parsed {
            Ok(Line::Row { is_sorted }) => {
                tally.good += 1;
                tally.unsorted += u64::from(!is_sorted);
            }
            Ok(Line::Empty) => tally.empty += 1,
            Err(Fault::Bad(cause)) => {
                tally.bad += 1;
                note(&mut self.outcome.errors, cause);
            }
            Err(Fault::Fatal(cause)) => self.outcome.fatal = Some((number, cause)),
        }
    }

    /// The next line, with those over which NumPy has wrapped its arrays.
    fn next_record(&mut self) -> &'a [u8] {
        let start = self.lines.rest;
        let mut last = self.lines.next().unwrap_or_default();
        let mut record = last;
        self.outcome.lines += 1;
        let may_go_on = self.layout.format.may_wrap_arrays() && last.contains(&b'[');
        while may_go_on && self.lines.rest.starts_with(b" ") && is_wrapped(last) {
            let taken = start.len() - self.lines.rest.len();
            last = self.lines.next().unwrap_or_default();
            record = &start[..taken + last.len()];
            self.outcome.lines += 1;
        }
        record
    }

    fn parse_row(&mut self, line: &[u8]) -> Result<Line, Fault> {
        let parsed = self.rows.parse(line, self.batch);
        if parsed.is_err() && self.layout.format.is_continued(line) {
            let mut ahead = self.lines.clone();
            if let Some((joined, breaks)) = join_broken_name(line, &mut ahead, &self.layout.format)
                && let Ok(line) = self.rows.parse(&joined, self.batch)
            {
                self.lines = ahead;
                self.outcome.lines += breaks;
                return Ok(line);
            }
        }
        parsed
    }
}

/// A line that ends inside a quoted name, with the lines that complete it, and how many those are.
fn join_broken_name(first: &[u8], later: &mut Lines, format: &Format) -> Option<(Vec<u8>, u64)> {
    let mut joined = first.to_vec();
    for breaks in 1..=MOST_BREAKS as u64 {
        joined.push(b'\n');
        joined.extend(later.next().unwrap_or_default());
        if !format.is_continued(&joined) {
            return Some((joined, breaks));
        }
    }
    None
}
