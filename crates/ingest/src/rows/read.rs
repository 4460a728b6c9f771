//! Runs the read of a whole index file: takes its blocks, has them parsed, and decides whether the file is accepted.

use super::parse::{Note, parse_block};
use crate::files::{Part, Progress};
use crate::layout::{Layout, detect};
use crate::options::{ERRORS_KEPT, Parsers, ReadOptions};
use crate::table::{Comments, Sample};
use crate::text::{Block, Blocks, Dialect, claim_for_parsing};
use rayon::prelude::*;
use reco_base::error::{Result, fail};
use reco_core::index::{Batch, Builder, IdCounts, Table};
use reco_protocol::options::{IdMode, LayoutName};
use reco_protocol::reports::Tally;

/// The result of reading an index file.
pub struct Content {
    /// The file's rows, packed.
    pub table: Table,
    /// How many ids the table has, and how many of them are text and not numbers.
    pub ids: IdCounts,
    /// The layout that the file turned out to have.
    pub layout: LayoutName,
    /// The names or numbers of the columns that were taken: the key's, the ids' and the scores'.
    pub columns: Vec<String>,
    /// Whether the file, and each of its parts, ends with a line end.
    pub has_last_line_end: bool,
}

/// The fewest rows that must rise for a file to be refused as upside down. A few rows may rise by chance.
const FEWEST_RISING_ROWS: u64 = 10;

/// Reads a whole index file, given as its parts, into a table. The counts of lines go into `tally`, even if the file is
/// refused. `name` is the file's name, which helps to tell an i2i file from an interest file.
pub fn read<'a>(
    name: &str,
    parts: impl Iterator<Item = Result<Part<'a>>>,
    options: &ReadOptions,
    parsers: &dyn Parsers,
    progress: &'a Progress,
    tally: &mut Tally,
) -> Result<Content> {
    let threads = parsers.pool().current_num_threads();
    let mut blocks = Blocks::new(parts, options, progress, threads);
    let sample = Sample::read(&mut blocks, Comments::Any, &options.columns)?;
    let claim = claim_for_parsing(&sample.blocks[..sample.blocks.len().min(2 * threads)], options)?;
    let mut reading = Reading::new(sample.dialect, detect(&sample, name, options)?, options, tally);
    drop(claim);

    blocks.parse_all(sample.blocks, parsers, |wave| reading.add(wave))?;
    let has_last_line_end = !blocks.lacks_a_line_end;
    parsers.pool().install(|| reading.finish(has_last_line_end))
}

/// The state of a read between two waves of blocks: the table so far, and the counts of lines.
struct Reading<'a> {
    options: &'a ReadOptions,
    dialect: Dialect,
    layout: Layout,
    builder: Builder,
    /// One batch of rows for each block of a wave. They are kept so that the next wave can use their memory.
    batches: Vec<Batch>,
    /// How many lines of the current part come before the next block.
    line: u64,
    tally: &'a mut Tally,
    /// How many rows have scores that are not all the same, and in how many of those the scores only rise.
    sloping: u64,
    rising: u64,
    /// Messages about the first few comments that would read as rows. The report lists them after the bad lines.
    commented: Vec<String>,
}

impl<'a> Reading<'a> {
    /// Starts a read. Unless `LAYOUT` rules out pairs, the lines of each key are gathered if the file turns out to have
    /// one entry on each line.
    fn new(dialect: Dialect, layout: Layout, options: &'a ReadOptions, tally: &'a mut Tally) -> Self {
        let builder = match options.layout {
            None | Some(LayoutName::Pairs | LayoutName::Json) => Builder::of_pairs_or_lists(options.shaping),
            _ => Builder::of_lists(options.shaping),
        };
        let builder = builder.within(options.budget).patching(options.is_patch);
        let (batches, commented) = (Vec::new(), Vec::new());
        Self { options, dialect, layout, builder, batches, line: 0, tally, sloping: 0, rising: 0, commented }
    }

    /// Parses a wave's blocks side by side, and then adds their counts and their rows in the file's order.
    fn add(&mut self, wave: &[Block]) -> Result<()> {
        self.batches.resize_with(wave.len().max(self.batches.len()), Batch::default);
        let (layout, options, interner) =
            ((self.dialect, &self.layout), self.options, &self.builder.interner);
        let parse =
            |(block, batch): (&Block, &mut Batch)| parse_block(block, layout, options, interner, batch);
        let outcomes: Vec<_> = wave.par_iter().zip(&mut self.batches).map(parse).collect();
        for (block, outcome) in wave.iter().zip(outcomes) {
            if block.starts_part {
                self.line = 0;
            }
            let describe =
                |(line, cause): &Note| format!("{}line {}: {cause}", block.label, self.line + line);
            if let Some(fatal) = &outcome.fatal {
                fail!("{}", describe(fatal));
            }
            let Tally { good, bad, empty, unsorted, skipped, padding, errors, .. } = &mut *self.tally;
            errors.extend(outcome.errors.iter().map(describe).take(ERRORS_KEPT - errors.len()));
            self.commented
                .extend(outcome.commented.iter().map(describe).take(ERRORS_KEPT - self.commented.len()));
            *good += outcome.tally.good;
            *bad += outcome.tally.bad;
            *empty += outcome.tally.empty;
            *unsorted += outcome.tally.unsorted;
            *skipped += outcome.tally.skipped;
            *padding += outcome.tally.padding;
            self.sloping += outcome.sloping;
            self.rising += outcome.rising;
            self.line += outcome.lines;
        }
        self.builder.add(&mut self.batches)
    }

    /// Completes the table. Fails if too many lines were bad, if there is no row, if the lists seem to have their best
    /// entries last, or if the whole file has not confirmed the layout that its first lines suggested.
    fn finish(self, has_last_line_end: bool) -> Result<Content> {
        drop(self.batches);
        self.tally.errors.extend(self.commented);
        self.tally.errors.truncate(ERRORS_KEPT);
        let Tally { good, bad, empty, skipped, errors, .. } = &*self.tally;
        let lines = good + bad + empty;
        let limit = self.options.max_bad_percent;
        let first_error = errors.first().map_or(String::new(), |error| format!("; {error}"));
        let has_content = *good > 0 || (self.options.is_patch && *empty > 0);
        if has_content && *bad as f64 * 100.0 > limit * lines as f64 {
            fail!("{bad} of {lines} lines are bad (limit {limit}%){first_error}");
        }
        if !self.options.is_order_given && self.rising >= FEWEST_RISING_ROWS && self.rising * 2 > self.sloping
        {
            fail!(
                "the scores rise along {} of its lists; add SORT if the largest is the best, ASCENDING if the smallest is, \
                 or KEEPORDER to keep the lists as they are",
                self.rising
            );
        }
        let (built, layout) = (self.builder.finish(self.options.ids == IdMode::Text)?, self.layout);
        if built.table.shape.rows == 0 {
            fail!(
                "it has no good row ({bad} bad lines, {empty} empty lists, {skipped} headings){first_error}"
            );
        }
        layout.require_borne_out(&built)?;
        self.tally.duplicates = built.duplicates as u64;
        let is_pairs = built.is_pairs && layout.name != LayoutName::Json;
        Ok(Content {
            table: built.table,
            ids: built.ids,
            layout: if is_pairs { LayoutName::Pairs } else { layout.name },
            columns: layout.columns,
            has_last_line_end,
        })
    }
}
