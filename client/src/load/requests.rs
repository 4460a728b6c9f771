//! Which files are to be loaded as which index.

use crate::input::{name_of, names_in};
use crate::output::Progress;
use anyhow::{Context, Result, bail};
use reco_core::index::Description;
use reco_protocol::options::LoadOptions;
use reco_protocol::presets::{FilesOfDay, Preset, Wanted, date_in, files_of_day, time_label};
use reco_protocol::target::Target;
use std::path::{Path, PathBuf};

pub struct Request {
    pub target: Target,
    /// The parts of the index. Empty if the day has no file for it.
    pub paths: Vec<PathBuf>,
    pub options: LoadOptions,
}

impl Request {
    fn new(target: Target, paths: Vec<PathBuf>, options: &LoadOptions) -> Self {
        let mut request = Self { target, paths, options: options.clone() };
        if request.label().is_none() {
            // Left to the primaries, each would take the label from its own clock.
            request.options.version = Some(time_label(jiff::Timestamp::now()));
        }
        request
    }

    pub fn name(&self) -> String {
        self.paths.first().map(|path| name_of(path)).unwrap_or_default()
    }

    /// The version's label, unless its content is live already.
    pub fn label(&self) -> Option<String> {
        self.options.version.clone().or_else(|| date_in(&self.name()).map(String::from))
    }

    pub fn description(&self) -> Description {
        self.target.description(&self.options)
    }
}

/// Without a target, each file's name gives its index.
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

/// Finds a day's files on this host, as `RECO.LOADALL` does on the server. Finding none is an error.
pub fn of_day(
    directory: &Path,
    date: &str,
    wanted: &Wanted,
    options: &LoadOptions,
    progress: &Progress,
) -> Result<Vec<Request>> {
    let names = names_in(directory).with_context(|| format!("cannot read the directory {directory:?}"))?;
    let day = match files_of_day(&names, date, wanted) {
        FilesOfDay::Found(day) => day,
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
    if let Some(files) = day.list_passed_over() {
        progress.warn(&format!("passed over {files}; add --all to load them"));
    }
    let request = |(preset, file): (Preset, Option<String>)| {
        let paths = file.into_iter().map(|file| directory.join(file)).collect();
        Request::new(Target::Preset(preset), paths, options)
    };
    Ok(day.files.into_iter().map(request).collect())
}
