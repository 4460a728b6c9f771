//! Connects to the servers, and takes stock of what they hold.

use crate::client::Client;
use crate::datasets::names::without_shard;
use crate::datasets::{Dataset, DatasetKind, Scope, ShopKey, Survey, unlisted};
use crate::messages::distinct;
use crate::servers::{Node, Primaries};
use anyhow::Result;
use reco_protocol::reports::JobReport;
use redis::{Cmd, Value};

/// Connections to the servers, with the datasets that they had when it was opened. It is meant for one view, and is
/// not kept.
pub struct Browser {
    pub(super) primaries: Primaries,
    pub(super) scope: Scope,
    pub(super) survey: Survey,
}

/// A job that one of the servers remembers.
pub struct Job {
    /// The key of the dataset that the job works on, without the tag of a shard or a copy.
    pub key: String,
    /// The node that runs the job, or `None` outside a cluster.
    pub node: Option<String>,
    pub state: JobReport,
}

impl Browser {
    /// Fails if no server can be used.
    pub fn open(client: &Client) -> Result<Self> {
        let mut primaries = Primaries::find(&client.connection)?;
        let survey = Survey::take_of_all_kinds(&mut primaries, &client.scope)?;
        Ok(Self { primaries, scope: client.scope.clone(), survey })
    }

    /// Runs a command on the node that has `key`.
    pub(super) fn ask(&mut self, key: &str, command: &Cmd) -> Result<Value> {
        self.primaries.call_at(key.as_bytes(), command)?.reply
    }

    /// The errors of the primaries that did not answer, whose datasets are therefore not listed.
    pub fn errors(&self) -> Vec<String> {
        self.survey.errors()
    }

    /// Whether any primary has failed to answer so far.
    pub fn has_lost_a_server(&self) -> bool {
        self.primaries.nodes.iter().any(Node::is_lost)
    }

    /// The indexes, live indexes, catalogues, shops and networks in one key, sorted by key.
    pub fn datasets(&self) -> &[Dataset] {
        &self.survey.indexes
    }

    /// The listed datasets of one kind.
    pub fn all(&self, kind: DatasetKind) -> impl Iterator<Item = &Dataset> {
        self.datasets().iter().filter(move |dataset| dataset.kind() == kind)
    }

    /// The listed dataset that has this key, or a part with this key.
    pub fn listed(&self, key: &str) -> Option<&Dataset> {
        let has_part = |dataset: &&Dataset| dataset.parts.iter().any(|part| part.key == key);
        self.survey.get(key).or_else(|| self.datasets().iter().find(has_part))
    }

    /// Finds a dataset by its whole key or that of a part, even if it is not listed, as a board is not. Fails if the
    /// key holds something that is not Reco's.
    pub fn find(&mut self, key: &str) -> Result<Option<Dataset>> {
        if let Some(dataset) = self.listed(key) {
            return Ok(Some(dataset.clone()));
        }
        if let Some(copies) = &self.scope.copies {
            let untagged = copies.split(key).map_or(key, |(_tag, untagged)| untagged);
            let in_copies = Scope { prefix: None, ..self.scope.clone() };
            if let Some(dataset) = unlisted::find(untagged, &mut self.primaries, &in_copies)? {
                return Ok(Some(dataset));
            }
        }
        unlisted::find(key, &mut self.primaries, &Scope::default())
    }

    /// Reads the definition of a shop, or of its first copy.
    pub fn shop(&mut self, shop: &Dataset) -> Result<ShopKey> {
        ShopKey::read(&shop.parts[0].key, &mut self.primaries)
    }

    /// Reads the definition of each listed shop. One that cannot be read is left out, since a check reports it.
    pub fn shops(&mut self) -> Vec<ShopKey> {
        let shops: Vec<_> = self.all(DatasetKind::Shop).cloned().collect();
        shops.iter().filter_map(|shop| self.shop(shop).ok()).collect()
    }

    /// The jobs of all the primaries, with each one's newest first, and the errors of the primaries that list none.
    pub fn jobs(&mut self) -> (Vec<Job>, Vec<String>) {
        let answers = self.primaries.each(Node::jobs);
        let (mut jobs, mut errors) = (Vec::new(), Vec::new());
        for (node, answer) in self.primaries.nodes.iter().zip(answers) {
            let states = answer.map_err(|error| errors.push(format!("{error:#}"))).unwrap_or_default();
            for (age, state) in states.into_iter().rev().enumerate() {
                let part_key = &state.report.index;
                let key = self.survey.spread.index_of(part_key).unwrap_or(without_shard(part_key));
                // The search of `RECO.LOADALL` for its files has no key.
                if key.is_empty() || self.scope.includes(key) {
                    let node = self.primaries.is_cluster.then(|| node.name.clone());
                    jobs.push((age, Job { key: key.into(), node, state }));
                }
            }
        }
        // A job has no time, so the jobs of different nodes are matched by how many came after them.
        jobs.sort_by_key(|&(age, _)| age);
        (jobs.into_iter().map(|(_, job)| job).collect(), distinct(errors))
    }
}
