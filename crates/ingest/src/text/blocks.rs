//! Decompresses and decodes a file's parts, and cuts them into blocks of whole lines.

use super::block::Block;
use super::foreign::require_text;
use super::records::Dialect;
use crate::files::{LARGEST_WINDOW_LOG, Part, Progress, as_utf8, decompressed};
use crate::options::{Parsers, ReadOptions};
use reco_base::error::{Result, error, fail};
use reco_core::budget::{Claim, rounded_up};
use reco_core::host::give_way;
use std::io::{self, BufReader, Read};
use std::sync::atomic::Ordering;

/// The size in bytes below which blocks do not shrink, however short memory is.
const SMALLEST_BLOCK: usize = 1024;
const LONGEST_LINE: usize = 16 << 20;
/// The most bytes of memory that parsing takes for each byte of a block.
const PARSING_FACTOR: usize = 32;

/// Claims from the memory budget the most that it can take to parse these blocks, or to work out the layout from them.
pub fn claim_for_parsing(wave: &[Block], options: &ReadOptions) -> Result<Claim<'static>> {
    options.budget.claim(PARSING_FACTOR * wave.iter().map(|block| block.text.len()).sum::<usize>())
}

/// The part of a file that is being read, and what must be remembered about it from one block to the next.
struct OpenPart<'a> {
    label: String,
    /// The part's content, decompressed and decoded.
    text: Box<dyn Read + Send + 'a>,
    /// The text that was read beyond the end of the last block. The next block starts with it.
    carried: Vec<u8>,
    /// Whether nothing has been read from the part yet.
    is_new: bool,
    /// Whether the part's lines end with CR alone, as in Excel's "CSV (Macintosh)". Each CR is then turned into LF.
    ends_lines_with_cr: bool,
}

/// A reader that turns the parts of a file into blocks of whole lines. It hands them out in *waves*, each of which has
/// enough blocks to keep all the parsing threads busy.
pub struct Blocks<'a, 'o, P> {
    /// The parts that have not been opened yet.
    parts: P,
    open: Option<OpenPart<'a>>,
    options: &'o ReadOptions,
    progress: &'a Progress,
    /// How many bytes of text all the parts have given so far, after decompression.
    text_bytes: u64,
    /// How many threads will parse the blocks.
    threads: usize,
    /// The file's dialect, by which blocks are cut between records. Until it is known, they are cut after any line.
    dialect: Option<Dialect>,
    /// Whether some part has ended in the middle of a line.
    pub lacks_a_line_end: bool,
}

