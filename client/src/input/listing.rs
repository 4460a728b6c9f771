//! The files behind the paths that a user gives.

use anyhow::{Context, Result, bail, ensure};
use reco_base::error::error;
use reco_ingest::files::{Folders, file_name, parts_in, require_no_table_format};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub const STANDARD_INPUT: &str = "-";

/// What messages call an input, and where a version's label is looked for.
pub fn name_of(path: &Path) -> String {
    if path == STANDARD_INPUT { "stdin".into() } else { file_name(path) }
}

/// In order.
pub fn names_in(directory: &Path) -> io::Result<Vec<OsString>> {
    let names = directory.read_dir()?.map(|entry| Ok(entry?.file_name()));
    let mut names: Vec<_> = names.collect::<io::Result<_>>()?;
    names.sort();
    Ok(names)
}

struct LocalFolders;

impl Folders for LocalFolders {
    fn names(&self, directory: &Path) -> reco_base::error::Result<Vec<OsString>> {
        names_in(directory).map_err(|cause| error!("{directory:?} cannot be read: {cause}"))
    }

    fn is_directory(&self, path: &Path) -> bool {
        path.is_dir()
    }
}

/// A file as it was at one moment.
#[derive(PartialEq)]
pub struct ListedFile {
    pub path: PathBuf,
    /// A pipe has neither.
    pub len: Option<u64>,
    modified: Option<SystemTime>,
}

impl ListedFile {
    fn of(path: PathBuf) -> Result<Self> {
        let pipe = |path| Ok(Self { path, len: None, modified: None });
        if path == Path::new(STANDARD_INPUT) {
            return pipe(path);
        }
        let metadata = path.metadata().with_context(|| format!("{path:?} cannot be read"))?;
        if metadata.file_type().is_fifo() {
            return pipe(path);
        }
        ensure!(metadata.is_file(), "{path:?} is not a regular file or a pipe");
        Ok(Self { path, len: Some(metadata.len()), modified: Some(metadata.modified()?) })
    }
}

/// Each directory gives its parts.
pub fn list(paths: &[PathBuf]) -> Result<Vec<ListedFile>> {
    // The shell makes several paths of `table/*.parquet`. One file alone is taken as the user's own choice.
    let folder_of = |path: &PathBuf| {
        let path = path.canonicalize().ok()?;
        if path.is_dir() { Some(path) } else { path.parent().filter(|_| paths.len() > 1).map(Path::to_owned) }
    };
    for folder in paths.iter().filter_map(folder_of).collect::<BTreeSet<_>>() {
        require_no_table_format(&folder, &LocalFolders)?;
    }
    let mut files = Vec::new();
    for path in paths {
        if path == Path::new(STANDARD_INPUT) || !path.is_dir() {
            files.push(ListedFile::of(path.clone())?);
            continue;
        }
        for part in parts_in(path, &LocalFolders)? {
            let part = ListedFile::of(part)?;
            if part.len.is_none() {
                bail!("{:?} is not a regular file", part.path);
            }
            files.push(part);
        }
    }
    Ok(files)
}
