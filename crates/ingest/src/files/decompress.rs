//! gzip and zstd, recognised by their first bytes.

use flate2::bufread::GzDecoder;
use std::io::{self, BufRead, Read};

/// What `zstd --long=31` needs: a window of 2 GiB.
pub const LARGEST_WINDOW_LOG: u32 = 31;

#[derive(PartialEq)]
pub enum Compression {
    None,
    Gzip,
    Zstd,
}

impl Compression {
    pub fn of(start: &[u8]) -> Self {
        match start {
            [0x1f, 0x8b, ..] => Self::Gzip,
            // A frame, or the skippable frame that pzstd starts with.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Self::Zstd,
            _ => Self::None,
        }
    }
}

/// A zstd frame whose window is larger than 2 to the power of `window_log` fails to read.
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

/// Each member in turn. Unlike flate2's own reader, and like gzip itself, it passes over the zeros with
/// which tapes and `dd` fill a last block.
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

/// Gives false if nothing else is left.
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
