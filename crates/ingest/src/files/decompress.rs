//! Recognises gzip and zstd by a stream's first bytes, and decompresses them.

use flate2::bufread::GzDecoder;
use std::io::{self, BufRead, Read};

/// The base-2 logarithm of the largest zstd window that is ever accepted. That is 2 GiB, as `zstd --long=31` needs.
pub const LARGEST_WINDOW_LOG: u32 = 31;

/// The way in which a stream of bytes is compressed.
#[derive(PartialEq)]
pub enum Compression {
    None,
    Gzip,
    Zstd,
}

impl Compression {
    /// Recognises the compression from the first bytes of a stream. Four bytes are enough.
    pub fn of(start: &[u8]) -> Self {
        match start {
            [0x1f, 0x8b, ..] => Self::Gzip,
            // A zstd stream starts with an ordinary frame, or with a skippable frame if pzstd wrote it.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Self::Zstd,
            _ => Self::None,
        }
    }
}

/// Wraps a stream so that reading gives its decompressed bytes. A stream that is not compressed is passed through.
/// Reading fails at a zstd frame whose window is larger than 2^`window_log` bytes.
pub fn decompressed<'a>(
    mut stored: impl BufRead + Send + 'a,
    window_log: u32,
) -> io::Result<Box<dyn Read + Send + 'a>> {
    Ok(match Compression::of(stored.fill_buf()?) {
        Compression::None => Box::new(stored),
        Compression::Gzip => Box::new(GzipMembers(Some(GzDecoder::new(stored)))),
        Compression::Zstd => {
            let mut decoder = zstd::Decoder::with_buffer(stored)?;
            decoder.window_log_max(window_log)?;
            Box::new(decoder)
        }
    })
}

/// A reader of a gzip file that may have several *members*, which are compressed streams joined end to end. It holds
/// the decoder of the current member, or `None` after the last.
///
/// Like gzip itself, and unlike flate2's reader for such files, it passes over the zeros with which tapes and `dd` pad
/// the end.
struct GzipMembers<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for GzipMembers<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let read = member.read(buffer)?;
            if read > 0 || buffer.is_empty() {
                return Ok(read);
            }
            let has_more = skip_zeros(member.get_mut())?;
            if let Some(finished) = self.0.take()
                && has_more
            {
                self.0 = Some(GzDecoder::new(finished.into_inner()));
            }
        }
        Ok(0)
    }
}

/// Consumes the zero bytes that come next in the stream. Returns true if other bytes follow them, and false at the end
/// of the stream.
fn skip_zeros(stored: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let available = stored.fill_buf()?;
        let zeros = available.iter().take_while(|&&byte| byte == 0).count();
        if zeros == 0 {
            return Ok(!available.is_empty());
        }
        stored.consume(zeros);
    }
}
