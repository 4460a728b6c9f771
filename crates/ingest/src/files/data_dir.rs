//! Lists and opens the files under `reco.data-dir`, and refuses any path that leads out of that directory.

use super::folders::{Folders, parts_in};
use super::part::{CHANGED_WHILE_READ, Part};
use cap_std::fs::{Dir, Metadata, OpenOptions, OpenOptionsExt};
use reco_base::error::{Error, Result, error, fail, quoted};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

/// The open directory from which the server may load files.
pub struct DataDir {
    /// The handle through which every file is opened. It cannot reach anything outside the directory.
    dir: Dir,
    /// The directory's path as the setting spells it.
    as_set: PathBuf,
    /// The directory's absolute path, with all links resolved.
    canonical: PathBuf,
}

/// A snapshot of the files that make up one input, with their sizes and modification times. Comparing it with a later
/// one shows whether the input has changed.
#[derive(PartialEq)]
pub struct Listing {
    /// The file or directory that was asked for, relative to the data directory.
    path: PathBuf,
    files: Vec<(PathBuf, Stamp)>,
}

/// A file's size in bytes and its modification time, by which a change to the file is noticed.
#[derive(PartialEq)]
struct Stamp {
    len: u64,
    modified: Option<cap_std::time::SystemTime>,
}

impl Listing {
    /// Returns the total size of the files as they are stored, before any decompression.
    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|(_, stamp)| stamp.len).sum()
    }
}

/// The directories that systemd's `PrivateTmp` replaces with empty ones.
const TEMPORARY: [&str; 2] = ["/tmp", "/var/tmp"];

fn outside() -> Error {
    error!("the path is outside reco.data-dir")
}

/// Returns a file's size and modification time. Fails if it is not a regular file.
fn stamp(path: &Path, metadata: &Metadata) -> Result<Stamp> {
    if !metadata.is_file() {
        fail!("{} is not a regular file", quoted(path.as_os_str().as_encoded_bytes()));
    }
    Ok(Stamp { len: metadata.len(), modified: metadata.modified().ok() })
}

/// Returns a hint to append to an error message, if systemd may be hiding this directory from the server although its
/// administrator can see it. For any other directory, the hint is empty.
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

    /// Returns a hint to append to a message about a missing file, or else an empty string. There is a hint if the data
    /// directory is `/tmp` or `/var/tmp` itself: under systemd's `PrivateTmp`, such a directory opens without an error
    /// but lacks the user's files.
    pub fn why_files_may_be_hidden(&self) -> &'static str {
        if TEMPORARY.iter().any(|path| self.as_set == Path::new(path)) {
            why_hidden(&self.as_set)
        } else {
            ""
        }
    }

    /// Turns an error from the file system into an error for the user.
    fn unreadable(&self, error: io::Error) -> Error {
        match (error.kind(), error.raw_os_error()) {
            // cap-std reports a path that leads out of the directory as a denial with no error number from the system.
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

    /// Resolves a path, and returns it relative to the data directory. Fails if the result is plainly outside.
    ///
    /// This step lets absolute paths and links work if they stay inside. It is not the safeguard: that is opening every
    /// file through `dir`, which also holds if a link is swapped in after this check.
    fn relative(&self, path: &Path) -> Result<PathBuf> {
        let joined = self.canonical.join(path);
        let resolved = joined.canonicalize().unwrap_or(joined);
        let inside = resolved.strip_prefix(&self.canonical).or_else(|_| resolved.strip_prefix(&self.as_set));
        Ok(Path::new(".").join(inside.map_err(|_| outside())?))
    }

    /// Lists the files of the input at `path`: the file itself, or the parts of a directory.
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

    /// Returns the listing's files as streams, in order. Each file is opened only when the iterator reaches it.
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

    /// Fails if a file of the input has been added, removed or modified since the listing was made.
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
