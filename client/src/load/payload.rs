//! The bytes that are sent for an index: as one argument if they fit, or else in pieces.

use crate::input::{Effort, Source};
use crate::output::Task;
use crate::output::units::size;
use anyhow::{Context, Result, bail};
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;

/// The thorough level is slow, so it is tried only if the quick one got this far within the limit.
const WORTH_RETRYING: f64 = 2.0 / 3.0;
const BUFFER: usize = 128 << 10;

pub const ADVICE: &str = "allow the user RECO.UPLOAD, which sends it in pieces, or put it under the server's \
                          reco.data-dir and load it with --server-side";

pub enum Payload {
    Whole(Vec<u8>),
    /// It is compressed as it is sent.
    Unread(Box<Source>),
    /// Compressed into a temporary file, to be sent several times.
    Copied(File),
}

/// Refuses more once it is over its limit.
struct Capped {
    bytes: Vec<u8>,
    limit: u64,
}

impl Capped {
    fn is_over(&self) -> bool {
        self.bytes.len() as u64 > self.limit
    }
}

impl Write for Capped {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.is_over() { Err(io::ErrorKind::FileTooLarge.into()) } else { self.bytes.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

enum Squeezed {
    Fits(Vec<u8>),
    /// With the share of the source that reached the limit.
    TooLarge(f64),
}

fn compress(
    source: &Source,
    out: &mut dyn Write,
    effort: Effort,
    done: &mut f64,
    task: &mut Task,
) -> Result<()> {
    source.write(out, effort, &mut |share| {
        *done = share;
        if !source.is_small() {
            task.show("compressing", (share * 100.0) as u64);
        }
    })
}

/// Holds no more than about `limit` bytes in memory, whatever the source's size.
fn squeeze(source: &Source, effort: Effort, limit: u64, task: &mut Task) -> Result<Squeezed> {
    let mut capped = Capped { bytes: Vec::new(), limit };
    let mut done = 0.0;
    let written = compress(source, &mut capped, effort, &mut done, task);
    if capped.is_over() {
        Ok(Squeezed::TooLarge(done))
    } else {
        written.map(|()| Squeezed::Fits(capped.bytes))
    }
}

impl Payload {
    /// Whole if it plainly fits within `limit`.
    pub fn of(source: Source, limit: u64, task: &mut Task) -> Result<Self> {
        if source.stored_bytes().is_some_and(|bytes| bytes <= limit)
            && let Squeezed::Fits(bytes) = squeeze(&source, Effort::Quick, limit, task)?
        {
            return Ok(Self::Whole(bytes));
        }
        Ok(Self::Unread(source.into()))
    }

    /// For a server that takes no pieces.
    pub fn whole(source: &Source, limit: u64, task: &mut Task) -> Result<Self> {
        let mut squeezed = squeeze(source, Effort::Quick, limit, task)?;
        if matches!(squeezed, Squeezed::TooLarge(done) if done >= WORTH_RETRYING)
            && source.stored_bytes().is_some()
        {
            squeezed = squeeze(source, Effort::Thorough, limit, task)?;
        }
        let Squeezed::Fits(bytes) = squeezed else {
            bail!(
                "even compressed, it is more than the {} that the server takes at once; {ADVICE}",
                size(limit)
            );
        };
        Ok(Self::Whole(bytes))
    }

    pub fn copied(source: &Source, task: &mut Task) -> Result<Self> {
        let mut copy = tempfile::tempfile().context("cannot make a temporary file")?;
        compress(source, &mut copy, Effort::Quick, &mut 0.0, task)?;
        Ok(Self::Copied(copy))
    }

    /// `on_progress` is told the share that has been written.
    pub fn write(&self, out: &mut dyn Write, on_progress: &mut dyn FnMut(f64)) -> Result<()> {
        match self {
            Self::Whole(bytes) => Ok(out.write_all(bytes)?),
            Self::Unread(source) => source.write(out, Effort::Quick, on_progress),
            Self::Copied(file) => {
                let len = file.metadata()?.len();
                let mut buffer = vec![0; BUFFER];
                for offset in (0..len).step_by(BUFFER) {
                    let chunk = &mut buffer[..BUFFER.min((len - offset) as usize)];
                    file.read_exact_at(chunk, offset)?;
                    on_progress(offset as f64 / len as f64);
                    out.write_all(chunk)?;
                }
                Ok(())
            }
        }
    }
}