impl<'a, 'o, P: Iterator<Item = Result<Part<'a>>>> Blocks<'a, 'o, P> {
    pub fn new(parts: P, options: &'o ReadOptions, progress: &'a Progress, threads: usize) -> Self {
        Self {
            parts,
            open: None,
            options,
            progress,
            text_bytes: 0,
            threads,
            dialect: None,
            lacks_a_line_end: false,
        }
    }

    /// Returns how many bytes of blocks may be held before any is parsed, which is less if memory is short.
    pub fn most_bytes_held(&self) -> usize {
        (self.options.budget.last_measurement() / 8).min(256 << 20)
    }

    /// Reads the next wave of blocks, which is empty at the end of the file. The blocks are smaller when memory is
    /// short. `spare` holds blocks that are finished with, whose buffers are used again.
    pub fn next_wave(&mut self, mut spare: Vec<Block>) -> Result<Vec<Block>> {
        let count = 2 * self.threads;
        let affordable = self.options.budget.last_measurement() / PARSING_FACTOR / 4;
        let block_bytes = (affordable / count).clamp(SMALLEST_BLOCK, self.options.block_bytes);
        let (mut wave, mut bytes) = (Vec::new(), 0);
        // The wave is limited by its bytes, so that long lines, which make blocks larger, do not make the wave larger
        // too.
        while bytes < count * block_bytes * 7 / 8 && wave.len() < 16 * count {
            if self.progress.stop.load(Ordering::Relaxed) {
                fail!("the job was stopped");
            }
            let mut block = spare.pop().unwrap_or_default();
            if !self.fill(&mut block, block_bytes)? {
                break;
            }
            if block.starts_part {
                let in_part = |cause: &str| format!("{}{cause}", block.prefix_of_part());
                require_text(&block.text).map_err(|error| error.within(in_part))?;
            }
            bytes += block.text.len();
            wave.push(block);
        }
        Ok(wave)
    }

    /// Calls `parse` with the blocks of the sample, and then with each further wave while the next one is read.
    ///
    /// The parts are read on the calling thread, and only `parse` runs on `parsers`. So a part whose bytes are slow to
    /// arrive ties up no thread of that pool.
    pub fn parse_all(
        &mut self,
        mut wave: Vec<Block>,
        parsers: &dyn Parsers,
        mut parse: impl FnMut(&[Block]) -> Result<()> + Send,
    ) -> Result<()> {
        // The sample has more than one wave of blocks if the file starts with many empty lists.
        let usual_len = 2 * self.threads;
        for earlier in wave.drain(..wave.len().saturating_sub(usual_len)).as_slice().chunks(usual_len) {
            let _claim = claim_for_parsing(earlier, self.options)?;
            parsers.pool().install(|| parse(earlier))?;
        }
        let mut spare = Vec::new();
        while !wave.is_empty() {
            let claim = claim_for_parsing(&wave, self.options)?;
            let mut parsed = Ok(());
            let next = parsers.pool().in_place_scope(|scope| {
                scope.spawn(|_| {
                    parsed = parse(&wave);
                    drop(claim);
                });
                self.next_wave(spare)
            });
            parsed?;
            spare = std::mem::replace(&mut wave, next?);
        }
        Ok(())
    }

    /// Takes on the file's dialect, and repairs the blocks that were read without it. Where one ends inside a record of
    /// several lines, the start of that record is moved to the next block, or is kept for the next wave.
    pub fn recut(&mut self, wave: &mut [Block], dialect: Dialect) {
        self.dialect = Some(dialect);
        for at in 0..wave.len() {
            let (done, later) = wave.split_at_mut(at + 1);
            let next = match (later.first_mut(), &mut self.open) {
                (Some(next), _) if !next.starts_part => &mut next.text,
                (None, Some(part)) => &mut part.carried,
                _ => continue,
            };
            let text = &mut done[at].text;
            next.splice(..0, text.drain(dialect.safe_cut(text)..));
        }
    }

    /// Fills `block` with about `block_bytes` of whole lines, from the open part or else from the next part. Returns
    /// false if no part is left.
    fn fill(&mut self, block: &mut Block, block_bytes: usize) -> Result<bool> {
        let mut part = match self.open.take() {
            Some(part) => part,
            None => {
                let Some(Part { label, bytes }) = self.parts.next().transpose()? else { return Ok(false) };
                let text = self
                    .decoded(bytes)
                    .map_err(|cause| error!("{}cannot be read: {cause}", subject_of_message(&label)))?;
                OpenPart { label, text, carried: Vec::new(), is_new: true, ends_lines_with_cr: false }
            }
        };
        block.label.clone_from(&part.label);
        block.starts_part = part.is_new;
        block.text.clear();
        block.text.shrink_to(2 * self.options.block_bytes);
        self.reserve(&mut block.text, part.carried.len() + block_bytes)?;
        block.text.append(&mut part.carried);
        let mut line_start = memchr::memrchr(b'\n', &block.text).map_or(0, |at| at + 1);
        let mut wanted = block_bytes;
        let cut = loop {
            let fresh = block.text.len();
            let is_over = self.read_more(&mut part, &mut block.text, wanted)? < wanted;
            let line_end = memchr::memchr(b'\n', &block.text[fresh..]).map(|at| fresh + at);
            if line_end.unwrap_or(block.text.len()) - line_start > LONGEST_LINE {
                fail!("{}has a line longer than 16 MiB", subject_of_message(&part.label));
            }
            if is_over {
                self.lacks_a_line_end |= block.text.last().is_some_and(|last| !b"\n\x1a".contains(last));
                return Ok(true);
            }
            line_start = memchr::memrchr(b'\n', &block.text[fresh..]).map_or(line_start, |at| fresh + at + 1);
            let cut = self.dialect.map_or(line_start, |dialect| dialect.safe_cut(&block.text[..line_start]));
            if line_start - cut > LONGEST_LINE {
                fail!("{}has a list longer than 16 MiB", subject_of_message(&part.label));
            }
            if cut > 0 {
                break cut;
            }
            // The block's first record has not ended yet. Each round searches the block again, so the reads grow with
            // the block, which keeps the total time linear.
            wanted = wanted.max(block.text.len() / 4);
        };
        self.reserve(&mut part.carried, block.text.len() - cut)?;
        part.carried.extend(block.text.drain(cut..));
        self.open = Some(part);
        Ok(true)
    }

    /// Makes room for `more` bytes in a buffer, if the memory budget allows. The claim on the budget is held only
    /// during the allocation, so a read that then waits for a slow sender holds no claim.
    fn reserve(&self, buffer: &mut Vec<u8>, more: usize) -> Result<()> {
        if buffer.len() + more > buffer.capacity() {
            // A sixteenth is added, so that the buffer need not grow again when a later block starts with a little more
            // text left over from the block before it.
            let more = more + more / 16;
            let _claim = self.options.budget.claim(rounded_up(buffer.len() + more))?;
            buffer.reserve_exact(more);
        }
        Ok(())
    }

    /// Appends `wanted` bytes of the part's text to `text`, or fewer at the end of the part, and returns how many.
    /// Fails if the part cannot be read, or if the file has become too large.
    fn read_more(&mut self, part: &mut OpenPart, text: &mut Vec<u8>, wanted: usize) -> Result<usize> {
        let start = text.len();
        self.reserve(text, wanted)?;
        let read = part.text.by_ref().take(wanted as u64).read_to_end(text).map_err(|cause| {
            let what = subject_of_message(&part.label);
            match cause.raw_os_error() {
                Some(_) => error!("{what}cannot be read: {cause}"),
                None if cause.to_string().contains("requires too much memory") => error!(
                    Oom,
                    "{what}has a zstd window larger than the memory that is free for it; compress it \
                     with --long=27 or less"
                ),
                None => error!("{what}is a cut or corrupt gzip or zstd stream: {cause}"),
            }
        })?;
        self.text_bytes += read as u64;
        if self.text_bytes > self.options.max_bytes {
            fail!("it is larger than reco.max-file-bytes ({})", self.options.max_bytes);
        }
        let fresh = &mut text[start..];
        if part.is_new {
            part.is_new = false;
            part.ends_lines_with_cr = !fresh.contains(&b'\n') && fresh.trim_ascii_end().contains(&b'\r');
        }
        if part.ends_lines_with_cr {
            for byte in fresh.iter_mut().filter(|byte| **byte == b'\r') {
                *byte = b'\n';
            }
        }
        Ok(read)
    }

    /// Wraps a part's stored bytes in a reader that counts them, decompresses them and gives UTF-8. A zstd window above
    /// the usual limit is accepted only if that much memory is free.
    fn decoded(&self, bytes: Box<dyn Read + Send + 'a>) -> io::Result<Box<dyn Read + Send + 'a>> {
        /// The base-2 logarithm of zstd's default limit on the window, 128 MiB. Every compression level stays within
        /// it, unless `--long` asks for more.
        const USUAL_WINDOW_LOG: u32 = 27;
        let free = self.options.budget.last_measurement();
        let window_log = free.max(1).ilog2().clamp(USUAL_WINDOW_LOG, LARGEST_WINDOW_LOG);
        let stored = BufReader::with_capacity(32 << 10, CountingReader { bytes, progress: self.progress });
        let plain = decompressed(stored, window_log)?;
        Ok(Box::new(as_utf8(plain, self.options.encoding)))
    }
}

/// Returns the words with which a message about a part starts: the part's label, or "it " for a single file.
fn subject_of_message(label: &str) -> &str {
    if label.is_empty() { "it " } else { label }
}

/// A reader that adds the bytes which pass through it to the read's progress. Before each read, it lets other threads
/// have the core.
struct CountingReader<'a> {
    bytes: Box<dyn Read + Send + 'a>,
    progress: &'a Progress,
}

impl Read for CountingReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        give_way();
        let read = self.bytes.read(buffer)?;
        self.progress.done.fetch_add(read as u64, Ordering::Relaxed);
        Ok(read)
    }
}
