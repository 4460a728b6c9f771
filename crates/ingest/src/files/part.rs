//! The types through which a caller hands a file to the reader and follows the read, whether the bytes come from a disk
//! or from a client.

use reco_base::error::Result;
use std::io::Read;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64};

/// One stream of bytes to be read: a whole file, or one of the files in a directory of parts.
pub struct Part<'a> {
    /// The text that goes before "line 3" in a message: the part's name and a space. It is empty if the input is a
    /// single file.
    pub label: String,
    /// The content as it is stored, which may be compressed.
    pub bytes: Box<dyn Read + Send + 'a>,
}

impl<'a> Part<'a> {
    /// Returns the parts of an input that consists of this one stream.
    pub fn only(bytes: impl Read + Send + 'a) -> impl Iterator<Item = Result<Self>> {
        std::iter::once(Ok(Self { label: String::new(), bytes: Box::new(bytes) }))
    }
}

/// The state that a read shares with another thread, which can follow the read and stop it.
#[derive(Default)]
pub struct Progress {
    /// How many bytes have been read, counted before decompression.
    pub done: AtomicU64,
    /// The size of the input in bytes, before decompression. The caller sets it if the size is known.
    pub total: AtomicU64,
    /// Setting this makes the read fail before its next block.
    pub stop: AtomicBool,
}

/// Returns the last component of a path. Messages call the file by this name, and a load looks in it for its version's
/// label.
pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
}

/// The reason given for refusing a file that was modified during the read.
pub const CHANGED_WHILE_READ: &str =
    "it changed while it was being read; write it under another name, then rename it";
