//! Parses the lines of one block into a batch of rows, and counts the lines of each sort.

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

/// The most lines that a report quotes.
pub(super) const ERRORS_KEPT: usize = 10;

/// A remark about one line: the line's number, counted from 1 within its block, and what is wrong with the line.
pub type Note = (u64, String);

/// An account of the lines of one block. The rows themselves go into a batch.
#[derive(Default)]
pub struct ParsedBlock {
    /// How many lines of the block were read, of any sort.
    pub lines: u64,
    /// The counts of good, bad, empty, unsorted and skipped lines.
    pub tally: Tally,
    /// The first few bad lines.
    pub errors: Vec<Note>,
    /// The first few lines that were skipped as comments although they would read as rows, such as `#summer⇥21,22`.
    pub commented: Vec<Note>,
    /// The line for which the whole file must be refused, if there is one. Parsing stopped at that line.
    pub fatal: Option<Note>,
}

/// Adds the rows of a block to `batch`, and returns an account of the block's lines. `layout` is `None` only as long as
/// the file has had nothing but blank lines and comments; the lines are then only counted.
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

/// The state of the parsing of one block.
struct BlockParser<'a> {
    layout: &'a Layout,
    rows: RowParser<'a>,
    lines: Lines<'a>,
    batch: &'a mut Batch,
    outcome: ParsedBlock,
}

impl<'a> BlockParser<'a> {
    /// Parses lines with the fast parser for pairs, until it meets one that it cannot take or has worked for a few
    /// microseconds. Returns how many lines it took.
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

    /// Parses the next line with the general parser, and counts it as good, bad, empty or skipped.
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

    /// Takes the next line. If the line ends inside a NumPy array, the result includes the further lines over which the
    /// array is wrapped.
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

    /// Adds a line's row to the batch. If the line is faulty and ends inside quotes, it is tried again together with
    /// the lines that complete the quoted name. Those lines are consumed only if the second try succeeds.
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

/// Joins `first`, a line that ends inside a quoted name, with lines from `later` until the quotes are closed. Returns
/// the joined text and the number of lines added, or `None` if the quotes stay open for too many lines.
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
