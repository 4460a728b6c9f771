//! Expands the paths that a user gives into the files and pipes behind them.

use anyhow::{Context, Result, bail, ensure};
use reco_base::error::error;
use reco_ingest::files::{Folders, file_name, parts_in, require_no_table_format};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// The path that stands for the process's standard input.
pub const STANDARD_INPUT: &str = "-";

/// The name by which messages and the server know an input: the last part of its path, or `stdin`. A date in this
/// name becomes the version's label.
pub fn name_of(path: &Path) -> String {
    if path == STANDARD_INPUT { "stdin".into() } else { file_name(path) }
}

/// Lists the names in a directory, sorted.
pub fn names_in(directory: &Path) -> io::Result<Vec<OsString>> {
    let names = directory.read_dir()?.map(|entry| Ok(entry?.file_name()));
    let mut names: Vec<_> = names.collect::<io::Result<_>>()?;
    names.sort();
    Ok(names)
}

/// This host's directories, in the form in which `reco-ingest` looks through them for the parts of a file.
struct LocalFolders;

impl Folders for LocalFolders {
    fn names(&self, directory: &Path) -> reco_base::error::Result<Vec<OsString>> {
        names_in(directory).map_err(|cause| error!("{directory:?} cannot be read: {cause}"))
    }

    fn is_directory(&self, path: &Path) -> bool {
        path.is_dir()
    }
}

/// A file or a pipe, as it was when it was listed. Listing it again, and comparing the two, shows whether it has
/// changed.
#[derive(PartialEq)]
pub struct ListedFile {
    pub path: PathBuf,
    /// The size in bytes, or `None` for a pipe.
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

/// Lists the files and pipes at these paths, in their order. A directory stands for the parts in it. Fails if the
/// files belong to a table of Delta Lake or the like, whose data files alone are not its content.
pub fn list(paths: &[PathBuf]) -> Result<Vec<ListedFile>> {
    // The shell expands `table/*.parquet` into several paths, so the folder of several files is checked too. A
    // single file is taken as the user's deliberate choice.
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
