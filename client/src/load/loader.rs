//! Starts loads on every primary, and waits for them.

use super::shards;
use crate::outcome::Outcome;
use crate::output::Progress;
use crate::server::{Node, Primaries};
use anyhow::{Result, ensure};
use reco_ingest::options::LoadOptions;
use reco_ingest::presets::Preset;
use reco_ingest::reports::{Report, Status};

pub struct Loader<'a> {
    pub presets: &'a [Preset],
    pub options: LoadOptions,
    pub progress: Progress,
}

/// A node's name, and its report for each index.
type NodeReports = (String, Vec<Report>);

impl Loader<'_> {
    pub fn key(&self, preset: &Preset) -> String {
        preset.index_key(&self.options.prefix)
    }

    /// Whether each index goes whole to the primary that owns its key, in place of a shard to each.
    pub fn has_owners(&self, primaries: &Primaries) -> bool {
        let has_row_keys = !self.options.no_keys;
        let stays_whole =
            |preset: &Preset| preset.description(&self.options.prefix).stays_whole(has_row_keys);
        primaries.is_cluster && self.presets.iter().all(stays_whole)
    }

    /// Has `start` queue a job for each preset on every primary, and waits for them all.
    pub fn load(
        &self,
        primaries: &mut Primaries,
        presets: &[Preset],
        start: impl Fn(&mut Node) -> Result<Vec<Report>> + Sync,
    ) -> Vec<Outcome> {
        let keys: Vec<_> = presets.iter().map(|preset| self.key(preset)).collect();
        let mut copies = vec![Vec::new(); keys.len()];
        if primaries.is_cluster && !self.options.dry_run {
            copies = keys.iter().map(|key| shards::spread(primaries, key, &self.progress)).collect();
        }

        let has_owners = self.has_owners(primaries);
        let mut load_where = |is_due: &(dyn Fn(&Node) -> bool + Sync)| -> Vec<NodeReports> {
            let load_if_due =
                |node: &mut Node| if is_due(node) { Some(self.load_on(node, &keys, &start)) } else { None };
            primaries.each(load_if_due).into_iter().flatten().collect()
        };
        let by_node = match &keys[..] {
            // The others drop their shards and row keys, which must wait until the index has its home.
            [key] if has_owners => {
                let mut by_node = load_where(&|node| node.owns(key));
                if by_node.iter().all(|(_, reports)| reports[0].has_succeeded()) {
                    by_node.extend(load_where(&|node| !node.owns(key)));
                }
                by_node
            }
            _ => load_where(&|_| true),
        };

        let mut outcomes = Vec::new();
        for (place, key) in keys.iter().enumerate() {
            let reports: Vec<_> =
                by_node.iter().map(|(node, all)| (node.clone(), all[place].clone())).collect();
            if reports.iter().all(|(_, report)| report.job.is_none() || report.status == Status::Refused) {
                shards::withdraw(primaries, &copies[place]);
            }
            outcomes.push(Outcome::of(key, reports, primaries.nodes.len()));
        }
        outcomes
    }

    fn load_on(
        &self,
        node: &mut Node,
        keys: &[String],
        start: impl Fn(&mut Node) -> Result<Vec<Report>>,
    ) -> NodeReports {
        let started = start(node).and_then(|reports| {
            ensure!(reports.len() == keys.len(), "{} knows other nightly files than this client", node.name);
            Ok(reports)
        });
        let mut reports = match started {
            Ok(reports) => reports,
            Err(error) => keys.iter().map(|key| Report::failed(key, format!("{error:#}"))).collect(),
        };
        node.follow(&mut reports, &self.progress);
        (node.name.clone(), reports)
    }
}
