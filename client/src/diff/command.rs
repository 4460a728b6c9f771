//! Chooses the two sides to compare.

use super::comparison::Comparison;
use super::{printing, tables};
use crate::common::Common;
use crate::index::Index;
use crate::input::{ReadingFlags, STANDARD_INPUT, name_of};
use crate::output;
use crate::server::Primaries;
use crate::survey::Survey;
use crate::versions::{self, Choice};
use anyhow::{Context, Result, ensure};
use reco_core::index::Table;
use reco_protocol::presets::{KeyParts, Kind};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Options {
    /// An index key, or a short name such as `swing`
    index: String,
    /// A kept version, or a file as `reco load` takes it [default: the version loaded before the live one]
    #[arg(value_name = "FILE|VERSION")]
    other: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadingFlags,
}

/// A label or a file's name, and its rows.
type Side = (String, Table);

/// 0 for the newest load.
fn age_of(index: &Index, label: &str) -> Option<usize> {
    index.infos().find_map(|info| info.versions.iter().position(|kept| kept == label))
}

pub fn run(options: &Options, common: &Common) -> Result<ExitCode> {
    let mut primaries = Primaries::find(&common.connection)?;
    let survey = Survey::take(&mut primaries, common)?;
    let index = survey.find(&options.index)?;
    let progress = common.progress();
    let mut read_version = |choice: Choice| -> Result<Side> {
        let labels = versions::labels(&survey, index, choice)?;
        let label = labels.values().next().map(ToString::to_string).unwrap_or_default();
        let mut task = progress.quiet_task(format!("version {label}"));
        Ok((label, tables::of_version(&mut primaries, index, &labels, &mut task)?))
    };
    let read_file = |path: &Path| -> Result<Side> {
        let kept = output::distinct(index.infos().flat_map(|info| info.versions.clone()));
        ensure!(
            path == STANDARD_INPUT || path.exists(),
            "{path:?} is neither a file nor one of its versions, {kept:?}"
        );
        let kind = KeyParts::of(&index.key).and_then(|parts| Kind::named(parts.kind));
        let mut task = progress.quiet_task(name_of(path));
        let (table, bad_lines) = tables::of_file(path, kind, &options.reading.load_options(), &mut task)?;
        for line in bad_lines {
            progress.warn(&format!("{}: {line}", name_of(path)));
        }
        Ok((name_of(path), table))
    };

    let label =
        options.other.as_deref().and_then(Path::to_str).filter(|label| age_of(index, label).is_some());
    let mut read_both = || -> Result<[Side; 2]> {
        if let (Some(path), None) = (&options.other, label) {
            let file = read_file(path)?;
            return Ok([read_version(Choice::Current)?, file]);
        }
        let other = read_version(label.map_or(Choice::Previous, Choice::Labelled))?;
        let mut sides = [other, read_version(Choice::Current)?];
        sides.sort_by_key(|(label, _)| std::cmp::Reverse(age_of(index, label)));
        Ok(sides)
    };
    let [old, new] = read_both().with_context(|| format!("cannot compare {}", index.key))?;

    let comparison = Comparison::new(&index.key, (&old.0, old.1), (&new.0, new.1));
    if common.json {
        output::json_result([&comparison], &[]);
    } else {
        printing::print(&comparison);
    }
    Ok(ExitCode::SUCCESS)
}
