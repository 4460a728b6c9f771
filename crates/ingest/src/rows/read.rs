//! The read of a whole file.

use super::parse::{ERRORS_KEPT, parse_block};
use crate::files::{Part, Progress};
use crate::layout::Layout;
use crate::options::{IdMode, ReadOptions};
use crate::reports::Tally;
use crate::text::{Block, Blocks};
use rayon::prelude::*;
use reco_base::error::{Result, fail};
use reco_core::index::{Batch, Builder, Table};

/// Reads a whole file, given as its parts. `tally` is filled in also if the file is refused.
pub fn read<'a>(
    name: &str,
    parts: impl Iterator<Item = Result<Part<'a>>> + Send,
    options: &ReadOptions,
    progress: &'a Progress,
    tally: &mut Tally,
) -> Result<Table> {
    let mut blocks = Blocks::new(parts, options, progress);
    let mut reading =
        Reading { options, layout: None, builder: Builder::default(), batches: Vec::new(), line: 0, tally };
    let mut wave = blocks.next_wave(Vec::new(), None)?;
    let mut spare = Vec::new();
    while !wave.is_empty() {
        if reading.layout.is_none() {
            reading.layout = Layout::of(&wave, name, options)?;
            if let Some(layout) = &reading.layout {
                blocks.recut(&mut wave, &layout.splitter);
            }
        }
        let splitter = reading.layout.as_ref().map(|layout| layout.splitter);
        let (added, next) = rayon::join(|| reading.add(&wave), || blocks.next_wave(spare, splitter.as_ref()));
        added?;
        spare = std::mem::replace(&mut wave, next?);
    }
    reading.finish()
}

struct Reading<'a> {
    options: &'a ReadOptions,
    layout: Option<Layout>,
    builder: Builder,
    batches: Vec<Batch>,
    /// Lines of the current part before the next block.
    line: u64,
    tally: &'a mut Tally,
}

impl Reading<'_> {
    fn add(&mut self, wave: &[Block]) -> Result<()> {
        self.batches.resize_with(wave.len().max(self.batches.len()), Batch::default);
        let (layout, options, interner) = (self.layout.as_ref(), self.options, &self.builder.interner);
        let parse =
            |(block, batch): (&Block, &mut Batch)| parse_block(block, layout, options, interner, batch);
        let outcomes: Vec<_> = wave.par_iter().zip(&mut self.batches).map(parse).collect();
        for (block, outcome) in wave.iter().zip(outcomes) {
            if block.starts_part {
                self.line = 0;
            }
            let describe =
                |(line, cause): &(u64, String)| format!("{}line {}: {cause}", block.label, self.line + line);
            if let Some(fatal) = &outcome.past_limit {
                fail!("{}", describe(fatal));
            }
            let Tally { good, bad, empty, unsorted, skipped, errors, .. } = &mut *self.tally;
            errors.extend(outcome.errors.iter().map(describe).take(ERRORS_KEPT - errors.len()));
            *good += outcome.tally.good;
            *bad += outcome.tally.bad;
            *empty += outcome.tally.empty;
            *unsorted += outcome.tally.unsorted;
            *skipped += outcome.tally.skipped;
            self.line += outcome.lines;
        }
        self.builder.add(&mut self.batches, options.sort)?;

        // The other half is for the buffers, and for tables that double as they grow.
        if self.builder.bytes() > options.max_memory / 2 {
            return Err(options.out_of_memory());
        }
        Ok(())
    }

    fn finish(self) -> Result<Table> {
        let Tally { good, bad, empty, skipped, errors, .. } = &*self.tally;
        let lines = good + bad + empty;
        let limit = self.options.max_bad_percent;
        let first_error = errors.first().map_or(String::new(), |error| format!("; {error}"));
        if *good > 0 && *bad as f64 * 100.0 > limit * lines as f64 {
            fail!("{bad} of {lines} lines are bad (limit {limit}%){first_error}");
        }
        let (table, duplicates) = self.builder.finish(self.options.ids == IdMode::Text)?;
        if table.shape.rows == 0 {
            fail!(
                "it has no good row ({bad} bad lines, {empty} empty lists, {skipped} headings){first_error}"
            );
        }
        self.tally.duplicates = duplicates as u64;
        Ok(table)
    }
}
