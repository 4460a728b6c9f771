//! One dataset, and the figures that follow from those of its parts.

use super::part::{DatasetKind, Part};
use super::spread::Spread;
use crate::messages::distinct;
use jiff::Timestamp;
use reco_protocol::reports::IndexInfo;
use std::collections::BTreeSet;

/// A loaded index, a live index, a catalogue, a board, a network or a shop, with all its shards or copies, as the
/// servers described it at one moment.
#[derive(Clone, Debug)]
pub struct Dataset {
    /// The key by which users know it: with any prefix, but without the tag of a shard or a copy.
    pub key: String,
    /// The keys that hold it. There is at least one.
    pub parts: Vec<Part>,
    /// The parts that should exist and do not, as messages name them. A loaded index lists their places, and the other
    /// kinds their keys.
    pub(super) lacking: Vec<String>,
    /// Whether every primary has answered, so that the dataset can have no other parts than `parts`.
    pub(super) has_heard_all: bool,
    pub(crate) spread: Spread,
}

/// The whole seconds between two times in Unix milliseconds. It is 0 if `later` is the earlier one, as it can be when
/// the client's clock differs from the server's.
fn seconds_between(earlier: i64, later: i64) -> u64 {
    (later.saturating_sub(earlier) / 1000).max(0).unsigned_abs()
}

impl Dataset {
    pub fn kind(&self) -> DatasetKind {
        self.parts[0].info.kind()
    }

    /// The number of rows in all its shards together, or in its largest copy. It is 0 for a kind without rows.
    pub fn rows(&self) -> u64 {
        self.spread.total(self.parts.iter().map(|part| part.info.rows()))
    }

    /// The most ids that any of its parts blocks.
    pub fn blocked(&self) -> u64 {
        self.parts.iter().map(|part| part.info.blocked()).max().unwrap_or(0)
    }

    /// The memory of all its parts together, without any row keys.
    pub fn bytes(&self) -> u64 {
        self.parts.iter().map(|part| part.info.bytes()).sum()
    }

    /// When the first of its parts expires, in Unix milliseconds, or `None` if none does.
    pub fn expires_at(&self) -> Option<i64> {
        self.parts.iter().filter_map(|part| part.info.expires_at()).min()
    }

    /// The seconds from now until [`expires_at`](Self::expires_at), by this host's clock.
    pub fn ttl(&self) -> Option<u64> {
        Some(seconds_between(Timestamp::now().as_millisecond(), self.expires_at()?))
    }

    /// When a loaded index or a catalogue was last loaded or rolled back, in Unix milliseconds. If its parts differ,
    /// this is the earliest of their times. It is `None` for the other kinds.
    pub fn published_at(&self) -> Option<i64> {
        self.parts.iter().filter_map(|part| part.info.published_at()).min()
    }

    /// The seconds from [`published_at`](Self::published_at) until now, by this host's clock.
    pub fn age(&self) -> Option<u64> {
        Some(seconds_between(self.published_at()?, Timestamp::now().as_millisecond()))
    }

    /// The distinct labels of the current versions of its parts, sorted. Each part chooses its own labels, so several
    /// labels may stand for one content, and one label for several. The list is empty unless this is a loaded index.
    pub fn current_versions(&self) -> Vec<&str> {
        let labels: BTreeSet<_> = self.loaded_infos().filter_map(|info| info.version.as_deref()).collect();
        labels.into_iter().collect()
    }

    /// The labels of the versions that any of its parts keeps, with the newest load first.
    pub fn kept_versions(&self) -> Vec<String> {
        distinct(self.loaded_infos().flat_map(|info| info.versions.clone()))
    }

    /// Whether this is an index whose rows are those of users, and not of items.
    pub fn is_for_users(&self) -> bool {
        self.loaded_infos().filter_map(IndexInfo::current_choices).any(|choices| choices.is_for_users)
    }

    /// Each part of a loaded index, with its description. A dataset of another kind gives none.
    pub(crate) fn loaded_parts(&self) -> impl Iterator<Item = (&Part, &IndexInfo)> {
        self.parts.iter().filter_map(|part| Some((part, part.info.loaded()?)))
    }

    /// The description of each part of a loaded index. A dataset of another kind gives none.
    pub fn loaded_infos(&self) -> impl Iterator<Item = &IndexInfo> {
        self.loaded_parts().map(|(_, info)| info)
    }

    /// Whether the dataset is in shards or copies, so that a primary which does not answer may have a part of it.
    pub(crate) fn is_spread(&self) -> bool {
        self.spread.copies().is_some() || self.loaded_infos().any(|info| info.shard_of.is_some())
    }

    /// Whether a primary that did not answer may have a part of it, so that its size and its state are not known.
    pub fn may_have_unheard_parts(&self) -> bool {
        !self.has_heard_all && self.is_spread()
    }

    /// The parts that together have each row once: all the shards, or one of the copies.
    pub(crate) fn parts_to_read(&self) -> &[Part] {
        if self.spread.copies().is_some() { &self.parts[..1] } else { &self.parts }
    }

    /// Makes each copy of a live index or a board a dataset of its own, under its tagged key, since each learns from
    /// other shoppers. They are sorted by key. Any other dataset is given as it is.
    pub fn differing_copies(&self) -> Vec<Self> {
        if self.spread.copies().is_none()
            || !matches!(self.kind(), DatasetKind::LiveIndex | DatasetKind::Board)
        {
            return vec![self.clone()];
        }
        let alone = |part: &Part| Self {
            key: part.key.clone(),
            parts: vec![part.clone()],
            lacking: Vec::new(),
            has_heard_all: true,
            spread: Spread::Nodes(1),
        };
        let mut copies: Vec<_> = self.parts.iter().map(alone).collect();
        copies.sort_by(|one, other| one.key.cmp(&other.key));
        copies
    }

    /// Names the place of one of its parts in a message.
    pub(crate) fn place_of(&self, part: &Part) -> String {
        self.spread.place(&part.node, &part.key)
    }
}
