//! Finds a day's files on this host, as `RECO.LOADALL` does on the server.

use anyhow::{Context, Result, bail};
use reco_ingest::files::is_part;
use reco_ingest::presets::{FilesOfDay, Preset, files_of_day};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

/// In order.
fn names_in(directory: &Path) -> io::Result<Vec<OsString>> {
    let names = directory.read_dir()?.map(|entry| Ok(entry?.file_name()));
    let mut names: Vec<_> = names.collect::<io::Result<_>>()?;
    names.sort();
    Ok(names)
}

/// Each preset's file, if it is there. Finding none is an error.
pub fn of_day(directory: &Path, date: &str, presets: &[Preset]) -> Result<Vec<Option<PathBuf>>> {
    let names = names_in(directory).with_context(|| format!("cannot read the directory {directory:?}"))?;
    match files_of_day(&names, date, presets) {
        FilesOfDay::Found(files) => Ok(files.into_iter().map(|file| Some(directory.join(file?))).collect()),
        FilesOfDay::OnlyOtherDates(newest) => {
            bail!("{directory:?} has no index file for {date}; the newest dates there are {newest}")
        }
        FilesOfDay::NoneForAnyDate(example) => {
            bail!("{directory:?} has no index file; expected names such as {example}")
        }
    }
}

/// The files that make up an input, as they were at one moment.
#[derive(PartialEq)]
pub struct LocalListing {
    pub is_directory: bool,
    pub files: Vec<ListedFile>,
}

#[derive(PartialEq)]
pub struct ListedFile {
    pub path: PathBuf,
    pub len: u64,
    modified: std::time::SystemTime,
}

impl LocalListing {
    /// Of a file, or of a directory's part files.
    pub fn of(path: &Path) -> Result<Self> {
        let listed = |path: PathBuf| {
            let metadata = path.metadata()?;
            anyhow::ensure!(metadata.is_file(), "{path:?} is not a regular file");
            Ok(ListedFile { path, len: metadata.len(), modified: metadata.modified()? })
        };
        if !path.is_dir() {
            return Ok(Self { is_directory: false, files: vec![listed(path.into())?] });
        }
        let parts = names_in(path)?.into_iter().filter(|name| is_part(name));
        Ok(Self {
            is_directory: true,
            files: parts.map(|name| listed(path.join(name))).collect::<Result<_>>()?,
        })
    }

    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|file| file.len).sum()
    }
}
