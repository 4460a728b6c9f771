//! Files under the data directory, and nowhere else.

use super::folders::{Folders, parts_in};
use super::part::{CHANGED_WHILE_READ, Part};
use cap_std::fs::{Dir, Metadata, OpenOptions, OpenOptionsExt};
use reco_base::error::{Error, Result, error, fail, quoted};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

pub struct DataDir {
    dir: Dir,
    as_set: PathBuf,
    canonical: PathBuf,
}

/// The files that make up an input, as they were when it was found.
#[derive(PartialEq)]
pub struct Listing {
    path: PathBuf,
    files: Vec<(PathBuf, Stamp)>,
}

#[derive(PartialEq)]
struct Stamp {
    len: u64,
    modified: Option<cap_std::time::SystemTime>,
}

impl Listing {
    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|(_, stamp)| stamp.len).sum()
    }
}

const TEMPORARY: [&str; 2] = ["/tmp", "/var/tmp"];

fn outside() -> Error {
    error!("the path is outside reco.data-dir")
}

fn stamp(path: &Path, metadata: &Metadata) -> Result<Stamp> {
    if !metadata.is_file() {
        fail!("{} is not a regular file", quoted(path.as_os_str().as_encoded_bytes()));
    }
    Ok(Stamp { len: metadata.len(), modified: metadata.modified().ok() })
}

/// The end of a message about a directory that a service may not see as its administrator does.
fn why_hidden(path: &Path) -> &'static str {
    let is_under = |parents: &[&str]| parents.iter().any(|parent| path.starts_with(parent));
    if is_under(&["/home", "/root", "/run/user"]) {
        "; under systemd, ProtectHome hides this directory from the server, so use one such as /srv/reco"
    } else if is_under(&TEMPORARY) {
        "; under systemd, PrivateTmp hides this directory from the server, so use one such as /srv/reco"
    } else {
        ""
    }
}

impl DataDir {
    pub fn open(path: PathBuf) -> Result<Self> {
        let failed = |error| error!("reco.data-dir cannot be opened: {error}{}", why_hidden(&path));
        let canonical = path.canonicalize().map_err(failed)?;
        let dir = Dir::open_ambient_dir(&canonical, cap_std::ambient_authority()).map_err(failed)?;
        Ok(Self { dir, as_set: path, canonical })
    }

    /// The end of a message about a missing file. Under `PrivateTmp`, `/tmp` itself opens, and is empty.
    pub fn why_files_may_be_hidden(&self) -> &'static str {
        if TEMPORARY.iter().any(|path| self.as_set == Path::new(path)) {
            why_hidden(&self.as_set)
        } else {
            ""
        }
    }

    fn unreadable(&self, error: io::Error) -> Error {
        match (error.kind(), error.raw_os_error()) {
            // How cap-std reports an escape.
            (io::ErrorKind::PermissionDenied, None) => outside(),
            (io::ErrorKind::NotFound, _) => {
                error!(
                    "there is no such file or directory under reco.data-dir{}",
                    self.why_files_may_be_hidden()
                )
            }
            _ => error!("it cannot be read: {error}"),
        }
    }

    /// The path relative to the directory. This lets absolute paths and links that stay inside
    /// work; it is opening through `dir` that confines, also against a link swapped meanwhile.
    fn relative(&self, path: &Path) -> Result<PathBuf> {
        let joined = self.canonical.join(path);
        let resolved = joined.canonicalize().unwrap_or(joined);
        let inside = resolved.strip_prefix(&self.canonical).or_else(|_| resolved.strip_prefix(&self.as_set));
        Ok(Path::new(".").join(inside.map_err(|_| outside())?))
    }

    /// A file, or a directory's part files.
    pub fn list(&self, path: &Path) -> Result<Listing> {
        let path = self.relative(path)?;
        let stamped = |file: PathBuf| {
            let metadata =
                self.dir.metadata(self.relative(&file)?).map_err(|error| self.unreadable(error))?;
            stamp(&file, &metadata).map(|stamp| (file, stamp))
        };
        if !self.dir.metadata(&path).map_err(|error| self.unreadable(error))?.is_dir() {
            return Ok(Listing { files: vec![stamped(path.clone())?], path });
        }
        Ok(Listing { files: parts_in(&path, self)?.into_iter().map(stamped).collect::<Result<_>>()?, path })
    }

    /// Opens the files one at a time, as they are needed.
    pub fn parts<'a>(&'a self, listing: &'a Listing) -> impl Iterator<Item = Result<Part<'a>>> + Send + 'a {
        listing.files.iter().map(|(path, _)| {
            // Without O_NONBLOCK, a FIFO put in the file's place would hold the thread for ever.
            let mut options = OpenOptions::new();
            let file =
                self.dir.open_with(self.relative(path)?, options.read(true).custom_flags(libc::O_NONBLOCK));
            let file = file.map_err(|error| self.unreadable(error))?;
            stamp(path, &file.metadata().map_err(|error| self.unreadable(error))?)?;
            let name = path.strip_prefix(&listing.path).unwrap_or(path).display();
            Ok(Part {
                label: if *path == listing.path { String::new() } else { format!("{name} ") },
                bytes: Box::new(file),
            })
        })
    }

    pub fn require_unchanged(&self, listing: &Listing) -> Result<()> {
        if self.list(&listing.path).ok().as_ref() != Some(listing) {
            fail!("{CHANGED_WHILE_READ}");
        }
        Ok(())
    }
}

impl Folders for DataDir {
    fn names(&self, directory: &Path) -> Result<Vec<OsString>> {
        let entries = self.dir.read_dir(self.relative(directory)?).map_err(|error| self.unreadable(error))?;
        let mut names = Vec::new();
        for entry in entries {
            names.push(entry.map_err(|error| self.unreadable(error))?.file_name());
        }
        names.sort();
        Ok(names)
    }

    fn is_directory(&self, path: &Path) -> bool {
        self.relative(path).is_ok_and(|path| self.dir.is_dir(path))
    }
}
