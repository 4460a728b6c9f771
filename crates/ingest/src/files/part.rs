//! One stream of a file, and how far all of them have been read.

use std::ffi::OsStr;
use std::io::Read;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64};

/// One stream of a file: all of it, or one of the files in a directory of parts.
pub struct Part<'a> {
    /// What goes before "line 3" in a message.
    pub label: String,
    pub bytes: Box<dyn Read + Send + 'a>,
}

/// How another thread follows a read, and stops it.
#[derive(Default)]
pub struct Progress {
    /// Bytes as stored.
    pub done: AtomicU64,
    pub total: AtomicU64,
    pub stop: AtomicBool,
}

/// False for what Spark and Hadoop leave beside the parts, such as `_SUCCESS` and `.part-0.crc`.
pub fn is_part(name: &OsStr) -> bool {
    !matches!(name.as_encoded_bytes(), [b'_' | b'.', ..])
}

/// What messages call a file, and where a version's label is looked for.
pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
}

/// Why a file is refused if it is not the same after the read as before.
pub const CHANGED_WHILE_READ: &str =
    "it changed while it was being read; write it under another name, then rename it";
