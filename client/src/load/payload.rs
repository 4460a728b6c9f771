//! Makes a file, or a directory of parts, into one argument that is small enough to upload.

use super::files::LocalListing;
use crate::output::Task;
use crate::output::units::size;
use anyhow::{Context, Result, bail, ensure};
use reco_ingest::files::{CHANGED_WHILE_READ, Compression, LARGEST_WINDOW_LOG, decompressed};
use std::fs::File;
use std::io::{BufRead, BufReader, Seek, Write};
use std::path::Path;

/// A smaller file goes as it is. A larger one is worth compressing even on a fast network, since the
/// server holds the upload in memory while it reads it.
const WORTH_COMPRESSING: u64 = 256 << 10;
const FAST_LEVEL: i32 = 1;
const THOROUGH_LEVEL: i32 = 12;
/// The thorough level is slow, so it is tried only if the fast one came within this factor of the limit.
const WORTH_RETRYING: f64 = 1.5;
const BUFFER: usize = 128 << 10;

const UTF16_PARTS: &str = "UTF-16 parts cannot be joined";
pub const ADVICE: &str = "put it under the server's reco.data-dir and load it with --server-side";

fn is_compressed(path: &Path) -> Result<bool> {
    Ok(Compression::of(BufReader::new(File::open(path)?).fill_buf()?) != Compression::None)
}

fn text_of(file: &File) -> Result<impl BufRead> {
    let text = decompressed(BufReader::with_capacity(BUFFER, file), LARGEST_WINDOW_LOG)?;
    Ok(BufReader::with_capacity(BUFFER, text))
}

enum Compressed {
    Fits(Vec<u8>),
    /// Stopped at the limit, with an estimate of the whole.
    TooLarge(u64),
}

fn compress(listing: &LocalListing, level: i32, limit: u64, task: &mut Task) -> Result<Compressed> {
    let mut encoder = zstd::Encoder::new(Vec::new(), level)?;
    encoder.include_checksum(true)?;
    let total = listing.bytes().max(1);
    let mut before = 0;
    for (number, part) in listing.files.iter().enumerate() {
        let file = File::open(&part.path)?;
        let mut text = text_of(&file)?;
        let unreadable = || format!("{:?} cannot be read", part.path);
        if listing.is_directory {
            match text.fill_buf().with_context(unreadable)? {
                [0xef, 0xbb, 0xbf, ..] if number > 0 => text.consume(3),
                [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => bail!("{UTF16_PARTS}; {ADVICE}"),
                _ => {}
            }
        }
        let mut last = b'\n';
        while let chunk @ [.., end] = text.fill_buf().with_context(unreadable)? {
            encoder.write_all(chunk)?;
            last = *end;
            let len = chunk.len();
            text.consume(len);
            let share = (before + (&file).stream_position()?) as f64 / total as f64;
            task.show("compressing", (share * 100.0) as u64);
            if encoder.get_ref().len() as u64 > limit {
                return Ok(Compressed::TooLarge((encoder.get_ref().len() as f64 / share) as u64));
            }
        }
        // A part's last line must not run into the next part's first.
        if listing.is_directory && !b"\r\n".contains(&last) {
            encoder.write_all(b"\n")?;
        }
        before += part.len;
    }
    let bytes = encoder.finish()?;
    Ok(if bytes.len() as u64 > limit {
        Compressed::TooLarge(bytes.len() as u64)
    } else {
        Compressed::Fits(bytes)
    })
}

fn pack(listing: &LocalListing, limit: u64, task: &mut Task) -> Result<Vec<u8>> {
    let mut estimate = None;
    if !listing.is_directory
        && let [only] = &listing.files[..]
    {
        let is_compressed = is_compressed(&only.path)?;
        if only.len <= limit && (is_compressed || only.len < WORTH_COMPRESSING) {
            return Ok(std::fs::read(&only.path)?);
        }
        if is_compressed {
            estimate = Some(only.len);
        }
    }
    let levels = if estimate.is_some() { &[THOROUGH_LEVEL][..] } else { &[FAST_LEVEL, THOROUGH_LEVEL] };
    for &level in levels {
        if estimate.is_none_or(|bytes| bytes as f64 <= limit as f64 * WORTH_RETRYING) {
            match compress(listing, level, limit, task)? {
                Compressed::Fits(bytes) => return Ok(bytes),
                Compressed::TooLarge(bytes) => estimate = Some(bytes),
            }
        }
    }
    let estimate = size(estimate.unwrap_or_default());
    bail!("it is about {estimate} compressed, and the server takes {} in one upload; {ADVICE}", size(limit))
}

/// Holds no more than about `limit` bytes in memory, whatever the file's size.
pub fn read(path: &Path, encoding: Option<&str>, limit: u64, task: &mut Task) -> Result<Vec<u8>> {
    let listing = LocalListing::of(path)?;
    let is_utf16 = encoding.is_some_and(|label| label.to_ascii_lowercase().starts_with("utf-16"));
    ensure!(!(listing.is_directory && is_utf16), "{UTF16_PARTS}; {ADVICE}");
    let bytes = pack(&listing, limit, task)?;
    ensure!(LocalListing::of(path).is_ok_and(|now| now == listing), CHANGED_WHILE_READ);
    Ok(bytes)
}
