//! One stream of a file, and how far all of them have been read.

use reco_base::error::Result;
use std::io::Read;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64};

/// One stream of a file: all of it, or one of the files in a directory of parts.
pub struct Part<'a> {
    /// What goes before "line 3" in a message.
    pub label: String,
    pub bytes: Box<dyn Read + Send + 'a>,
}

impl<'a> Part<'a> {
    /// The parts of a file that has no more than this.
    pub fn only(bytes: impl Read + Send + 'a) -> impl Iterator<Item = Result<Self>> {
        std::iter::once(Ok(Self { label: String::new(), bytes: Box::new(bytes) }))
    }
}

/// How another thread follows a read, and stops it.
#[derive(Default)]
pub struct Progress {
    /// Bytes as stored.
    pub done: AtomicU64,
    pub total: AtomicU64,
    pub stop: AtomicBool,
}

/// What messages call a file, and where a version's label is looked for.
pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
}

/// Why a file is refused if it is not the same after the read as before.
pub const CHANGED_WHILE_READ: &str =
    "it changed while it was being read; write it under another name, then rename it";
