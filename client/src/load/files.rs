//! Finds a day's files on this host, as `RECO.LOADALL` does on the server.

use crate::names::{Family, date_in};
use anyhow::{Context, Result, bail};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

/// Tried in this order.
const ENDINGS: [&str; 3] = [".txt", ".txt.gz", ".txt.zst"];

fn names_in(directory: &Path) -> io::Result<BTreeSet<OsString>> {
    directory.read_dir()?.map(|entry| Ok(entry?.file_name())).collect()
}

/// Each family's file, if it is there. Finding none is an error.
pub fn of_day(directory: &Path, date: &str, families: &[Family]) -> Result<Vec<Option<PathBuf>>> {
    let names = names_in(directory).with_context(|| format!("cannot read the directory {directory:?}"))?;
    let file = |family: &Family, date: &str| {
        let candidates =
            ENDINGS.map(|ending| OsString::from(format!("{}{date}{ending}", family.file_stem())));
        candidates.into_iter().find(|name| names.contains(name))
    };
    let has_files = |date: &&str| families.iter().any(|family| file(family, date).is_some());
    if has_files(&date) {
        return Ok(families.iter().map(|family| Some(directory.join(file(family, date)?))).collect());
    }
    let dates: BTreeSet<_> =
        names.iter().filter_map(|name| date_in(name.to_str()?)).filter(has_files).collect();
    let newest: Vec<_> = dates.into_iter().rev().take(10).collect();
    if newest.is_empty() {
        bail!(
            "{directory:?} has no index file; expected names such as {}{date}.txt",
            families[0].file_stem()
        );
    }
    bail!("{directory:?} has no index file for {date}; the newest dates there are {}", newest.join(", "))
}

/// The files that make up an input, as they were at one moment.
#[derive(PartialEq)]
pub struct Listing {
    pub is_directory: bool,
    pub files: Vec<ListedFile>,
}

#[derive(PartialEq)]
pub struct ListedFile {
    pub path: PathBuf,
    pub len: u64,
    modified: std::time::SystemTime,
}

impl Listing {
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
        let parts =
            names_in(path)?.into_iter().filter(|name| !matches!(name.as_encoded_bytes(), [b'_' | b'.', ..]));
        Ok(Self {
            is_directory: true,
            files: parts.map(|name| listed(path.join(name))).collect::<Result<_>>()?,
        })
    }

    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|file| file.len).sum()
    }
}
