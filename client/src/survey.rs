//! The indexes as all primaries hold them, with their shards or copies put together.

use crate::common::Common;
use crate::index::{Index, IndexPart};
use crate::names;
use crate::server::{Failure, Node, Primaries, Refusal, merge, reply};
use crate::spread::Spread;
use anyhow::{Result, bail};
use std::collections::BTreeMap;

pub struct Survey {
    pub indexes: Vec<Index>,
    /// Of the primaries that did not answer.
    pub failures: Vec<Failure>,
    pub spread: Spread,
    node_count: usize,
    prefix: String,
}

fn parts_on(node: &mut Node) -> Result<Vec<IndexPart>> {
    let mut parts = Vec::new();
    for key in node.index_keys()? {
        // A node serves a key that has come ahead of its slot only if it is asked to.
        if !node.owns(&key) {
            let _ = node.call(&redis::cmd("ASKING"));
        }
        match node.call(redis::cmd("RECO.INFO").arg(&key)) {
            Ok(reply) => parts.push(IndexPart { node: node.name.clone(), key, info: reply::map(reply)? }),
            // It has expired, been dropped or moved to another node since it was listed.
            Err(error)
                if ["ERR no such key", "MOVED", "ASK"].iter().any(|gone| Refusal::starts(&error, gone)) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(parts)
}

fn index_of(part: &IndexPart, spread: &Spread) -> Option<String> {
    match spread {
        Spread::Nodes(_) => Some(part.info.shard_of.clone().unwrap_or(part.key.clone())),
        Spread::Copies(_) => spread.index_of(&part.key).map(String::from),
    }
}

/// The places on these nodes that should have a part of the index, and have none.
fn lacking(parts: &[IndexPart], nodes: &[&Node], spread: &Spread) -> Vec<String> {
    let mut places = Vec::new();
    for node in nodes {
        if let Some(copies) = spread.copies() {
            let is_lacking =
                |tag: &&String| node.owns(tag) && !parts.iter().any(|part| part.key.starts_with(*tag));
            places.extend(copies.tags().iter().filter(is_lacking).map(|tag| spread.place(&node.name, tag)));
        } else if parts.iter().any(|part| part.info.shard_of.is_some())
            && parts.iter().all(|part| part.node != node.name)
        {
            places.push(node.name.clone());
        }
    }
    places
}

impl Survey {
    /// Of the indexes with exactly the given prefix, or of all. Fails if no primary answers.
    pub fn take(primaries: &mut Primaries, common: &Common) -> Result<Self> {
        loop {
            let survey = Self::take_once(primaries, common);
            if !primaries.catch_up() {
                return survey;
            }
        }
    }

    fn take_once(primaries: &mut Primaries, common: &Common) -> Result<Self> {
        let spread = Spread::new(primaries, common.copies.as_ref());
        let answers = primaries.each(parts_on);
        let mut by_key = BTreeMap::<_, Vec<_>>::new();
        let mut answered = Vec::new();
        let mut failures = Vec::new();
        for (node, answer) in primaries.nodes.iter().zip(answers) {
            match answer {
                Ok(parts) => {
                    answered.push(node);
                    for part in parts {
                        if let Some(key) = index_of(&part, &spread) {
                            by_key.entry(key).or_default().push(part);
                        }
                    }
                }
                Err(error) => failures.push((node.name.clone(), format!("{error:#}"))),
            }
        }
        by_key.retain(|key, _| common.prefix.as_ref().is_none_or(|prefix| names::has_prefix(key, prefix)));
        let index = |(key, parts): (String, Vec<IndexPart>)| Index {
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
            prefix: common.prefix.clone().unwrap_or_default(),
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
