//! The indexes as all primaries hold them, with a cluster's shards put together.

use crate::names;
use crate::output::{Progress, grouped};
use crate::server::{Failure, Node, Primaries, Refusal, merge, reply};
use anyhow::{Result, bail};
use reco_core::index::State;
use reco_ingest::reports::{IndexInfo, KeptVersion};
use redis::Cmd;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::{BTreeMap, BTreeSet};

/// What one node holds of an index: all of it, or a shard.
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
    /// The primaries that answered and have no shard, although the index is sharded.
    pub lacking: Vec<String>,
}

pub struct Survey {
    pub indexes: Vec<Index>,
    /// Of the primaries that did not answer.
    pub failures: Vec<Failure>,
    pub node_count: usize,
    prefix: String,
}

fn parts_on(node: &mut Node) -> Result<Vec<IndexPart>> {
    let mut parts = Vec::new();
    for key in node.index_keys()? {
        match node.call(redis::cmd("RECO.INFO").arg(&key)) {
            Ok(reply) => parts.push(IndexPart { node: node.name.clone(), key, info: reply::map(reply)? }),
            // It has expired or been dropped since it was listed.
            Err(error) if error.is::<Refusal>() && error.to_string().starts_with("no such key") => {}
            Err(error) => return Err(error),
        }
    }
    Ok(parts)
}

impl Survey {
    /// Of the indexes with exactly that prefix, or of all. Fails if no primary answers.
    pub fn take(primaries: &mut Primaries, prefix: Option<&str>) -> Result<Self> {
        let answers = primaries.each(parts_on);
        let mut by_key = BTreeMap::<_, Vec<_>>::new();
        let mut answered = Vec::new();
        let mut failures = Vec::new();
        for (node, answer) in primaries.nodes.iter().zip(answers) {
            match answer {
                Ok(parts) => {
                    answered.push(node.name.clone());
                    for part in parts {
                        let index_key = part.info.shard_of.clone().unwrap_or(part.key.clone());
                        by_key.entry(index_key).or_default().push(part);
                    }
                }
                Err(error) => failures.push((node.name.clone(), format!("{error:#}"))),
            }
        }
        by_key.retain(|key, _| prefix.is_none_or(|prefix| names::has_prefix(key, prefix)));
        let index = |(key, parts): (String, Vec<IndexPart>)| {
            let index = Index { key, parts, lacking: Vec::new() };
            let lacks =
                |node: &&String| index.is_sharded() && index.parts.iter().all(|part| part.node != **node);
            Index { lacking: answered.iter().filter(lacks).cloned().collect(), ..index }
        };
        let survey = Self {
            indexes: by_key.into_iter().map(index).collect(),
            failures,
            node_count: primaries.nodes.len(),
            prefix: prefix.unwrap_or_default().into(),
        };
        if answered.is_empty() {
            bail!("{}", survey.errors().join("; "));
        }
        Ok(survey)
    }

    pub fn errors(&self) -> Vec<String> {
        merge(self.failures.clone(), self.node_count)
    }

    pub fn has_heard(&self, node: &str) -> bool {
        self.failures.iter().all(|(failed, _)| failed != node)
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.indexes.iter().map(|index| index.key.as_str())
    }

    pub fn get(&self, key: &str) -> Option<&Index> {
        self.indexes.iter().find(|index| index.key == key)
    }

    pub fn find(&self, given: &str) -> Result<&Index> {
        match names::resolve(given, &self.prefix, self.keys())?.and_then(|key| self.get(key)) {
            Some(index) => Ok(index),
            None if self.failures.is_empty() => {
                bail!("there is no index {given:?}; `reco status` lists them")
            }
            None => bail!("no primary that answers has an index {given:?}; {}", self.errors().join("; ")),
        }
    }

    /// The named indexes, or all if none is named.
    pub fn select(&self, given: &[String]) -> Result<Vec<&Index>> {
        let named: Vec<_> = given.iter().map(|name| Ok(&self.find(name)?.key)).collect::<Result<_>>()?;
        Ok(self.indexes.iter().filter(|index| named.is_empty() || named.contains(&&index.key)).collect())
    }
}

/// Whole seconds from `earlier` to `later`, in Unix milliseconds; 0 if clocks disagree about their order.
fn seconds_between(earlier: i64, later: i64) -> u64 {
    (later.saturating_sub(earlier) / 1000).max(0).unsigned_abs()
}

fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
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

    pub fn is_sharded(&self) -> bool {
        self.infos().any(|info| info.shard_of.is_some())
    }

    pub fn is_outdated(&self) -> bool {
        self.infos().any(IndexInfo::is_outdated)
    }

    /// The labels. Shards may have several for one content, or one for several.
    pub fn live_versions(&self) -> Vec<&str> {
        self.infos().filter_map(|info| info.version.as_deref()).collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub fn rows(&self) -> u64 {
        self.infos().map(|info| info.rows).sum()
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
        self.published_at().map(|at| seconds_between(at, now()))
    }

    pub fn ttl(&self) -> Option<u64> {
        self.expires_at().map(|at| seconds_between(now(), at))
    }

    pub fn has_state(&self, state: State) -> bool {
        self.infos().any(|info| info.state == state.name())
    }

    /// If `pick` finds different content in different parts: each one's label and nodes.
    pub fn disagreement(&self, pick: impl Fn(&IndexInfo) -> Option<KeptVersion<'_>>) -> Option<String> {
        let picked = self.parts.iter().filter_map(|part| Some((part.node.as_str(), pick(&part.info)?)));
        let groups = grouped(picked.map(|(node, version)| (node, (version.label, version.content))));
        let contents: BTreeSet<_> = groups.iter().map(|(_, (_, content))| content).collect();
        let places = groups.iter().map(|(nodes, (label, _))| format!("{label} on {}", nodes.join(", ")));
        if contents.len() > 1 { Some(places.collect::<Vec<_>>().join("; ")) } else { None }
    }

    /// How the shards fail to make one index: for each fault, a state and a sentence.
    pub fn shard_faults(&self) -> Vec<(&'static str, String)> {
        let mut faults = Vec::new();
        if !self.lacking.is_empty() {
            faults.push(("incomplete", format!("no shard on {}; load it again", self.lacking.join(", "))));
        }
        let outdated = self.parts.iter().filter(|part| part.info.is_outdated());
        let outdated: Vec<_> =
            outdated.map(|part| &part.node[..]).collect::<BTreeSet<_>>().into_iter().collect();
        if !outdated.is_empty() {
            let nodes = outdated.join(", ");
            faults.push((
                "outdated",
                format!("the slots of {nodes} have changed since its load; load it again"),
            ));
        }
        if let Some(places) = self.disagreement(IndexInfo::live) {
            faults.push((
                "mixed",
                format!("its shards are of different files ({places}); load it again or roll back"),
            ));
        }
        faults
    }

    /// The state that most needs attention.
    pub fn state(&self) -> &'static str {
        let own = [State::Interrupted, State::Publishing].into_iter().find(|&state| self.has_state(state));
        own.map(State::name)
            .or(self.shard_faults().first().map(|(state, _)| *state))
            .unwrap_or(State::Ready.name())
    }
}
