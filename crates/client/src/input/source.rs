//! Writes all the files of one index out as one file.

use super::listing::{ListedFile, list};
use super::parquet;
use super::part::{Part, unreadable};
use crate::caller::{Activity, Task};
use anyhow::{Context, Result, ensure};
use reco_ingest::files::{CHANGED_WHILE_READ, LARGEST_WINDOW_LOG, as_utf8, decompressed};
use reco_ingest::options::encoding_named;
use reco_protocol::options::LoadOptions;
use std::io::{self, PipeReader, Write};
use std::path::PathBuf;

/// The size in bytes from which a file is compressed before it is sent to another host.
const WORTH_COMPRESSING: u64 = 256 << 10;
/// Written in front of text that the client has turned into UTF-8. It makes the server's reader ignore the option
/// `ENCODING`.
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// How hard to compress a [`Source`] as it is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    /// Add no compression.
    None,
    /// Use a fast level of zstd. A single file that is small, or compressed already, is left as it is.
    Quick,
    /// Use a slow level of zstd, also on a file that is compressed already.
    Thorough,
}

/// The files and pipes that together hold one index, or one history of events.
pub struct Source {
    paths: Vec<PathBuf>,
    files: Vec<ListedFile>,
    options: LoadOptions,
    holds_events: bool,
}

impl Source {
    /// Lists the files at these paths, without opening them. Of the `options`, only the encoding and the columns
    /// matter.
    pub fn new(paths: &[PathBuf], options: &LoadOptions) -> Result<Self> {
        Ok(Self { paths: paths.into(), files: list(paths)?, options: options.clone(), holds_events: false })
    }

    /// Marks the source as a history of events, whose reader may need more columns than the options name.
    pub fn of_events(self) -> Self {
        Self { holds_events: true, ..self }
    }

    /// The total size of the files, or `None` if one of them is a pipe. A source with a pipe can be written only
    /// once.
    pub fn stored_bytes(&self) -> Option<u64> {
        self.files.iter().map(|file| file.len).sum()
    }

    /// Whether the source is known to be too small to be worth compressing.
    pub fn is_small(&self) -> bool {
        self.stored_bytes().is_some_and(|bytes| bytes < WORTH_COMPRESSING)
    }

    /// Writes the content to `out` as one file. Fails if a file has changed since it was listed. `on_progress` is
    /// told the share that has been read, from 0 to 1.
    pub fn write(&self, out: &mut dyn Write, effort: Effort, on_progress: &mut dyn FnMut(f64)) -> Result<()> {
        let written = match &self.files[..] {
            [only] => self.write_only(Part::open(&only.path)?, out, effort, on_progress),
            _ => compress(out, effort, |out| self.join(out, on_progress)),
        };
        // If a file has changed meanwhile, that is the real cause of any error in `written`.
        ensure!(list(&self.paths).is_ok_and(|now| now == self.files), CHANGED_WHILE_READ);
        written
    }

    /// Calls `read` with a pipe into which another thread writes the content, and returns what `read` returns.
    pub fn pipe_to<T>(&self, task: &mut dyn Task, read: impl FnOnce(PipeReader) -> T) -> Result<T> {
        let (reader, mut writer) = io::pipe()?;
        let (result, written) = std::thread::scope(|scope| {
            let writing = scope.spawn(move || {
                self.write(&mut writer, Effort::None, &mut |share| {
                    task.show(Activity::Reading, (share * 100.0) as u64)
                })
            });
            (read(reader), writing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        // A reader that refuses the file closes the pipe, and its result says why. Any other failure of the writer is
        // the real cause of whatever the reader has met.
        if !written.as_ref().is_err_and(is_broken_pipe) {
            written?;
        }
        Ok(result)
    }

    /// Writes a source that has a single part. Unless that part is Parquet, its text and its encoding stay as
    /// they are.
    fn write_only(
        &self,
        part: Part,
        out: &mut dyn Write,
        effort: Effort,
        on_progress: &mut dyn FnMut(f64),
    ) -> Result<()> {
        if part.is_parquet() {
            return compress(out, effort, |out| {
                out.write_all(BYTE_ORDER_MARK.as_bytes())?;
                self.write_parquet(part, out, on_progress)
            });
        }
        if effort == Effort::None || effort == Effort::Quick && (part.is_compressed() || self.is_small()) {
            return part.copy(part.stored(), out, on_progress).map(drop);
        }
        let text = decompressed(part.stored(), LARGEST_WINDOW_LOG)?;
        compress(out, effort, |out| part.copy(text, out, on_progress).map(drop))
    }

    fn write_parquet(&self, part: Part, out: &mut dyn Write, on_progress: &mut dyn FnMut(f64)) -> Result<()> {
        let wanted = self
            .options
            .columns
            .as_ref()
            .map(|chosen| parquet::Wanted { chosen, holds_events: self.holds_events });
        parquet::write_json_lines(part.into_seekable()?, wanted, out, on_progress)
    }

    /// Writes several parts one after another. Each may have its own compression and encoding, so all are turned
    /// into plain UTF-8.
    fn join(&self, out: &mut dyn Write, on_progress: &mut dyn FnMut(f64)) -> Result<()> {
        let encoding =
            self.options.encoding.as_ref().map(|label| encoding_named(label.as_bytes())).transpose()?;
        let total = self.stored_bytes().unwrap_or(u64::MAX).max(1) as f64;
        let (mut before, mut lacks_a_line_end) = (0.0, false);
        out.write_all(BYTE_ORDER_MARK.as_bytes())?;
        for file in &self.files {
            let len = file.len.unwrap_or(0) as f64;
            let on_progress = &mut |share: f64| on_progress((before + share * len) / total);
            let part = Part::open(&file.path)?;
            if part.is_parquet() {
                self.write_parquet(part, out, on_progress).with_context(|| format!("in {:?}", file.path))?;
            } else {
                let text = decompressed(part.stored(), LARGEST_WINDOW_LOG)
                    .with_context(|| unreadable(&file.path))?;
                let last_byte = part.copy(as_utf8(text, encoding), out, on_progress)?;
                // A part's last line must not run into the next part's first.
                if last_byte.is_some_and(|byte| byte != b'\r' && byte != b'\n') {
                    out.write_all(b"\n")?;
                    lacks_a_line_end = true;
                }
            }
            before += len;
        }
        // The server must learn that a part may have been cut off, so the whole then ends in the middle of a blank line.
        if lacks_a_line_end {
            out.write_all(b" ")?;
        }
        Ok(())
    }
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// Lets `write` write to `out` through a zstd encoder or, under [`Effort::None`], directly.
fn compress(
    out: &mut dyn Write,
    effort: Effort,
    write: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let level = match effort {
        Effort::None => return write(out),
        Effort::Quick => 1,
        Effort::Thorough => 12,
    };
    let mut encoder = zstd::Encoder::new(out, level)?;
    encoder.include_checksum(true)?;
    write(&mut encoder)?;
    encoder.finish()?;
    Ok(())
}
