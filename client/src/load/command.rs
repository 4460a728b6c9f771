//! Chooses the files and the way to load them, and prints what happened.

use super::expected::Expected;
use super::loader::Loader;
use super::options::Options;
use super::requests::{self, Request};
use super::{shards, warnings};
use crate::common::Common;
use crate::outcome::{self, Outcome};
use crate::server::Primaries;
use anyhow::{Result, bail};
use std::process::ExitCode;

pub fn run(options: &Options, common: &Common) -> Result<ExitCode> {
    let (directory, date, wanted) = (options.directory(), options.date(), options.wanted());
    let load_options = options.load_options(common);
    let expected = Expected::new(&options.expect, &wanted, &load_options.prefix)?;
    let mut requests = requests::of_files(&options.files, options.target(), &load_options)?;
    let progress = common.progress();
    let primaries = Primaries::find_writable(&common.connection)?;
    let mut loader = Loader { primaries, common, progress: &progress };

    if requests.is_empty() && !options.server_side {
        requests = requests::of_day(directory, &date, &wanted, &load_options, &progress)?;
    }
    requests.iter_mut().for_each(|request| loader.spell_out_current_choices(request));
    let indexes: Vec<_> = requests.iter().map(Request::description).collect();
    shards::require_no_covered_key(&mut loader.primaries, &indexes)?;

    let outcomes = if !options.server_side {
        loader.upload(&requests)
    } else if requests.is_empty() {
        loader.load_day_on_server(directory, &date, &wanted, &load_options)?
    } else {
        loader.load_on_server(&requests)?
    };
    if options.server_side && outcomes.iter().all(Outcome::has_no_job) {
        // The command itself failed, in the same words for each index.
        bail!("{}", outcomes[0].total.error.as_deref().unwrap_or("the server started no load"));
    }

    for outcome in &outcomes {
        let request = requests.iter().find(|request| request.description().key == outcome.total.index);
        let label = request.and_then(Request::label).or(load_options.version.clone());
        if let Some(warning) = warnings::about(outcome, label.as_ref().unwrap_or(&date)) {
            progress.warn(&warning);
        }
        if common.copies.is_some()
            && let Some(warning) = warnings::about_labels_of_copies(outcome)
        {
            progress.warn(&warning);
        }
    }
    Ok(outcome::conclude(&outcomes, expected.missed(&outcomes, &date), common.json))
}
