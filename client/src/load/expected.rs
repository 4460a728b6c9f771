//! `--expect`: the indexes that must have a file.

use crate::names;
use crate::outcome::Outcome;
use anyhow::{Result, bail};
use reco_protocol::presets::{Preset, Wanted};
use reco_protocol::reports::Status;

pub struct Expected {
    /// Whole keys for those of the nine, and the others as they were given.
    names: Vec<String>,
    nine: Vec<String>,
    loads_all: bool,
}

impl Expected {
    pub fn new(given: &[String], wanted: &Wanted, prefix: &str) -> Result<Self> {
        let (nine, to_load) = (Preset::nightly_keys(None, prefix), Preset::nightly_keys(wanted.kind, prefix));
        let mut names = Vec::new();
        for name in given {
            match names::resolve(name, "", nine.iter().map(String::as_str))? {
                _ if name == "all" => names.extend(to_load.clone()),
                Some(key) if to_load.iter().any(|other| other == key) => names.push(key.into()),
                Some(_) => bail!("--expect {name:?} is none of the indexes to load: {}", to_load.join(", ")),
                None => names.push(name.clone()),
            }
        }
        Ok(Self { names, nine, loads_all: wanted.all })
    }

    /// A sentence for each that had no file.
    pub fn missed(&self, outcomes: &[Outcome], date: &str) -> Vec<String> {
        let with_file =
            outcomes.iter().map(|outcome| &outcome.total).filter(|total| total.status != Status::Missing);
        let with_file: Vec<_> = with_file.map(|total| total.index.as_str()).collect();
        let had_file =
            |name: &&String| with_file.iter().any(|&key| key == *name || names::is_short_for(name, key));
        let sentence = |name: &String| {
            if self.nine.contains(name) || self.loads_all {
                format!("{name} is expected, but has no file for {date}")
            } else {
                format!("{name} is expected, but is not among the usual nine; add --all")
            }
        };
        self.names.iter().filter(|name| !had_file(name)).map(sentence).collect()
    }
}
