//! `--expect`: the indexes that must have a file.

use crate::names;
use crate::outcome::Outcome;
use anyhow::{Result, ensure};
use reco_ingest::presets::{Preset, Wanted};
use reco_ingest::reports::Status;

pub struct Expected {
    /// Whole keys for those of the nine, and the others as they were given.
    names: Vec<String>,
    prefix: String,
    loads_all: bool,
}

impl Expected {
    pub fn new(given: &[String], wanted: &Wanted, prefix: &str) -> Result<Self> {
        let keys_of =
            |kind| Preset::nightly(kind).iter().map(|preset| preset.index_key(prefix)).collect::<Vec<_>>();
        let (nine, to_load) = (keys_of(None), keys_of(wanted.kind));
        let mut names = Vec::new();
        for name in given {
            if name == "all" {
                names.extend(to_load.clone());
            } else if let Some(key) = names::resolve(name, nine.iter().map(String::as_str))?.map(String::from)
            {
                ensure!(
                    to_load.contains(&key),
                    "--expect {name:?} is none of the indexes to load: {}",
                    to_load.join(", ")
                );
                names.push(key);
            } else {
                names.push(name.clone());
            }
        }
        Ok(Self { names, prefix: prefix.into(), loads_all: wanted.all })
    }

    /// A sentence for each that had no file.
    pub fn missed(&self, outcomes: &[Outcome], date: &str) -> Vec<String> {
        let with_file =
            outcomes.iter().map(|outcome| &outcome.total).filter(|total| total.status != Status::Missing);
        let with_file: Vec<_> = with_file.map(|total| total.index.as_str()).collect();
        let had_file =
            |name: &&String| with_file.iter().any(|&key| key == *name || names::is_short_for(name, key));
        let sentence = |name: &String| {
            let is_of_nine =
                Preset::nightly(None).iter().any(|preset| preset.index_key(&self.prefix) == *name);
            if is_of_nine || self.loads_all {
                format!("{name} is expected, but has no file for {date}")
            } else {
                format!("{name} is expected, but is not among the usual nine; add --all")
            }
        };
        self.names.iter().filter(|name| !had_file(name)).map(sentence).collect()
    }
}
