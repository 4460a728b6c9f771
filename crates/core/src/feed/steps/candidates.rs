//! How a gateway asks the parts for the activities of a page, and about particular activities.

use crate::feed::reading::{FeedKind, Filter};
use crate::feed::writing::Triple;
use serde::{Deserialize, Serialize};

/// An activity's place in the stream of one part. The greater comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    /// The priority before the boosts of built-in flags or, in a single log, the time.
    pub priority: i64,
    /// When the activity arrived in the part.
    pub stamp: u64,
}

/// A request for the best activities in those of a part's logs that one read covers.
#[derive(Clone, Serialize, Deserialize)]
pub struct CandidatesRequest<'a> {
    pub viewer: &'a [u8],
    pub kind: FeedKind<'a>,
    /// The read's filters. The part applies those on times, marks and verbs, and `after` is its own entry of the mark.
    pub filter: Filter<'a>,
    /// True if the limit on work applies, as it does to every read with a filter.
    pub is_limited: bool,
    /// If set, only activities whose subject or object is among these entities are wanted.
    pub involving: Option<Vec<&'a [u8]>>,
    /// If set, activities that arrived after this stamp are left out.
    pub last_post: Option<u64>,
    /// Where an earlier reply said that the stream goes on.
    pub from: Option<Place>,
    pub wanted: usize,
    pub with_data: bool,
}

/// The reply to a `CandidatesRequest`.
#[derive(Serialize, Deserialize)]
pub struct Candidates<'a> {
    /// The hash of the part's `Rules`. Priorities can be compared only under the same rules.
    pub rules_hash: u64,
    /// The stamp of the last activity that the read takes into account.
    pub last_post: u64,
    /// No activity from before the mark has a later time than this.
    pub marked_until: i64,
    /// It is given by the viewer's own part, in its first reply.
    #[serde(borrow)]
    pub viewer: Option<ViewerLinks<'a>>,
    /// The names of the candidates' verbs.
    pub verbs: Vec<&'a str>,
    pub found: Vec<Candidate<'a>>,
    /// The place of the best activity that was left out, or `None` if none was.
    pub rest: Option<Place>,
}

/// What a read must know from the viewer's own part.
#[derive(Serialize, Deserialize)]
pub struct ViewerLinks<'a> {
    #[serde(borrow)]
    pub following: Vec<&'a serde_bytes::Bytes>,
    pub may_own_something: bool,
    /// The server's limit on work.
    pub most_steps: usize,
}

/// One activity, in a form that needs nothing else of its part but the list of verbs.
#[derive(Serialize, Deserialize)]
pub struct Candidate<'a> {
    pub place: Place,
    pub time: i64,
    #[serde(with = "serde_bytes")]
    pub subject: &'a [u8],
    /// The verb's index in the reply's `verbs`.
    pub verb: usize,
    #[serde(with = "serde_bytes")]
    pub object: &'a [u8],
    pub is_private: bool,
    /// True if a log's visitor may see the activity only if the visitor's own log, in another part, holds it.
    pub needs_visitor: bool,
    #[serde(with = "serde_bytes")]
    pub data: Option<&'a [u8]>,
}

/// Which of a part's activities count in a search for twins.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Reach<'a> {
    Anywhere,
    InLogOf(&'a [u8]),
    /// Those that reach this viewer's newsfeed, and arrived no later than the mark.
    Seen {
        viewer: &'a [u8],
        mark: u64,
    },
}

/// The activities that one search looks for: those of a triple, from one time to another.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Twin<'a> {
    #[serde(borrow)]
    pub triple: Triple<'a>,
    pub from: i64,
    pub until: i64,
}

impl<'a> Twin<'a> {
    /// The triple's activity of this time or, without a time, all its activities.
    pub fn at(triple: Triple<'a>, time: Option<i64>) -> Self {
        Self { triple, from: time.unwrap_or(0), until: time.unwrap_or(i64::MAX) }
    }
}
