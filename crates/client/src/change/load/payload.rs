//! The bytes that are sent for an index, and where they are kept until then.

use crate::caller::{Activity, Task};
use crate::input::{Effort, Source};
use anyhow::{Context, Result};
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;

/// How many bytes of a temporary file are read at a time.
const BUFFER: usize = 128 << 10;

/// The content of one index's files, ready to be sent.
pub enum Payload {
    /// The bytes to send, all in memory.
    InMemory(Vec<u8>),
    /// Files or pipes that are read and compressed as they are sent.
    Unread(Box<Source>),
    /// A temporary file with the bytes to send, so that several uploads share one reading and one compression.
    Spooled(File),
}

/// The result of trying to fit a source into a limited amount of memory.
pub enum Packed {
    Fits(Vec<u8>),
    /// The limit was passed when this share of the source had been read, from 0 to 1.
    TooLarge {
        share_read: f64,
    },
}

/// A buffer that refuses further bytes once it holds more than its limit.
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

fn show_compression(source: &Source, share_read: f64, task: &mut dyn Task) {
    if !source.is_small() {
        task.show(Activity::Compressing, (share_read * 100.0) as u64);
    }
}

/// Compresses a source into memory, and gives up as soon as the result has more than `limit` bytes.
pub fn pack(source: &Source, effort: Effort, limit: u64, task: &mut dyn Task) -> Result<Packed> {
    let mut capped = Capped { bytes: Vec::new(), limit };
    let mut share_read = 0.0;
    let written = source.write(&mut capped, effort, &mut |share| {
        share_read = share;
        show_compression(source, share, task);
    });
    if capped.is_over() {
        return Ok(Packed::TooLarge { share_read });
    }
    written.map(|()| Packed::Fits(capped.bytes))
}

impl Payload {
    /// Compresses a source into a temporary file, for a load that sends it more than once.
    ///
    /// On a host that has no room for such a file, the source stays unread, and each upload reads it afresh. That is
    /// not possible for a pipe, so there this fails.
    pub fn spooled(source: Source, task: &mut dyn Task) -> Result<Self> {
        let can_be_read_again = source.stored_bytes().is_some();
        let mut file = match tempfile::tempfile() {
            Err(_) if can_be_read_again => return Ok(Self::Unread(source.into())),
            file => file.context("cannot make a temporary file")?,
        };
        let written =
            source.write(&mut file, Effort::Quick, &mut |share| show_compression(&source, share, task));
        match written {
            Ok(()) => Ok(Self::Spooled(file)),
            Err(error) if can_be_read_again && is_out_of_space(&error) => Ok(Self::Unread(source.into())),
            Err(error) => Err(error),
        }
    }

    /// The number of bytes to send, if they are all in memory.
    pub fn bytes_in_memory(&self) -> Option<u64> {
        if let Self::InMemory(bytes) = self { Some(bytes.len() as u64) } else { None }
    }

    /// Writes the bytes to send, and spends `effort` on those that it has yet to read. `on_progress` is told the share
    /// that has been written, from 0 to 1.
    pub fn write(&self, out: &mut dyn Write, effort: Effort, on_progress: &mut dyn FnMut(f64)) -> Result<()> {
        match self {
            Self::InMemory(bytes) => Ok(out.write_all(bytes)?),
            Self::Unread(source) => source.write(out, effort, on_progress),
            Self::Spooled(file) => {
                let len = file.metadata()?.len();
                let mut buffer = vec![0; BUFFER];
                // The uploads to several nodes read the file at once, so none may move its position.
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

fn is_out_of_space(error: &anyhow::Error) -> bool {
    let kind = error.downcast_ref().map(io::Error::kind);
    matches!(kind, Some(io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded))
}
