//! Decompresses and decodes a file's parts, and cuts them into blocks of whole lines.

use super::block::Block;
use crate::files::{LARGEST_WINDOW_LOG, Part, Progress, as_utf8, decompressed};
use crate::line::Format;
use crate::options::ReadOptions;
use reco_base::error::{Result, error, fail};
use reco_core::budget::{Claim, rounded_up};
use reco_core::host::give_way;
use std::io::{self, BufReader, Read};
use std::sync::atomic::Ordering;

const SMALLEST_BLOCK: usize = 1024;
const LONGEST_LINE: usize = 16 << 20;
/// At worst, the memory that one byte of a block takes while it is parsed.
const PARSING_FACTOR: usize = 32;

/// Claims the most memory that working out the layout from these blocks, or parsing them, can take.
pub fn claim_for_parsing(wave: &[Block], options: &ReadOptions) -> Result<Claim<'static>> {
    options.budget.claim(PARSING_FACTOR * wave.iter().map(|block| block.text.len()).sum::<usize>())
}

struct OpenPart<'a> {
    label: String,
    text: Box<dyn Read + Send + 'a>,
    /// What the last block left for the next.
    carried: Vec<u8>,
    is_new: bool,
    /// Lines end with CR alone, as in Excel's "CSV (Macintosh)".
    ends_lines_with_cr: bool,
}

pub struct Blocks<'a, 'o, P> {
    parts: P,
    open: Option<OpenPart<'a>>,
    options: &'o ReadOptions,
    progress: &'a Progress,
    text_bytes: u64,
    /// How many will parse the blocks.
    threads: usize,
}

impl<'a, 'o, P: Iterator<Item = Result<Part<'a>>>> Blocks<'a, 'o, P> {
    pub fn new(parts: P, options: &'o ReadOptions, progress: &'a Progress, threads: usize) -> Self {
        Self { parts, open: None, options, progress, text_bytes: 0, threads }
    }

    /// The next blocks, in the buffers of an earlier wave. Empty at the end of the file.
    pub fn next_wave(&mut self, mut spare: Vec<Block>, format: Option<&Format>) -> Result<Vec<Block>> {
        let count = 2 * self.threads;
        let affordable = self.options.budget.last_measurement() / PARSING_FACTOR / 4;
        let block_bytes = (affordable / count).clamp(SMALLEST_BLOCK, self.options.block_bytes);
        let (mut wave, mut bytes) = (Vec::new(), 0);
        // Counting bytes keeps a wave of long lines as small as any other.
        while bytes < count * block_bytes * 7 / 8 && wave.len() < 16 * count {
            if self.progress.stop.load(Ordering::Relaxed) {
                fail!("the job was stopped");
            }
            let mut block = spare.pop().unwrap_or_default();
            if !self.fill(&mut block, block_bytes, format)? {
                break;
            }
            bytes += block.text.len();
            wave.push(block);
        }
        Ok(wave)
    }

    /// Moves the cuts of a wave that was read before the layout was known out of records of several lines.
    pub fn recut(&mut self, wave: &mut [Block], format: &Format) {
        for at in 0..wave.len() {
            let (done, later) = wave.split_at_mut(at + 1);
            let next = match (later.first_mut(), &mut self.open) {
                (Some(next), _) if !next.starts_part => &mut next.text,
                (None, Some(part)) => &mut part.carried,
                _ => continue,
            };
            let text = &mut done[at].text;
            next.splice(..0, text.drain(format.safe_cut(text)..));
        }
    }

    /// Gives false at the end of the file.
    fn fill(&mut self, block: &mut Block, block_bytes: usize, format: Option<&Format>) -> Result<bool> {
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
                return Ok(true);
            }
            line_start = memchr::memrchr(b'\n', &block.text[fresh..]).map_or(line_start, |at| fresh + at + 1);
            let cut = format.map_or(line_start, |format| format.safe_cut(&block.text[..line_start]));
            if line_start - cut > LONGEST_LINE {
                fail!("{}has a list longer than 16 MiB", subject_of_message(&part.label));
            }
            if cut > 0 {
                break cut;
            }
            // The block is still inside its first record. Growing steps keep the searches above linear.
            wanted = wanted.max(block.text.len() / 4);
        };
        self.reserve(&mut part.carried, block.text.len() - cut)?;
        part.carried.extend(block.text.drain(cut..));
        self.open = Some(part);
        Ok(true)
    }

    /// The claim ends with the allocation, so a read that then waits for its sender holds none.
    fn reserve(&self, buffer: &mut Vec<u8>, more: usize) -> Result<()> {
        if buffer.len() + more > buffer.capacity() {
            // A sixteenth to spare lets the buffer serve for a later block that carries a longer line over.
            let more = more + more / 16;
            let _claim = self.options.budget.claim(rounded_up(buffer.len() + more))?;
            buffer.reserve_exact(more);
        }
        Ok(())
    }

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

    fn decoded(&self, bytes: Box<dyn Read + Send + 'a>) -> io::Result<Box<dyn Read + Send + 'a>> {
        /// zstd's own limit, which every level stays within unless `--long` asks for more.
        const USUAL_WINDOW_LOG: u32 = 27;
        let free = self.options.budget.last_measurement();
        let window_log = free.max(1).ilog2().clamp(USUAL_WINDOW_LOG, LARGEST_WINDOW_LOG);
        let stored = BufReader::with_capacity(32 << 10, CountingReader { bytes, progress: self.progress });
        let plain = decompressed(stored, window_log)?;
        Ok(Box::new(as_utf8(plain, self.options.encoding)))
    }
}

/// How a sentence about a part starts.
fn subject_of_message(label: &str) -> &str {
    if label.is_empty() { "it " } else { label }
}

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
