//! What a check can find, and the sentence for each problem.

use crate::datasets::Fault;
use crate::messages::units::duration;
use reco_core::feed::split;
use reco_protocol::reports::Audit;
use serde::Serialize;
use std::fmt;

/// How serious a finding is. Each level has the number that a monitoring plugin exits with for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Ok = 0,
    Warning = 1,
    Critical = 2,
    /// The arguments are bad, so nothing was checked.
    Unknown = 3,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Warning => "warning",
            Self::Critical => "critical",
            Self::Unknown => "unknown",
        }
    }
}

/// One thing that a check has found wrong.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub level: Level,
    /// The key of the dataset that has the problem, or `None` for a problem of the servers or of the check itself.
    pub key: Option<String>,
    pub problem: Problem,
}

impl Finding {
    /// Makes a finding that is not about any one dataset.
    pub(super) fn general(level: Level, problem: Problem) -> Self {
        Self { level, key: None, problem }
    }
}

/// What is wrong, in a [`Finding`]. It is displayed as a sentence for the user, which does not name the dataset. A
/// variant's text is the error that the client met, or that a server reported.
#[derive(Clone, Debug, PartialEq)]
pub enum Problem {
    /// The check could not be made at all: no server could be used, the arguments are bad, or it was cancelled.
    NotChecked(String),
    /// Some of a cluster's primaries did not answer. The text is the error that asking them gave.
    SilentPrimaries(String),
    /// Some of the primaries did not list their jobs, so failed loads there go unnoticed.
    JobsUnknown(String),
    /// A `RECO.LOADALL` found no files to load, and no load has succeeded since.
    FailedSearch(String),
    NoIndexes,
    /// A key that the user has named does not exist.
    Absent,
    /// A key that the user has named is not one of Reco's, or could not be looked at.
    Unreadable(String),
    /// A job has left the index unfinished. A repair finishes it, unless the index `is_outdated`.
    Interrupted {
        is_outdated: bool,
    },
    /// The dataset's shards or copies do not make one whole.
    Inconsistent(Fault),
    /// Too few of the index's row keys are present and right.
    WrongRowKeys(Audit),
    /// The index was last loaded or rolled back too long ago.
    Old {
        age_seconds: u64,
    },
    /// The dataset expires too soon.
    Expiring {
        ttl_seconds: u64,
    },
    /// The index's last load failed.
    FailedLoad(String),
    /// The index's row keys, the shop's pages or the network's parts could not be verified.
    Unverified(String),
    /// A new shopper gets nothing on this page of the shop, or in this arm of it.
    EmptyPage {
        page: String,
        arm: Option<String>,
    },
    /// The server refuses to give this page of the shop.
    FailedPage {
        page: String,
        error: String,
    },
    /// A recipe reads a key that does not exist.
    MissingSource(String),
    /// The shop's catalogue does not exist.
    MissingCatalog(String),
    /// Most of a sample of a source's ids are not in the shop's catalogue.
    UnknownIds {
        source: String,
        percent: usize,
        example: String,
    },
    /// The copies of the shop do not all have the same definition.
    DefinitionsDiffer,
    /// A split network lacks a part, or its parts disagree.
    SplitNetwork(split::Fault),
}

impl Problem {
    /// Whether the problem only says that the user may not verify something, which tells nothing of its health.
    pub fn is_for_lack_of_permission(&self) -> bool {
        matches!(self, Self::Unverified(error) | Self::JobsUnknown(error) if error.contains("NOPERM"))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotChecked(error)
            | Self::SilentPrimaries(error)
            | Self::JobsUnknown(error)
            | Self::FailedSearch(error)
            | Self::Unreadable(error) => f.write_str(error),
            Self::NoIndexes => f.write_str("there are no indexes"),
            Self::Absent => f.write_str("is expected, but absent"),
            Self::Interrupted { is_outdated } => {
                let remedy = if *is_outdated { "load it again" } else { "run `reco repair`" };
                write!(f, "a job on it was interrupted; {remedy}")
            }
            Self::Inconsistent(fault) => write!(f, "{fault}"),
            Self::WrongRowKeys(Audit { rows, ok, missing, different, no_ttl, .. }) => {
                let faults = format!("{missing} missing, {different} different, {no_ttl} with a wrong TTL");
                write!(f, "{ok} of {rows} row keys are right ({faults}); run `reco repair`")
            }
            Self::Old { age_seconds } => write!(f, "last loaded {} ago", duration(*age_seconds)),
            Self::Expiring { ttl_seconds } => write!(f, "expires in {}", duration(*ttl_seconds)),
            Self::FailedLoad(error) => write!(f, "its last load failed: {error}"),
            Self::Unverified(error) => write!(f, "cannot verify it: {error}"),
            Self::EmptyPage { page, arm: None } => write!(f, "the page {page} is empty for a new shopper"),
            Self::EmptyPage { page, arm: Some(arm) } => {
                write!(f, "the page {page} is empty for a new shopper in the arm {arm}")
            }
            Self::FailedPage { page, error } => write!(f, "the page {page} fails: {error}"),
            Self::MissingSource(key) => write!(f, "the source {key} does not exist"),
            Self::MissingCatalog(key) => {
                write!(f, "the catalogue {key} does not exist, so no event teaches or counts")
            }
            Self::UnknownIds { source, percent, example } => {
                write!(f, "{percent}% of the ids in {source} are not in the catalogue, such as {example:?}")
            }
            Self::SplitNetwork(fault) => write!(f, "{fault}"),
            Self::DefinitionsDiffer => {
                f.write_str("its copies have different definitions; run `reco shop set`")
            }
        }
    }
}
