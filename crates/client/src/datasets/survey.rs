//! Asks every primary for its indexes, and puts their shards or copies together.

use super::dataset::Dataset;
use super::names;
use super::part::{Part, PartInfo};
use super::scope::Scope;
use super::spread::Spread;
use crate::connection::{Refusal, RefusalKind};
use crate::messages::{Failure, merge};
use crate::servers::{Batch, Node, Primaries};
use anyhow::{Result, bail};
use std::collections::BTreeMap;

/// How many keys are described in one round trip. The server answers them without a break.
const KEYS_A_BATCH: usize = 50;

/// All the loaded indexes within a scope, and perhaps datasets of other kinds, as the primaries described them at one
/// moment.
pub struct Survey {
    /// The indexes, sorted by key.
    pub indexes: Vec<Dataset>,
    /// The error of each primary that did not answer.
    pub failures: Vec<Failure>,
    pub spread: Spread,
    node_count: usize,
    /// The scope's prefix, which [`find`](Self::find) tries in front of a name.
    prefix: String,
}

/// Describes each key that the node has of a loaded index, or of one of the `other_types` of `RECO.INDEXES`.
fn parts_on(node: &mut Node, other_types: &[&str]) -> Result<Vec<Part>> {
    let (mut parts, mut keys) = (Vec::new(), node.index_keys()?);
    for key_type in other_types {
        keys.extend(node.keys_of_type(key_type)?);
    }
    for keys in keys.chunks(KEYS_A_BATCH) {
        let mut batch = Batch::default();
        keys.iter().for_each(|key| batch.push(key.as_bytes(), redis::cmd("RECO.INFO").arg(key)));
        // A node that is importing a slot serves the keys which have already arrived only after `ASKING`.
        let is_asking = keys.iter().any(|key| !node.owns(key));
        for (key, info) in keys.iter().cloned().zip(node.call_all(&batch, is_asking)?) {
            match info {
                Ok(info) => parts.push(Part { node: node.name.clone(), key, info: PartInfo::read(info)? }),
                Err(error) => match Refusal::kind_of(&error) {
                    // The key has expired, been dropped or moved to another node since it was listed.
                    Some(RefusalKind::NoSuchKey | RefusalKind::Moved | RefusalKind::Ask) => {}
                    _ => return Err(error),
                },
            }
        }
    }
    Ok(parts)
}

/// The key of the index that the part is a shard of, or `None` if it is no shard.
fn shard_of(part: &Part) -> Option<&str> {
    part.info.loaded()?.shard_of.as_deref()
}

/// Returns the key of the index that a part belongs to, or `None` if copies are looked for and the part is none.
fn index_of<'p>(part: &'p Part, spread: &Spread) -> Option<&'p str> {
    match spread {
        Spread::Nodes(_) => Some(shard_of(part).unwrap_or(&part.key)),
        Spread::Copies(_) => spread.index_of(&part.key),
    }
}

/// Lists the places on these nodes that should have a part of the index, and have none.
fn lacking(parts: &[Part], nodes: &[&Node], spread: &Spread) -> Vec<String> {
    let is_sharded = parts.iter().any(|part| shard_of(part).is_some());
    let mut places = Vec::new();
    for node in nodes {
        if let Some(copies) = spread.copies() {
            for tag in copies.tags() {
                if node.owns(tag) && !parts.iter().any(|part| part.key.starts_with(tag)) {
                    places.push(spread.place(&node.name, tag));
                }
            }
        } else if is_sharded && parts.iter().all(|part| part.node != node.name) {
            places.push(node.name.clone());
        }
    }
    places
}

impl Survey {
    /// Asks all the primaries, and asks them again if slots have moved meanwhile. Fails if none of them answers.
    pub fn take(primaries: &mut Primaries, scope: &Scope) -> Result<Self> {
        Self::take_settled(primaries, scope, &[])
    }

    /// Does what [`Self::take`] does, for the live indexes too.
    pub fn take_with_live(primaries: &mut Primaries, scope: &Scope) -> Result<Self> {
        Self::take_settled(primaries, scope, &["LIVE"])
    }

    /// Does what [`Self::take`] does, also for the live indexes, the catalogues, the shops and the networks in one key.
    pub fn take_of_all_kinds(primaries: &mut Primaries, scope: &Scope) -> Result<Self> {
        Self::take_settled(primaries, scope, &["LIVE", "CATALOG", "SHOP", "FEED"])
    }

    fn take_settled(primaries: &mut Primaries, scope: &Scope, other_types: &[&str]) -> Result<Self> {
        loop {
            let survey = Self::take_once(primaries, scope, other_types);
            if !primaries.catch_up() {
                return survey;
            }
        }
    }

    fn take_once(primaries: &mut Primaries, scope: &Scope, other_types: &[&str]) -> Result<Self> {
        let spread = Spread::new(primaries, scope);
        let answers = primaries.each(|node| parts_on(node, other_types));
        let mut by_key = BTreeMap::<String, Vec<Part>>::new();
        let mut answered = Vec::new();
        let mut failures = Vec::new();
        for (node, answer) in primaries.nodes.iter().zip(answers) {
            match answer {
                Ok(parts) => {
                    answered.push(node);
                    for part in parts {
                        if let Some(key) = index_of(&part, &spread).filter(|key| scope.includes(key)) {
                            by_key.entry(key.into()).or_default().push(part);
                        }
                    }
                }
                Err(error) => failures.push(Failure { place: node.name.clone(), text: format!("{error:#}") }),
            }
        }
        let index = |(key, parts): (String, Vec<Part>)| Dataset {
            lacking: lacking(&parts, &answered, &spread),
            key,
            parts,
            has_heard_all: failures.is_empty(),
            spread: spread.clone(),
        };
        let indexes = by_key.into_iter().map(index).collect();
        let survey = Self {
            indexes,
            failures,
            spread,
            node_count: primaries.nodes.len(),
            prefix: scope.prefix().into(),
        };
        if answered.is_empty() {
            bail!("{}", survey.errors().join("; "));
        }
        Ok(survey)
    }

    /// One line for each distinct error of the primaries that did not answer.
    pub fn errors(&self) -> Vec<String> {
        merge(self.failures.clone(), self.node_count)
    }

    /// Whether the primary with this name has answered.
    pub fn has_heard(&self, node: &str) -> bool {
        self.failures.iter().all(|failure| failure.place != node)
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.indexes.iter().map(|index| index.key.as_str())
    }

    /// Returns the index that has exactly this key.
    pub fn get(&self, key: &str) -> Option<&Dataset> {
        self.indexes.iter().find(|index| index.key == key)
    }

    /// Returns the index that a user means by a key or a short name. Fails if there is none, or several.
    pub fn find(&self, given: &str) -> Result<&Dataset> {
        match names::resolve(given, &self.prefix, self.keys())?.and_then(|key| self.get(key)) {
            Some(index) => Ok(index),
            None if self.failures.is_empty() => {
                bail!("there is no index {given:?}; `reco status` lists them")
            }
            None => bail!("no primary that answers has an index {given:?}; {}", self.errors().join("; ")),
        }
    }

    /// Returns the indexes that a user means by these names, each once and sorted by key. No names mean all indexes.
    pub fn select(&self, given: &[String]) -> Result<Vec<&Dataset>> {
        let named: Vec<_> = given.iter().map(|name| Ok(&self.find(name)?.key)).collect::<Result<_>>()?;
        Ok(self.indexes.iter().filter(|index| named.is_empty() || named.contains(&&index.key)).collect())
    }
}
