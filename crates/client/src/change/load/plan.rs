//! Runs a load from start to end: chooses the files, has them loaded, and gathers the results.

use super::expected::Expected;
use super::loader::Loader;
use super::requests::{self, DayOfFiles, Request};
use super::{server_side, shards, upload, warnings};
use crate::change::hide::spread_blocks;
use crate::change::outcome::Outcome;
use crate::client::Client;
use crate::messages::distinct;
use anyhow::{Result, bail};
use reco_protocol::options::LoadOptions;
use reco_protocol::target::Target;
use std::path::PathBuf;

/// What to load, and how.
#[derive(Clone)]
pub struct Load {
    pub files: Files,
    /// Upload nothing. The paths in `files` are then under each primary's `reco.data-dir`, and not on this host.
    pub is_server_side: bool,
    /// The options of the load commands. `is_async` and `prefix` are ignored: the client always follows its jobs, and
    /// takes the prefix from its scope. Copies are loaded without row keys, whatever `no_keys` says.
    pub options: LoadOptions,
}

/// The files to load.
#[derive(Clone)]
pub enum Files {
    /// The presets' files of one date.
    OfDay(DayOfFiles),
    /// These files, directories of parts or pipes, with `-` for standard input. With a `target`, they are the parts of
    /// that one index. Without one, each is an index of its own, which its name gives.
    Named { paths: Vec<PathBuf>, target: Option<Target> },
}

/// The result of a load.
#[derive(Debug)]
pub struct Loaded {
    /// What happened to each index, in the order in which they were loaded.
    pub outcomes: Vec<Outcome>,
    /// Each distinct error of the outcomes, and a sentence for each expected index that had no file.
    pub errors: Vec<String>,
}

/// Loads the files, and waits until all their jobs have ended. A file that is refused, or cannot be read, does not stop
/// the others. This fails only if no load could be tried.
pub fn run(client: &Client, load: &Load) -> Result<Loaded> {
    let options = LoadOptions {
        is_async: true,
        no_keys: load.options.no_keys || client.scope.copies.is_some(),
        prefix: client.scope.prefix().into(),
        ..load.options.clone()
    };
    // Mistakes in the arguments are found before the client connects.
    let mut loader;
    let (outcomes, mut missed) = match &load.files {
        Files::Named { paths, target } => {
            let requests = requests::of_files(paths, target.clone(), &options)?;
            loader = Loader::connect(client)?;
            (load_each(&mut loader, requests, load.is_server_side)?, Vec::new())
        }
        Files::OfDay(day) => {
            let expected = Expected::new(day, &options.prefix)?;
            loader = Loader::connect(client)?;
            let outcomes = load_day(&mut loader, day, &options, load.is_server_side)?;
            let missed = expected.missed(&outcomes);
            (outcomes, missed)
        }
    };
    if !options.dry_run {
        missed.extend(spread_blocks(client, &mut loader.primaries, &outcomes));
    }
    let errors = outcomes.iter().filter_map(|outcome| outcome.total.error.clone());
    let errors = distinct(errors.chain(missed));
    Ok(Loaded { outcomes, errors })
}

fn load_day(
    loader: &mut Loader,
    day: &DayOfFiles,
    options: &LoadOptions,
    is_server_side: bool,
) -> Result<Vec<Outcome>> {
    if !is_server_side {
        let requests = requests::of_day(day, options, loader.client.observer)?;
        return load_each(loader, requests, false);
    }
    let outcomes = server_side::load_day(loader, day, options)?;
    require_some_job(&outcomes)?;
    for outcome in &outcomes {
        warnings::give(loader.client, outcome, Some(options.version.as_ref().unwrap_or(&day.date)), options);
    }
    Ok(outcomes)
}

fn load_each(loader: &mut Loader, mut requests: Vec<Request>, is_server_side: bool) -> Result<Vec<Outcome>> {
    for request in &mut requests {
        loader.spell_out_current_choices(request);
    }
    let indexes: Vec<_> = requests.iter().map(Request::description).collect();
    shards::require_no_covered_key(&mut loader.primaries, &indexes)?;

    let outcomes;
    if is_server_side {
        outcomes = server_side::load_files(loader, &requests)?;
        require_some_job(&outcomes)?;
    } else {
        outcomes = upload::load_files(loader, &requests)?;
    }
    for outcome in &outcomes {
        let request = requests.iter().find(|request| request.description().key == outcome.total.index);
        if let Some(request) = request {
            warnings::give(loader.client, outcome, request.label().as_deref(), &request.options);
        }
    }
    Ok(outcomes)
}

/// Fails if a server-side load has started no job at all. The load command itself has then failed, and every outcome
/// would only repeat the same error.
fn require_some_job(outcomes: &[Outcome]) -> Result<()> {
    if outcomes.iter().all(Outcome::has_no_job) {
        let error = outcomes.first().and_then(|outcome| outcome.total.error.as_deref());
        bail!("{}", error.unwrap_or("the server started no load"));
    }
    Ok(())
}
