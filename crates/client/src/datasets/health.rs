//! The state of a dataset, and the ways in which its parts can fail to make one whole.

use super::dataset::Dataset;
use super::part::DatasetKind;
use super::spread::PartKind;
use crate::messages::grouped;
use reco_core::index::State as PartState;
use reco_protocol::reports::{IndexInfo, KeptVersion};
use std::collections::BTreeSet;
use std::fmt;

/// The condition of a dataset in one word, as `reco status` shows it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    Ready,
    /// The dataset is a live index, and nothing is wrong with it.
    Live,
    /// A job is changing the index.
    Publishing,
    /// A job has left the index unfinished.
    Interrupted,
    /// A shard, a copy or some of the rows are missing.
    Incomplete,
    /// A primary's slots have changed since the index was loaded.
    Outdated,
    /// The shards or the copies are of files with different content, or block different ids.
    Mixed,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ready => PartState::Ready.name(),
            Self::Live => "live",
            Self::Publishing => PartState::Publishing.name(),
            Self::Interrupted => PartState::Interrupted.name(),
            Self::Incomplete => "incomplete",
            Self::Outdated => "outdated",
            Self::Mixed => "mixed",
        }
    }
}

/// A way in which the parts of a dataset fail to make one whole. It is displayed as a sentence for the user.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// A loaded index has no shard or copy at these places.
    MissingParts { kind: PartKind, places: Vec<String> },
    /// The copies with these keys are missing, of a dataset that no load can restore.
    MissingCopies { keys: Vec<String> },
    /// The shards together have fewer rows than their file had.
    MissingRows(Miscount),
    /// The slots of these nodes have changed since the load.
    Outdated { nodes: Vec<String> },
    /// The current versions of the parts have different content.
    Mixed { kind: PartKind, versions: Disagreement },
    /// The parts at these places block fewer ids than another part.
    FewerBlocked { places: Vec<String> },
}

/// A number of rows in an index's shards that is not the number in their file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Miscount {
    pub in_shards: u64,
    pub in_file: u64,
}

/// The versions that the parts of an index have, where all should have the same content. Each entry is the label of
/// a version, with the places that have that version.
#[derive(Clone, Debug, PartialEq)]
pub struct Disagreement(pub Vec<(String, Vec<String>)>);

impl Fault {
    /// The state that this fault puts its dataset in.
    pub fn state(&self) -> State {
        match self {
            Self::MissingParts { .. } | Self::MissingCopies { .. } | Self::MissingRows(_) => {
                State::Incomplete
            }
            Self::Outdated { .. } => State::Outdated,
            Self::Mixed { .. } | Self::FewerBlocked { .. } => State::Mixed,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::MissingParts { kind, places } => {
                write!(f, "no {} on {}; load it again", kind.singular(), places.join(", "))
            }
            Self::MissingCopies { keys } => write!(f, "no copy {}", keys.join(", ")),
            Self::FewerBlocked { places } => {
                write!(
                    f,
                    "it blocks fewer ids on {}; repeat `reco block` or `reco unblock`, or load it again",
                    places.join(", ")
                )
            }
            Self::MissingRows(miscount) => write!(f, "{miscount}; load it again"),
            Self::Outdated { nodes } => {
                write!(f, "the slots of {} have changed since its load; load it again", nodes.join(", "))
            }
            Self::Mixed { kind, versions } => {
                write!(
                    f,
                    "its {} are of different files ({versions}); load it again or roll back",
                    kind.plural()
                )
            }
        }
    }
}

impl fmt::Display for Miscount {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "its shards hold {} rows, and its file had {}", self.in_shards, self.in_file)
    }
}

impl fmt::Display for Disagreement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let versions: Vec<_> =
            self.0.iter().map(|(label, places)| format!("{label} on {}", places.join(", "))).collect();
        f.write_str(&versions.join("; "))
    }
}

impl Dataset {
    /// The dataset's state. If several apply, this is the one that most needs attention.
    pub fn state(&self) -> State {
        if self.is_interrupted() {
            State::Interrupted
        } else if self.loaded_infos().any(|info| info.state == PartState::Publishing) {
            State::Publishing
        } else if let Some(fault) = self.faults().first() {
            fault.state()
        } else if self.kind() == DatasetKind::LiveIndex {
            State::Live
        } else {
            State::Ready
        }
    }

    /// Whether a job has left any of its parts unfinished.
    pub fn is_interrupted(&self) -> bool {
        self.loaded_infos().any(|info| info.state == PartState::Interrupted)
    }

