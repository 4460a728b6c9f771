//! From the bytes of an index file to a packed table, and an account of what was in it.
//!
//! ```text
//! source ─▶ blocks of whole lines ─▶ layout, once ─▶ fields ─▶ entries ─▶ index::Builder
//! ```
//!
//! Blocks are parsed side by side, a wave at a time, while the next wave is read.

mod blocks;
mod decompress;
mod entries;
mod fields;
mod ids;
mod layout;
mod lines;
mod source;
mod spaced;
#[cfg(test)]
mod tests;

pub use ids::IdMode;
pub use source::{DataDir, Part};

use crate::error::{Result, error, fail};
use crate::index::{Batch, Builder, Kind, Table};
use blocks::{Block, Blocks};
use layout::Layout;
use rayon::prelude::*;
use std::sync::atomic::{AtomicBool, AtomicU64};

const ERRORS_KEPT: usize = 10;

#[derive(Clone)]
pub struct Options {
    pub kind: Kind,
    pub ids: IdMode,
    pub sort: bool,
    pub encoding: Option<&'static encoding_rs::Encoding>,
    pub max_bad_percent: f64,
    /// After decompression.
    pub max_bytes: u64,
    /// What the table and the buffers may take together.
    pub max_memory: usize,
}

/// How another thread follows a read, and stops it.
#[derive(Default)]
pub struct Progress {
    /// Bytes as stored.
    pub done: AtomicU64,
    pub total: AtomicU64,
    pub stop: AtomicBool,
}

/// Counts of lines.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tally {
    pub good: u64,
    pub bad: u64,
    pub empty: u64,
    pub duplicates: u64,
    pub unsorted: u64,
    pub skipped: u64,
    /// The first bad lines, each with its number and cause.
    pub errors: Vec<String>,
}

/// Reads a whole file, given as its parts. `tally` is filled in also if the file is refused.
pub fn read<'a>(
    name: &str,
    parts: impl Iterator<Item = Result<Part<'a>>> + Send,
    options: &Options,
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
            reading.layout =
                Layout::of(&wave, name, options)?.inspect(|layout| blocks.recut(&mut wave, layout));
        }
        let layout = reading.layout.clone();
        let (added, next) = rayon::join(|| reading.add(&wave), || blocks.next_wave(spare, layout.as_ref()));
        added?;
        spare = std::mem::replace(&mut wave, next?);
    }
    reading.finish()
}

struct Reading<'a> {
    options: &'a Options,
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
            |(block, batch): (&Block, &mut Batch)| lines::parse(block, layout, options, interner, batch);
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
            return Err(out_of_memory(options));
        }
        Ok(())
    }

    fn finish(self) -> Result<Table> {
        let Tally { good, bad, empty, skipped, errors, .. } = &*self.tally;
        let (lines, limit) = (good + bad + empty, self.options.max_bad_percent);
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

fn out_of_memory(options: &Options) -> crate::error::Error {
    error!(Oom, "reading it needs more than the {} bytes that are free under maxmemory", options.max_memory)
}
