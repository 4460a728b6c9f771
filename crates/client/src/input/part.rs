//! One open file or pipe, whose first bytes tell what it holds.

use super::listing::STANDARD_INPUT;
use super::parquet;
use anyhow::{Context, Result};
use reco_ingest::files::Compression;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::os::fd::AsFd;
use std::path::Path;
use std::time::{Duration, Instant};

const BUFFER: usize = 128 << 10;
/// How often the bytes of a slow pipe are passed on, even if they fill no piece. The server cancels a load whose
/// pieces stop coming.
const FLUSH_INTERVAL: Duration = Duration::from_secs(1);

/// One open file or pipe, out of those that together hold an index.
pub struct Part<'a> {
    path: &'a Path,
    file: File,
    /// The first bytes, which have already been read from `file` to tell what it holds.
    start: Vec<u8>,
}

impl<'a> Part<'a> {
    pub fn open(path: &'a Path) -> Result<Self> {
        let open = || {
            let is_standard_input = path == STANDARD_INPUT;
            let file = if is_standard_input {
                io::stdin().as_fd().try_clone_to_owned()?.into()
            } else {
                File::open(path)?
            };
            let mut start = Vec::new();
            (&file).take(parquet::MAGIC.len() as u64).read_to_end(&mut start)?;
            io::Result::Ok(Self { path, file, start })
        };
        open().with_context(|| unreadable(path))
    }

    pub fn is_parquet(&self) -> bool {
        self.start == parquet::MAGIC
    }

    pub fn is_compressed(&self) -> bool {
        Compression::of(&self.start) != Compression::None
    }

    /// Returns a reader of the part's bytes from their beginning, as they are stored. It can be used only once.
    pub fn stored(&self) -> impl BufRead + Send {
        BufReader::with_capacity(BUFFER, self.start.as_slice().chain(&self.file))
    }

    /// Returns the part as a file that can be read in any order, as Parquet needs. A pipe is first copied to a
    /// temporary file.
    pub fn into_seekable(self) -> Result<File> {
        if self.file.metadata()?.is_file() {
            return Ok(self.file);
        }
        let mut copy = tempfile::tempfile().context("cannot make a temporary file")?;
        io::copy(&mut self.stored(), &mut copy).context("cannot copy it to a temporary file")?;
        Ok(copy)
    }

    /// Copies `bytes`, a reader that draws on this part, to `out`. Returns the last byte that it copied, if there
    /// was any. `on_progress` is told the share of the part that has been read, which stays 0 for a pipe.
    pub fn copy(
        &self,
        mut bytes: impl Read,
        out: &mut dyn Write,
        on_progress: &mut dyn FnMut(f64),
    ) -> Result<Option<u8>> {
        let len = self.file.metadata()?.len().max(1);
        let mut buffer = vec![0; BUFFER];
        let mut last = None;
        let mut flushed_at = Instant::now();
        loop {
            let read = bytes.read(&mut buffer).with_context(|| unreadable(self.path))?;
            if read == 0 {
                return Ok(last);
            }
            last = Some(buffer[read - 1]);
            on_progress((&self.file).stream_position().unwrap_or(0) as f64 / len as f64);
            out.write_all(&buffer[..read])?;
            if flushed_at.elapsed() > FLUSH_INTERVAL {
                out.flush()?;
                flushed_at = Instant::now();
            }
        }
    }
}

/// The start of the error for a file that cannot be opened or read.
pub fn unreadable(path: &Path) -> String {
    format!("{path:?} cannot be read")
}
