//! All the files of one index, written out as one.

use super::listing::{ListedFile, list};
use super::parquet;
use super::part::{Part, unreadable};
use crate::output::{Task, has_no_reader};
use anyhow::{Context, Result, ensure};
use reco_ingest::files::{CHANGED_WHILE_READ, LARGEST_WINDOW_LOG, as_utf8, decompressed};
use reco_ingest::options::encoding_named;
use reco_protocol::options::LoadOptions;
use std::io::{self, PipeReader, Write};
use std::path::PathBuf;

/// A smaller file goes as it is. A larger one is worth compressing even on a fast network, since the
/// server holds what it is sent in memory while it reads it.
const WORTH_COMPRESSING: u64 = 256 << 10;
/// Makes the reader take what follows for UTF-8, whatever `ENCODING` says.
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// How hard to compress.
#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    None,
    /// A file that is small, or compressed already, is left as it is.
    Quick,
    Thorough,
}

pub struct Source {
    paths: Vec<PathBuf>,
    files: Vec<ListedFile>,
    options: LoadOptions,
}

impl Source {
    pub fn new(paths: &[PathBuf], options: &LoadOptions) -> Result<Self> {
        Ok(Self { paths: paths.into(), files: list(paths)?, options: options.clone() })
    }

    /// `None` if it has a pipe, which can be read only once.
    pub fn stored_bytes(&self) -> Option<u64> {
        self.files.iter().map(|file| file.len).sum()
    }

    pub fn is_small(&self) -> bool {
        self.stored_bytes().is_some_and(|bytes| bytes < WORTH_COMPRESSING)
    }

    /// `on_progress` is told the share that has been read.
    pub fn write(&self, out: &mut dyn Write, effort: Effort, on_progress: &mut dyn FnMut(f64)) -> Result<()> {
        let written = match &self.files[..] {
            [only] => self.write_only(Part::open(&only.path)?, out, effort, on_progress),
            _ => compress(out, effort, |out| self.join(out, on_progress)),
        };
        // A change explains any fault that the read met.
        ensure!(list(&self.paths).is_ok_and(|now| now == self.files), CHANGED_WHILE_READ);
        written
    }

    /// Lets `read` take the bytes as another thread writes them.
    pub fn pipe_to<T>(&self, task: &mut Task, read: impl FnOnce(PipeReader) -> T) -> Result<T> {
        let (reader, mut writer) = io::pipe()?;
        let (result, written) = std::thread::scope(|scope| {
            let writing = scope.spawn(move || {
                self.write(&mut writer, Effort::None, &mut |share| {
                    task.show("reading", (share * 100.0) as u64)
                })
            });
            (read(reader), writing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        // A refusal closes the pipe. Any other failure to write explains what the reader met.
        if !written.as_ref().is_err_and(has_no_reader) {
            written?;
        }
        Ok(result)
    }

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
        parquet::write_json_lines(part.into_seekable()?, self.options.columns.as_ref(), out, on_progress)
    }

    /// Each part has its own compression and encoding, so all are turned into UTF-8.
    fn join(&self, out: &mut dyn Write, on_progress: &mut dyn FnMut(f64)) -> Result<()> {
        let encoding =
            self.options.encoding.as_ref().map(|label| encoding_named(label.as_bytes())).transpose()?;
        let total = self.stored_bytes().unwrap_or(u64::MAX).max(1) as f64;
        let mut before = 0.0;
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
                }
            }
            before += len;
        }
        Ok(())
    }
}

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
