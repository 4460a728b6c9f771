//! Which files of a directory are the parts of one index.

use reco_base::error::{Result, fail};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

const DEEPEST: usize = 8;
/// This also ends the search where links lead in a circle.
const MOST_NAMES: usize = 100_000;

/// What the search needs of a file system.
pub trait Folders {
    /// In order.
    fn names(&self, directory: &Path) -> Result<Vec<OsString>>;
    fn is_directory(&self, path: &Path) -> bool;
}

/// In the order of their names. Folders such as `day=1`, into which Spark and Hive sort parts, are entered.
pub fn parts_in(directory: &Path, folders: &impl Folders) -> Result<Vec<PathBuf>> {
    let mut parts = Vec::new();
    let mut pending = vec![(directory.to_owned(), 0)];
    let mut names_seen = 0;
    while let Some((path, depth)) = pending.pop() {
        let is_partition = || path.file_name().is_some_and(|name| name.as_encoded_bytes().contains(&b'='));
        if depth > 0 && !(is_partition() && folders.is_directory(&path)) {
            parts.push(path);
            continue;
        }
        let names = folders.names(&path)?;
        names_seen += names.len();
        if depth > DEEPEST || names_seen > MOST_NAMES {
            fail!("it has more than {MOST_NAMES} parts, or folders more than {DEEPEST} deep");
        }
        let has = |wanted: &str| names.iter().any(|name| name == wanted);
        if has("_temporary") && !has("_SUCCESS") {
            fail!("it has _temporary and no _SUCCESS, so the job that writes it is unfinished");
        }
        // Spark and Hadoop leave `_SUCCESS` and `.part-0.crc` beside the parts.
        let wanted = names.iter().filter(|name| !matches!(name.as_encoded_bytes(), [b'_' | b'.', ..]));
        pending.extend(wanted.rev().map(|name| (path.join(name), depth + 1)));
    }
    Ok(parts)
}
