//! One index, as its parts on the primaries describe it.

use crate::output::{Progress, grouped, units};
use crate::server::{Primaries, reply};
use crate::spread::Spread;
use anyhow::Result;
use reco_core::index::State;
use reco_protocol::reports::{IndexInfo, KeptVersion};
use redis::Cmd;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::BTreeSet;

/// What one key holds of an index: all of it, a shard or a copy.
#[derive(Serialize)]
pub struct IndexPart {
    pub node: String,
    pub key: String,
    #[serde(flatten)]
    pub info: IndexInfo,
}

pub struct Index {
    pub key: String,
    pub parts: Vec<IndexPart>,
    /// The places on the primaries that answered where a shard or a copy is missing.
    pub lacking: Vec<String>,
    /// Every primary has answered, so there are no other parts.
    pub has_heard_all: bool,
    pub spread: Spread,
}

impl Index {
    /// Runs a blocking command on each part, on all nodes side by side. Errors speak of the index and
    /// not of the shard, so that those of different nodes can be merged.
    pub fn run_jobs<R: DeserializeOwned + Send>(
        &self,
        primaries: &mut Primaries,
        progress: &Progress,
        command: impl Fn(&IndexPart) -> Cmd + Sync,
    ) -> Vec<(&IndexPart, Result<R, String>)> {
        let results = primaries.each(|node| {
            let parts: Vec<_> = self.parts.iter().filter(|part| part.node == node.name).collect();
            let mut run = |part: &IndexPart| {
                let mut task = progress.task(node.about(&self.key));
                let result = node.run_job(&command(part), &part.key, &mut task).and_then(reply::map);
                result.map_err(|error| format!("{error:#}").replace(&part.key, &self.key))
            };
            parts.into_iter().map(|part| (part, run(part))).collect::<Vec<_>>()
        });
        results.into_iter().flatten().collect()
    }

    pub fn infos(&self) -> impl Iterator<Item = &IndexInfo> {
        self.parts.iter().map(|part| &part.info)
    }

    /// True if it is on more than one primary, or may be.
    pub fn is_spread(&self) -> bool {
        self.spread.copies().is_some() || self.infos().any(|info| info.shard_of.is_some())
    }

    /// Those that together have each row once.
    pub fn parts_to_read(&self) -> &[IndexPart] {
        if self.spread.copies().is_some() { &self.parts[..1] } else { &self.parts }
    }

    pub fn place_of(&self, part: &IndexPart) -> String {
        self.spread.place(&part.node, &part.key)
    }

    pub fn is_outdated(&self) -> bool {
        self.infos().any(IndexInfo::is_outdated)
    }

    /// The labels. Shards may have several for one content, or one for several.
    pub fn current_versions(&self) -> Vec<&str> {
        self.infos().filter_map(|info| info.version.as_deref()).collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub fn rows(&self) -> u64 {
        self.spread.total(self.infos().map(|info| info.rows))
    }

    pub fn bytes(&self) -> u64 {
        self.infos().map(|info| info.bytes).sum()
    }

    /// The last load or rollback of the part that has gone longest without one.
    pub fn published_at(&self) -> Option<i64> {
        self.infos().filter_map(|info| info.published_at).min()
    }

    pub fn expires_at(&self) -> Option<i64> {
        self.infos().filter_map(|info| info.expires_at).min()
    }

    pub fn age(&self) -> Option<u64> {
        self.published_at().map(units::seconds_since)
    }

    pub fn ttl(&self) -> Option<u64> {
        self.expires_at().map(units::seconds_until)
    }

    pub fn has_state(&self, state: State) -> bool {
        self.infos().any(|info| info.state == state)
    }

    /// If `pick` finds different content in different parts: each one's label and nodes.
    pub fn disagreement(&self, pick: impl Fn(&IndexInfo) -> Option<KeptVersion<'_>>) -> Option<String> {
        let picked = self.parts.iter().filter_map(|part| Some((self.place_of(part), pick(&part.info)?)));
        let groups = grouped(picked.map(|(node, version)| (node, (version.label, version.content))));
        let contents: BTreeSet<_> = groups.iter().map(|(_, (_, content))| content).collect();
        let places = groups.iter().map(|(nodes, (label, _))| format!("{label} on {}", nodes.join(", ")));
        if contents.len() > 1 { Some(places.collect::<Vec<_>>().join("; ")) } else { None }
    }

    /// `places` is a [`Self::disagreement`] about the current version.
    pub fn mixed(&self, places: &str) -> String {
        format!("its {} are of different files ({places}); load it again or roll back", self.spread.parts())
    }

    /// The rows of the current version's whole file, which every shard knows.
    fn rows_of_file(&self) -> u64 {
        self.infos().map(|info| info.rows + info.foreign).max().unwrap_or(0)
    }

    /// True if slots have moved, and the shards together still hold each row of the current version once.
    pub fn is_merely_resharded(&self) -> bool {
        let is_sharded = self.infos().all(|info| info.shard_of.is_some());
        is_sharded && self.is_outdated() && self.rows() == self.rows_of_file()
    }

    /// Says so if shards of one file have too few rows, or too many.
    pub fn miscount(&self) -> Option<String> {
        let (rows, of_file) = (self.rows(), self.rows_of_file());
        let can_tell = self.has_heard_all && self.disagreement(IndexInfo::current).is_none();
        (can_tell && rows != of_file)
            .then(|| format!("its shards hold {rows} rows, and its file had {of_file}"))
    }

    /// How the parts fail to make one index: for each fault, a state and a sentence.
    pub fn faults_of_parts(&self) -> Vec<(&'static str, String)> {
        let mut faults = Vec::new();
        let outdated = self.parts.iter().filter(|part| part.info.is_outdated());
        let mut outdated: BTreeSet<_> = outdated.map(|part| &part.node[..]).collect();
        if self.is_merely_resharded() {
            outdated.extend(self.lacking.iter().map(String::as_str));
        } else if !self.lacking.is_empty() {
            let places = self.lacking.join(", ");
            faults.push(("incomplete", format!("no {} on {places}; load it again", self.spread.part())));
        } else if let Some(miscount) = self.miscount().filter(|_| self.rows() < self.rows_of_file()) {
            faults.push(("incomplete", format!("{miscount}; load it again")));
        }
        if !outdated.is_empty() {
            let nodes = Vec::from_iter(outdated).join(", ");
            faults.push((
                "outdated",
                format!("the slots of {nodes} have changed since its load; load it again"),
            ));
        }
        if let Some(places) = self.disagreement(IndexInfo::current) {
            faults.push(("mixed", self.mixed(&places)));
        }
        faults
    }

    /// The state that most needs attention.
    pub fn state(&self) -> &'static str {
        let own = [State::Interrupted, State::Publishing].into_iter().find(|&state| self.has_state(state));
        own.map(State::name)
            .or(self.faults_of_parts().first().map(|(state, _)| *state))
            .unwrap_or(State::Ready.name())
    }
}
