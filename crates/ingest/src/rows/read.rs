//! Runs the read of a whole index file: takes its blocks, has them parsed, and decides whether the file is accepted.

use super::parse::{ERRORS_KEPT, Note, parse_block};
use crate::files::{Part, Progress};
use crate::layout::{Layout, detect, require_text};
use crate::options::ReadOptions;
use crate::text::{Block, Blocks, claim_for_parsing};
use rayon::ThreadPool;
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
}

/// Reads a whole index file, given as its parts, into a table. The counts of lines go into `tally`, even if the file is
/// refused. `name` is the file's name, which helps to tell an i2i file from an interest file.
///
/// The parts are read on the calling thread, and only the parsing is done by `parsers`. So a part whose bytes are slow
/// to arrive ties up no thread of that pool.
pub fn read<'a>(
    name: &str,
    parts: impl Iterator<Item = Result<Part<'a>>>,
    options: &ReadOptions,
    parsers: &ThreadPool,
    progress: &'a Progress,
    tally: &mut Tally,
) -> Result<Content> {
    let mut blocks = Blocks::new(parts, options, progress, parsers.current_num_threads());
    let mut reading = Reading::new(options, tally);
    let mut wave = blocks.next_wave(Vec::new(), None)?;
    let mut spare = Vec::new();
    while !wave.is_empty() {
        for block in wave.iter().filter(|block| block.starts_part) {
            require_text(&block.text)
                .map_err(|error| error.within(|cause| format!("{}{cause}", prefix_of_part(block))))?;
        }
        let claim = claim_for_parsing(&wave, options)?;
        if reading.layout.is_none()
            && let Some(layout) = detect(&wave, name, options)?
        {
            blocks.recut(&mut wave, &layout.format);
            reading.adopt(layout);
        }
        let format = reading.layout.as_ref().map(|layout| layout.format.clone());
        let mut added = Ok(());
        let next = parsers.in_place_scope(|scope| {
            scope.spawn(|_| {
                added = reading.add(&wave);
                drop(claim);
            });
            blocks.next_wave(spare, format.as_ref())
        });
        added?;
        spare = std::mem::replace(&mut wave, next?);
    }
    parsers.install(|| reading.finish())
}

/// Returns the text that goes before a message about the block's whole part, such as `part-0: `. It is empty if the
/// input is a single file.
fn prefix_of_part(block: &Block) -> String {
    if block.label.is_empty() { String::new() } else { format!("{}: ", block.label.trim_end()) }
}

/// The state of a read between two waves of blocks: the table so far, and the counts of lines.
struct Reading<'a> {
    options: &'a ReadOptions,
    /// The file's layout. It is `None` until a wave has had more than blank lines and comments.
    layout: Option<Layout>,
    builder: Builder,
    /// One batch of rows for each block of a wave. They are kept so that the next wave can use their memory.
    batches: Vec<Batch>,
    /// How many lines of the current part come before the next block.
    line: u64,
    tally: &'a mut Tally,
    /// Messages about the first few comments that would read as rows. The report lists them after the bad lines.
    commented: Vec<String>,
}

impl<'a> Reading<'a> {
    fn new(options: &'a ReadOptions, tally: &'a mut Tally) -> Self {
        let builder = Builder::of_lists(options.shaping).within(options.budget);
        Self { options, layout: None, builder, batches: Vec::new(), line: 0, tally, commented: Vec::new() }
    }

    /// Takes on the layout that has been worked out. Unless `LAYOUT` rules out pairs, the builder is replaced by one
    /// that gathers the lines of each key if the file turns out to have one entry on each line.
    fn adopt(&mut self, layout: Layout) {
        if matches!(self.options.layout, None | Some(LayoutName::Pairs | LayoutName::Json)) {
            self.builder = Builder::of_pairs_or_lists(self.options.shaping).within(self.options.budget);
        }
        self.layout = Some(layout);
    }

    /// Parses a wave's blocks side by side, and then adds their counts and their rows in the file's order.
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
                |(line, cause): &Note| format!("{}line {}: {cause}", block.label, self.line + line);
            if let Some(fatal) = &outcome.fatal {
                fail!("{}", describe(fatal));
            }
            let Tally { good, bad, empty, unsorted, skipped, errors, .. } = &mut *self.tally;
            errors.extend(outcome.errors.iter().map(describe).take(ERRORS_KEPT - errors.len()));
            self.commented
                .extend(outcome.commented.iter().map(describe).take(ERRORS_KEPT - self.commented.len()));
            *good += outcome.tally.good;
            *bad += outcome.tally.bad;
            *empty += outcome.tally.empty;
            *unsorted += outcome.tally.unsorted;
            *skipped += outcome.tally.skipped;
            self.line += outcome.lines;
        }
        self.builder.add(&mut self.batches)
    }

    /// Completes the table. Fails if too many lines were bad, if there is no row, or if the whole file has not
    /// confirmed the layout that its first lines suggested.
    fn finish(self) -> Result<Content> {
        drop(self.batches);
        self.tally.errors.extend(self.commented);
        self.tally.errors.truncate(ERRORS_KEPT);
        let Tally { good, bad, empty, skipped, errors, .. } = &*self.tally;
        let lines = good + bad + empty;
        let limit = self.options.max_bad_percent;
        let first_error = errors.first().map_or(String::new(), |error| format!("; {error}"));
        if *good > 0 && *bad as f64 * 100.0 > limit * lines as f64 {
            fail!("{bad} of {lines} lines are bad (limit {limit}%){first_error}");
        }
        let built = self.builder.finish(self.options.ids == IdMode::Text)?;
        let Some(layout) = self.layout.filter(|_| built.table.shape.rows > 0) else {
            fail!(
                "it has no good row ({bad} bad lines, {empty} empty lists, {skipped} headings){first_error}"
            );
        };
        layout.require_borne_out(&built)?;
        self.tally.duplicates = built.duplicates as u64;
        let is_pairs = built.is_pairs && layout.name != LayoutName::Json;
        Ok(Content {
            table: built.table,
            ids: built.ids,
            layout: if is_pairs { LayoutName::Pairs } else { layout.name },
        })
    }
}
