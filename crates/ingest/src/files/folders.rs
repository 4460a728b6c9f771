//! Decides which files of a directory are the parts of one input, and refuses directories whose files would give wrong
//! or incomplete rows.

use crate::names::{Role, meaning_of};
use reco_base::error::{Result, fail, quoted};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// How many levels of folders are entered below the directory.
const DEEPEST: usize = 8;
/// The most names of files and folders that one search looks at. The limit also ends a search in which links lead in a
/// circle.
const MOST_NAMES: usize = 100_000;

/// A file system, as far as the search for parts needs one. The server searches only its data directory, and the client
/// any directory.
pub trait Folders {
    /// Returns the names of a directory's files and folders, sorted.
    fn names(&self, directory: &Path) -> Result<Vec<OsString>>;
    fn is_directory(&self, path: &Path) -> bool;
}

/// Returns true for a folder with a name such as `day=1`, in which Spark and Hive put the rows that have one value in a
/// column.
fn is_partition(folder: &Path) -> bool {
    folder.file_name().is_some_and(|name| name.as_encoded_bytes().contains(&b'='))
}

/// Returns the name of the table format, as in "a Delta Lake", if this folder is the root of a Delta Lake, Hudi or
/// Iceberg table.
fn table_format_of(folder: &Path, folders: &impl Folders) -> Option<&'static str> {
    let is_iceberg_metadata = |name: &OsString| name.as_encoded_bytes().ends_with(b".metadata.json");
    if folders.is_directory(&folder.join("_delta_log")) {
        Some("a Delta Lake")
    } else if folders.is_directory(&folder.join(".hoodie")) {
        Some("a Hudi")
    } else if folders.names(&folder.join("metadata")).is_ok_and(|names| names.iter().any(is_iceberg_metadata))
    {
        Some("an Iceberg")
    } else {
        None
    }
}

/// Fails if the directory is a Delta Lake, Hudi or Iceberg table, or one of the folders of data inside such a table.
/// These tables keep the files of their earlier versions, and only the table's log says which rows still count.
pub fn require_no_table_format(directory: &Path, folders: &impl Folders) -> Result<()> {
    for folder in directory.ancestors() {
        if let Some(format) = table_format_of(folder, folders) {
            fail!(
                "it is part of {format} table, whose files also hold the rows that were overwritten or \
                 deleted; read the table with Spark or DuckDB, write its rows as plain Parquet, and load that"
            );
        }
        if !is_partition(folder) && !folder.ends_with("data") {
            break;
        }
    }
    Ok(())
}

/// Fails if a partition's name, such as `user_id=7`, shows that the directory is partitioned by the rows' key. A writer
/// that partitions by a column leaves that column out of the files, so they would have no keys.
fn require_key_in_the_files(partition: &Path) -> Result<()> {
    let name = partition.file_name().unwrap_or_default().as_encoded_bytes();
    let column = name.split(|&byte| byte == b'=').next().unwrap_or_default();
    if is_partition_by_row_key(column) {
        fail!(
            "it is partitioned by {}, so its files lack that column; write it without that partition",
            quoted(column)
        );
    }
    Ok(())
}

/// Returns the paths of a directory's parts, in the order of their names. It enters folders such as `day=1`, into which
/// Spark and Hive sort their parts, and leaves out names that start with `_` or `.`.
pub fn parts_in(directory: &Path, folders: &impl Folders) -> Result<Vec<PathBuf>> {
    require_no_table_format(directory, folders)?;
    let mut parts = Vec::new();
    let mut pending = vec![(directory.to_owned(), 0)];
    let mut names_seen = 0;
    while let Some((path, depth)) = pending.pop() {
        if depth > 0 {
            if !(is_partition(&path) && folders.is_directory(&path)) {
                parts.push(path);
                continue;
            }
            require_key_in_the_files(&path)?;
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

/// Returns true if the column by which a directory is partitioned seems to be the rows' key, as `user_id` and `sku` do. It
/// is false for `category` and `item_group`, by which rows with other keys are often partitioned.
fn is_partition_by_row_key(name: &[u8]) -> bool {
    let is_a_key = |role| matches!(role, Role::Visitor | Role::User | Role::Item);
    meaning_of(name).is_some_and(|meaning| is_a_key(meaning.role) && !meaning.is_loose)
}
