//! Finds out which of the indexes that a user expects had no file for the day.

use super::requests::DayOfFiles;
use crate::change::outcome::Outcome;
use crate::datasets::names::{self, ALL_PRESETS};
use anyhow::{Result, bail};
use reco_protocol::presets::Preset;
use reco_protocol::reports::Status;

/// The indexes for which a day must have a file.
pub struct Expected<'a> {
    day: &'a DayOfFiles,
    /// The key of each expected index that is a nightly preset, and the name of any other as the user gave it.
    names: Vec<String>,
    /// The keys of all nine nightly presets.
    nightly: Vec<String>,
}

impl<'a> Expected<'a> {
    /// Resolves the day's expected names. Fails for a preset of a kind that is not being loaded.
    pub fn new(day: &'a DayOfFiles, prefix: &str) -> Result<Self> {
        let nightly = Preset::nightly_keys(None, prefix);
        let to_load = Preset::nightly_keys(day.wanted.kind, prefix);
        let mut names = Vec::new();
        for name in &day.expected {
            match names::resolve(name, "", nightly.iter().map(String::as_str))? {
                _ if name == ALL_PRESETS => names.extend(to_load.clone()),
                Some(key) if to_load.iter().any(|other| other == key) => names.push(key.into()),
                Some(_) => bail!("--expect {name:?} is none of the indexes to load: {}", to_load.join(", ")),
                None => names.push(name.clone()),
            }
        }
        Ok(Self { day, names, nightly })
    }

    /// Returns a sentence for each expected index that, by these outcomes, had no file.
    pub fn missed(&self, outcomes: &[Outcome]) -> Vec<String> {
        let totals = outcomes.iter().map(|outcome| &outcome.total);
        let with_file: Vec<_> = totals.filter(|total| total.status != Status::Missing).collect();
        let mut sentences = Vec::new();
        for name in &self.names {
            if with_file.iter().any(|total| total.index == *name || names::is_short_for(name, &total.index)) {
                continue;
            }
            sentences.push(if self.nightly.contains(name) || self.day.wanted.all {
                format!("{name} is expected, but has no file for {}", self.day.date)
            } else {
                format!("{name} is expected, but is not among the usual nine; add --all")
            });
        }
        sentences
    }
}
