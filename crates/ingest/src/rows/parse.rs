//! Parses the records of one block into a batch of rows, and counts the lines of each sort.

use crate::layout::Layout;
use crate::line::{Line, PlainPairs, RowParser, Slope};
use crate::options::{ERRORS_KEPT, ReadOptions};
use crate::table::{Comments, commented_key};
use crate::text::{Block, Dialect, Records};
use crate::value::Fault;
use reco_base::error::quoted;
use reco_core::host::giving_way;
use reco_core::index::{Batch, EntryOrder, Interner};
use reco_protocol::reports::Tally;

/// A remark about one line: the line's number, counted from 1 within its block, and what is wrong with the line.
pub type Note = (u64, String);

/// An account of the lines of one block. The rows themselves go into a batch.
#[derive(Default)]
pub struct ParsedBlock {
    /// How many lines of the block were read, of any sort.
    pub lines: u64,
    /// The counts of good, bad, empty, unsorted and skipped lines, and of padding.
    pub tally: Tally,
    /// How many rows have scores that are not all the same.
    pub sloping: u64,
    /// How many of those have scores that rise and never fall.
    pub rising: u64,
    /// The first few bad lines.
    pub errors: Vec<Note>,
    /// The first few lines that were skipped as comments although they would read as rows, such as `#summer⇥21,22`.
    pub commented: Vec<Note>,
    /// The line for which the whole file must be refused, if there is one. Parsing stopped at that line.
    pub fatal: Option<Note>,
}

/// Adds the rows of a block to `batch`, and returns an account of the block's lines.
pub(super) fn parse_block(
    block: &Block,
    (dialect, layout): (Dialect, &Layout),
    options: &ReadOptions,
    interner: &Interner,
    batch: &mut Batch,
) -> ParsedBlock {
    let mut parser = BlockParser {
        layout,
        rows: RowParser::new(&layout.format, options, options.ids, interner),
        sorted_slope: if options.shaping.order == EntryOrder::LowestFirst {
            Slope::Rising
        } else {
            Slope::Falling
        },
        records: dialect.records(&block.text),
        batch,
        outcome: ParsedBlock::default(),
    };
    let plain_pairs = layout.plain_pairs(options.ids);
    for _ in giving_way(0_usize..) {
        if parser.records.rest.is_empty() || parser.outcome.fatal.is_some() {
            break;
        }
        if plain_pairs.is_none_or(|pairs| parser.take_plain_pairs(pairs) == 0) {
            parser.take_any_record();
        }
    }
    parser.batch.look_up(interner);
    ParsedBlock { lines: parser.records.lines, ..parser.outcome }
}

/// The state of the parsing of one block.
struct BlockParser<'a> {
    layout: &'a Layout,
    rows: RowParser<'a>,
    /// The slope of a row that has its best entry first.
    sorted_slope: Slope,
    records: Records<'a>,
    batch: &'a mut Batch,
    outcome: ParsedBlock,
}

impl BlockParser<'_> {
    /// Parses lines with the fast parser for pairs, until it meets one that it cannot take or has worked for about a
    /// microsecond. Returns how many lines it took.
    fn take_plain_pairs(&mut self, pairs: PlainPairs) -> u64 {
        let mut rest = self.records.rest;
        let mut taken = 0;
        while taken < 32
            && let Some(next) = pairs.add_line(rest, self.batch)
        {
            rest = next;
            taken += 1;
        }
        self.records.rest = rest;
        self.records.lines += taken;
        self.outcome.tally.good += taken;
        taken
    }

    /// Parses the next record with the general parser, and counts it as good, bad, empty or skipped.
    fn take_any_record(&mut self) {
        let number = self.records.lines + 1;
        let record = self.records.next().unwrap_or_default();
        let note = |notes: &mut Vec<Note>, cause: String| {
            if notes.len() < ERRORS_KEPT {
                notes.push((number, cause));
            }
        };
        let outcome = &mut self.outcome;
        if Comments::Any.ignores(record) {
            if commented_key(record)
                && self.rows.parse(record, &mut Batch::default()).is_ok_and(|line| line.entries > 0)
            {
                outcome.tally.skipped += 1;
                note(&mut outcome.commented, format!("{} was skipped as a comment", quoted(record)));
            }
            return;
        }
        let parsed = match self.layout.headings.include(record) {
            Ok(true) => return outcome.tally.skipped += 1,
            Ok(false) => self.rows.parse(record, self.batch),
            Err(fault) => Err(fault),
        };
        match parsed {
            Ok(Line { entries, padding, slope }) => {
                outcome.tally.good += u64::from(entries > 0);
                outcome.tally.empty += u64::from(entries + padding == 0);
                outcome.tally.padding += padding as u64;
                outcome.tally.unsorted += u64::from(slope != Slope::Level && slope != self.sorted_slope);
                outcome.sloping += u64::from(slope != Slope::Level);
                outcome.rising += u64::from(slope == Slope::Rising);
            }
            Err(Fault::Bad(cause)) => {
                outcome.tally.bad += 1;
                note(&mut outcome.errors, cause);
            }
            Err(Fault::Fatal(cause)) => outcome.fatal = Some((number, cause)),
        }
    }
}
