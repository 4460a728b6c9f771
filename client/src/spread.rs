//! How the parts of an index add up: as shards on the primaries, or as copies under their tags.

use crate::copies::Copies;
use crate::names::without_shard;
use crate::server::{Failure, Primaries, merge};

#[derive(Clone)]
pub enum Spread {
    /// Over this many primaries. A whole index is a part on one of them.
    Nodes(usize),
    Copies(Copies),
}

impl Spread {
    pub fn new(primaries: &Primaries, copies: Option<&Copies>) -> Self {
        copies.map_or(Self::Nodes(primaries.nodes.len()), |copies| Self::Copies(copies.clone()))
    }

    pub fn copies(&self) -> Option<&Copies> {
        match self {
            Self::Nodes(_) => None,
            Self::Copies(copies) => Some(copies),
        }
    }

    /// What a part is called in messages.
    pub fn part(&self) -> &'static str {
        if self.copies().is_some() { "copy" } else { "shard" }
    }

    pub fn parts(&self) -> &'static str {
        if self.copies().is_some() { "copies" } else { "shards" }
    }

    /// The index that the key is a part of. `None` if copies are looked for, and it is none.
    pub fn index_of<'k>(&self, key: &'k str) -> Option<&'k str> {
        match self {
            Self::Nodes(_) => Some(without_shard(key)),
            Self::Copies(copies) => Some(copies.split(key)?.1),
        }
    }

    /// Where the part with this key is, for messages.
    pub fn place(&self, node: &str, key: &str) -> String {
        match self.copies().and_then(|copies| copies.split(key)) {
            Some((tag, _)) => format!("{node} {tag}"),
            None => node.into(),
        }
    }

    /// Each text once, after the places that it came from, unless those are all.
    pub fn merge(&self, failures: impl IntoIterator<Item = Failure>) -> Vec<String> {
        match self {
            Self::Nodes(count) => merge(failures, *count),
            Self::Copies(copies) => merge(failures, copies.tags().len()),
        }
    }

    /// The whole index's count of rows or entries, from those of its parts.
    pub fn total(&self, counts: impl Iterator<Item = u64>) -> u64 {
        if self.copies().is_some() { counts.max().unwrap_or(0) } else { counts.sum() }
    }
}
