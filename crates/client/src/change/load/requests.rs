//! Decides which files are to be loaded as which index.

use crate::caller::Observer;
use crate::input::{name_of, names_in};
use anyhow::{Context, Result, bail};
use reco_core::index::Description;
use reco_protocol::options::LoadOptions;
use reco_protocol::presets::{FilesOfDay, Preset, Wanted, date_in, files_of_day, time_label};
use reco_protocol::target::Target;
use std::path::PathBuf;

/// The files that a nightly job has written for one date, under the names of presets.
#[derive(Clone)]
pub struct DayOfFiles {
    pub directory: PathBuf,
    /// The date in the files' names, as `yyyymmdd`.
    pub date: String,
    pub wanted: Wanted,
    /// The keys or short names of the indexes that must have a file. The word `all` stands for all the nightly presets
    /// of the wanted kind.
    pub expected: Vec<String>,
}

/// The load of one index: what to load it as, from which files, and with which options.
pub struct Request {
    pub target: Target,
    /// The files that together hold the index. The list is empty if the day has no file for it.
    pub paths: Vec<PathBuf>,
    pub options: LoadOptions,
}

impl Request {
    fn new(target: Target, paths: Vec<PathBuf>, options: &LoadOptions) -> Self {
        let mut request = Self { target, paths, options: options.clone() };
        if request.label().is_none() && !options.is_patch {
            // Without a label, each primary would make one from its own clock, and they could differ. A patch is named
            // after the load that it changes.
            request.options.version = Some(time_label(jiff::Timestamp::now()));
        }
        request
    }

    /// The name of the first file, by which messages and the server know the whole upload.
    pub fn name(&self) -> String {
        self.paths.first().map(|path| name_of(path)).unwrap_or_default()
    }

    /// The label that the load asks for: the one in the options, or else the date in the file's name. If the
    /// file's content is current already, the version keeps its old label instead.
    pub fn label(&self) -> Option<String> {
        self.options.version.clone().or_else(|| date_in(&self.name()).map(String::from))
    }

    pub fn description(&self) -> Description {
        self.target.description(&self.options)
    }
}

/// Makes the requests for files that the user has named. With a `target`, they are the parts of that one index.
/// Without one, each file's name gives its index, and no two may give the same.
pub fn of_files(files: &[PathBuf], target: Option<Target>, options: &LoadOptions) -> Result<Vec<Request>> {
    if let Some(target) = target {
        return Ok(vec![Request::new(target, files.into(), options)]);
    }
    let mut requests: Vec<Request> = Vec::new();
    for file in files {
        let preset = Preset::of_file(&name_of(file)).with_context(|| {
            format!("{file:?} does not name its index; add --algorithm or --list-type, or --index for any other key")
        })?;
        let request = Request::new(Target::Preset(preset), vec![file.clone()], options);
        let key = request.description().key;
        if let Some(other) = requests.iter().find(|other| other.description().key == key) {
            bail!(
                "{:?} and {file:?} both name {key}; if they are its parts, add --algorithm or --list-type",
                other.paths[0]
            );
        }
        requests.push(request);
    }
    Ok(requests)
}

/// Makes a request for each index of a day, from the files on this host. It finds them as `RECO.LOADALL` does on
/// the server, and fails if there is none.
pub fn of_day(day: &DayOfFiles, options: &LoadOptions, observer: &dyn Observer) -> Result<Vec<Request>> {
    let DayOfFiles { directory, date, wanted, .. } = day;
    let names = names_in(directory).with_context(|| format!("cannot read the directory {directory:?}"))?;
    let found = match files_of_day(&names, date, wanted) {
        FilesOfDay::Found(found) => found,
        FilesOfDay::OnlyPassedOver(files) => {
            bail!(
                "{directory:?} has no index file for {date} among the usual nine; add --all to load {files}"
            )
        }
        FilesOfDay::OnlyOtherDates(newest) => {
            bail!("{directory:?} has no index file for {date}; the newest dates there are {newest}")
        }
        FilesOfDay::NoneForAnyDate(example) => {
            bail!("{directory:?} has no index file; expected names such as {example}")
        }
    };
    if let Some(files) = found.list_passed_over() {
        observer.warn(&format!("passed over {files}; add --all to load them"));
    }
    let request = |(preset, file): (Preset, Option<String>)| {
        let paths = file.into_iter().map(|file| directory.join(file)).collect();
        Request::new(Target::Preset(preset), paths, options)
    };
    Ok(found.files.into_iter().map(request).collect())
}
