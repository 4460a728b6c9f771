//! Runs a diff: chooses the two sides, and reads them.

use super::comparison::Comparison;
use super::tables;
use crate::client::Client;
use crate::datasets::versions::{self, Choice};
use crate::datasets::{Dataset, Survey};
use crate::input::{STANDARD_INPUT, name_of};
use crate::servers::Primaries;
use anyhow::{Context, Result, ensure};
use reco_core::index::Table;
use reco_protocol::options::LoadOptions;
use reco_protocol::presets::{KeyParts, Kind};
use std::cmp::Reverse;
use std::path::Path;

/// What to compare the current version of an index with.
#[derive(Clone, Copy)]
pub enum Against<'a> {
    /// The version that was loaded before the current one.
    Previous,
    /// The kept version with this label.
    Version(&'a str),
    /// The kept version whose label is `name` or, if there is none, the file on this host whose path is `name`. The
    /// file is read as a load with the options `reading` would read it.
    VersionOrFile { name: &'a Path, reading: &'a LoadOptions },
}

/// One of the two things that are compared.
struct Side {
    /// The label of a version, or the name of a file.
    name: String,
    table: Table,
}

/// Compares the current version of the index that has this key or short name with another version, or with a file.
/// Of two versions, the one that was loaded first is the old side. A file is always the new side.
pub fn run(client: &Client, name: &str, against: Against) -> Result<Comparison> {
    let mut primaries = Primaries::find(&client.connection)?;
    let survey = Survey::take(&mut primaries, &client.scope)?;
    let index = survey.find(name)?;
    let mut reader = SideReader { client, primaries, survey: &survey, index };
    let [old, new] = reader.old_and_new(against).with_context(|| format!("cannot compare {}", index.key))?;
    Ok(Comparison::new(&index.key, (&old.name, old.table), (&new.name, new.table)))
}

/// The reader of the versions of one index, and of files for it.
struct SideReader<'a> {
    client: &'a Client<'a>,
    primaries: Primaries,
    survey: &'a Survey,
    index: &'a Dataset,
}

impl SideReader<'_> {
    fn old_and_new(&mut self, against: Against) -> Result<[Side; 2]> {
        let choice = match against {
            Against::Previous => Choice::Previous,
            Against::Version(label) => Choice::Labelled(label),
            Against::VersionOrFile { name, reading } => match name.to_str() {
                Some(label) if self.loads_since(label).is_some() => Choice::Labelled(label),
                _ => {
                    let file = self.file(name, reading)?;
                    return Ok([self.version(Choice::Current)?, file]);
                }
            },
        };
        let mut sides = [self.version(choice)?, self.version(Choice::Current)?];
        sides.sort_by_key(|side| Reverse(self.loads_since(&side.name)));
        Ok(sides)
    }

    /// Counts the kept versions that were loaded after the one with this label. Returns `None` if no part of the
    /// index keeps that label.
    fn loads_since(&self, label: &str) -> Option<usize> {
        self.index.loaded_infos().find_map(|info| info.versions.iter().position(|kept| kept == label))
    }

    fn version(&mut self, choice: Choice) -> Result<Side> {
        let labels = versions::labels(self.survey, self.index, choice)?;
        let name = labels.values().next().map(ToString::to_string).unwrap_or_default();
        let mut task = self.client.observer.task(format!("version {name}"));
        let cancellation = self.client.cancellation;
        let table = tables::of_version(self.index, &labels, &mut self.primaries, &mut *task, cancellation)?;
        Ok(Side { name, table })
    }

    /// Reads a file, and warns of its first bad lines.
    fn file(&self, path: &Path, reading: &LoadOptions) -> Result<Side> {
        let kept = self.index.kept_versions();
        ensure!(
            path == STANDARD_INPUT || path.exists(),
            "{path:?} is neither a file nor one of its versions, {kept:?}"
        );
        let name = name_of(path);
        let kind = KeyParts::of(&self.index.key).and_then(|parts| Kind::named(parts.kind));
        let mut task = self.client.observer.task(name.clone());
        let (table, bad_lines) = tables::of_file(path, kind, reading, &mut *task)?;
        for line in bad_lines {
            self.client.observer.warn(&format!("{name}: {line}"));
        }
        Ok(Side { name, table })
    }
}