    /// Whether the slots of a node that has one of its shards have changed since the load.
    pub fn is_outdated(&self) -> bool {
        self.loaded_infos().any(IndexInfo::is_outdated)
    }

    /// Lists the ways in which its parts fail to make one whole. The content of copies is compared only for a loaded
    /// index, since each copy of a live index may go on to learn from its own shoppers.
    pub fn faults(&self) -> Vec<Fault> {
        let mut faults = if self.kind().is_loaded() {
            self.faults_of_loaded_index()
        } else {
            Vec::from_iter(self.missing_parts())
        };
        let blocking_fewer = self.parts.iter().filter(|part| part.info.blocked() < self.blocked());
        let places: Vec<_> = blocking_fewer.map(|part| self.place_of(part)).collect();
        if !places.is_empty() {
            faults.push(Fault::FewerBlocked { places });
        }
        faults
    }

    /// Returns a fault if the dataset lacks a shard or a copy.
    pub(crate) fn missing_parts(&self) -> Option<Fault> {
        match self.lacking.clone() {
            lacking if lacking.is_empty() => None,
            places if self.kind().is_loaded() => {
                Some(Fault::MissingParts { kind: self.spread.part_kind(), places })
            }
            keys => Some(Fault::MissingCopies { keys }),
        }
    }

    fn faults_of_loaded_index(&self) -> Vec<Fault> {
        let mut faults = Vec::new();
        let outdated_parts = self.loaded_parts().filter(|(_, info)| info.is_outdated());
        let mut outdated_nodes: BTreeSet<_> = outdated_parts.map(|(part, _)| part.node.clone()).collect();
        if self.is_merely_resharded() {
            // No row is lost, so a primary without a shard has only gained its slots since the load.
            outdated_nodes.extend(self.lacking.iter().cloned());
        } else if let Some(missing) = self.missing_parts() {
            faults.push(missing);
        } else if let Some(miscount) = self.miscount()
            && miscount.in_shards < miscount.in_file
        {
            faults.push(Fault::MissingRows(miscount));
        }
        if !outdated_nodes.is_empty() {
            faults.push(Fault::Outdated { nodes: outdated_nodes.into_iter().collect() });
        }
        faults.extend(self.mixed_content());
        faults
    }

    /// Returns a [`Fault::Mixed`] if the current versions of its parts have different content.
    pub(super) fn mixed_content(&self) -> Option<Fault> {
        let versions = self.disagreement(IndexInfo::current)?;
        Some(Fault::Mixed { kind: self.spread.part_kind(), versions })
    }

    /// Lets `pick` choose a version in each part, and returns who has which if their content is not all the same. A
    /// part in which `pick` finds no version is left out.
    pub(super) fn disagreement(
        &self,
        pick: impl Fn(&IndexInfo) -> Option<KeptVersion<'_>>,
    ) -> Option<Disagreement> {
        let mut picked = Vec::new();
        for (part, info) in self.loaded_parts() {
            if let Some(KeptVersion { label, content }) = pick(info) {
                picked.push((self.place_of(part), (label, content)));
            }
        }
        let groups = grouped(picked);
        let contents: BTreeSet<_> = groups.iter().map(|(_, (_, content))| content).collect();
        if contents.len() < 2 {
            return None;
        }
        Some(Disagreement(groups.into_iter().map(|(places, (label, _))| (label.clone(), places)).collect()))
    }

    /// The rows in the whole file of a loaded index's current version. Every shard knows that number.
    fn rows_in_file(&self) -> u64 {
        self.loaded_infos().map(|info| info.rows + info.foreign).max().unwrap_or(0)
    }

    /// Whether slots have moved since the load, but the shards together still have as many rows as their file.
    pub(super) fn is_merely_resharded(&self) -> bool {
        let is_sharded = self.loaded_infos().all(|info| info.shard_of.is_some());
        is_sharded && self.is_outdated() && self.rows() == self.rows_in_file()
    }

    /// Returns both counts if the shards of a loaded index have fewer or more rows than their file. There is no
    /// telling, and the result is `None`, if a primary has not answered or the shards are of different files.
    pub(super) fn miscount(&self) -> Option<Miscount> {
        let counts = Miscount { in_shards: self.rows(), in_file: self.rows_in_file() };
        let can_tell = self.has_heard_all && self.mixed_content().is_none();
        if can_tell && counts.in_shards != counts.in_file { Some(counts) } else { None }
    }
}
