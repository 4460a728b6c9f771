//! How the parts of a dataset add up: as shards on the primaries, or as copies under their tags.

use super::copies::Copies;
use super::names::without_shard;
use super::scope::Scope;
use crate::messages::{Failure, merge};
use crate::servers::Primaries;

/// The places over which an operation expects each dataset to be spread.
#[derive(Clone, Debug)]
pub enum Spread {
    /// A dataset has a shard on each of this many primaries, or is whole on one of them.
    Nodes(usize),
    /// A dataset has a whole copy under each of these tags.
    Copies(Copies),
}

/// What the parts of a dataset are, if it has several.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PartKind {
    Shard,
    Copy,
}

impl PartKind {
    pub fn singular(self) -> &'static str {
        match self {
            Self::Shard => "shard",
            Self::Copy => "copy",
        }
    }

    pub fn plural(self) -> &'static str {
        match self {
            Self::Shard => "shards",
            Self::Copy => "copies",
        }
    }
}

impl Spread {
    pub fn new(primaries: &Primaries, scope: &Scope) -> Self {
        match &scope.copies {
            Some(copies) => Self::Copies(copies.clone()),
            None => Self::Nodes(primaries.nodes.len()),
        }
    }

    pub fn copies(&self) -> Option<&Copies> {
        match self {
            Self::Nodes(_) => None,
            Self::Copies(copies) => Some(copies),
        }
    }

    pub fn part_kind(&self) -> PartKind {
        match self {
            Self::Nodes(_) => PartKind::Shard,
            Self::Copies(_) => PartKind::Copy,
        }
    }

    /// Returns the key of the index that the key of a part belongs to. Returns `None` if the operation is about
    /// copies, and the key is not that of a copy.
    pub fn index_of<'k>(&self, key: &'k str) -> Option<&'k str> {
        match self {
            Self::Nodes(_) => Some(without_shard(key)),
            Self::Copies(copies) => Some(copies.split(key)?.1),
        }
    }

    /// Names the place of a part in a message: its node and, for a copy, the tag of its key.
    pub fn place(&self, node: &str, key: &str) -> String {
        match self.copies().and_then(|copies| copies.split(key)) {
            Some((tag, _)) => format!("{node} {tag}"),
            None => node.into(),
        }
    }

    /// Makes one line for each distinct error of a dataset's parts. A line names the places that failed so, unless
    /// all of them did.
    pub fn merge(&self, failures: impl IntoIterator<Item = Failure>) -> Vec<String> {
        match self {
            Self::Nodes(count) => merge(failures, *count),
            Self::Copies(copies) => merge(failures, copies.tags().len()),
        }
    }

    /// Works out a dataset's count of rows or entries from the counts of its parts: the sum of its shards, or the
    /// count of its largest copy.
    pub fn total(&self, counts: impl Iterator<Item = u64>) -> u64 {
        match self {
            Self::Nodes(_) => counts.sum(),
            Self::Copies(_) => counts.max().unwrap_or(0),
        }
    }
}
