//! Every kind of step, with its reply and the commands that it may belong to.

use super::candidates::{CandidatesRequest, Reach, Twin};
use super::command::{Command, Commands};
use super::decree::{DecreeRequest, Issued};
use super::encoding::{decode, encode_onto};
use super::facts::{Fact, Position};
use super::mail::{Gap, Number};
use super::status::{PartId, Stage};
use super::writes::WritesRequest;
use crate::feed::commands::{ConnectionsRequest, StatsRequest};
use crate::feed::reading::FeedKind;
use crate::feed::storage::Direction;
use reco_base::error::{Error, Result, fail};
use reco_base::record::require;
use serde::{Deserialize, Serialize};

/// The first byte of every step. It rises when a release changes a step or a reply.
const VERSION: u8 = 1;

/// The most names, writes or facts in one step, so that it is a short one.
pub const MOST_IN_A_STEP: usize = 2000;

/// The argument of a step. Its reply is an encoded `Result`, of the value that the request names or of `Unserved`.
#[derive(Serialize, Deserialize)]
pub struct Envelope<'a> {
    /// The part that the key must hold, or `None` for whatever it holds.
    pub part: Option<PartId>,
    /// The public commands that the step belongs to. The user must be allowed to run one of them.
    pub commands: Commands,
    #[serde(borrow)]
    pub request: Request<'a>,
}

impl<'a> Envelope<'a> {
    /// The bytes of the envelope that has these fields.
    pub fn encode(part: Option<PartId>, commands: Commands, request: &Request) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(128);
        bytes.push(VERSION);
        encode_onto(&mut bytes, &(part, commands, request));
        bytes
    }

    pub fn decode(bytes: &'a [u8]) -> Result<Self> {
        let [VERSION, rest @ ..] = bytes else {
            fail!(
                "this is no step that this release of Reco knows; send feed commands to a gateway of that release"
            );
        };
        let envelope: Self = decode(rest)?;
        require(envelope.request.longest_list() <= MOST_IN_A_STEP, "the size of a step")?;
        Ok(envelope)
    }
}

/// Why a part has done nothing of a step that was well formed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Unserved {
    /// The key does not hold the part.
    Missing,
    /// The key holds a whole network.
    OneKey,
    /// The part must first be given decrees that it lacks.
    Behind,
    /// The step carries writes of other users, which this user may not make.
    OthersWork,
}

/// What a step asks of a part. Each variant's comment gives the reply.
#[derive(Serialize, Deserialize)]
pub enum Request<'a> {
    /// A `Status`.
    Status,
    /// An `Info`.
    Info,
    /// `Rules`.
    Rules,
    /// `Candidates`.
    Candidates(#[serde(borrow)] CandidatesRequest<'a>),
    /// For each activity found, the index of its `Twin` and its time.
    Twins(Reach<'a>, Vec<Twin<'a>>),
    /// `OwnerLinks`.
    Owners(OwnersRequest<'a>),
    /// The names of all that these entities own directly, or `None` if those are more than `most`.
    Owned { owners: Vec<&'a [u8]>, most: usize },
    /// The data of each of these entities.
    Data(Vec<&'a [u8]>),
    /// Names with affinities.
    Connections(ConnectionsRequest<'a>, Direction),
    /// `Stats`, and the triple and time of each further activity that counts if the visitor's own log holds it.
    Stats(StatsRequest<'a>),
    /// The indexes of the names that the key lacks. This step goes to a key that `NOTIN` names, and not to a part.
    Unblocked(Vec<&'a [u8]>),
    /// A `Ledger`.
    Ledger,
    /// `Facts`, from this position on.
    Facts(Position),
    /// The next few `Issued` decrees after this generation.
    Decrees { after: u64 },

    /// `Originated`.
    Writes(WritesRequest<'a>),
    /// The `Parcel`s for the parts `to`, once the letters that have been `delivered` are dropped.
    Collect { delivered: Vec<(usize, Number)>, to: Vec<usize> },
    /// For each of these encoded deliveries, a `Result` of nothing or `Unserved`; and whether the server is full.
    Deliver(Vec<&'a serde_bytes::Bytes>),
    /// The `Issued` decree, and how many activities it removed. The first part must have reached `generation`.
    Decree { generation: u64, request: DecreeRequest<'a> },
    /// The generation that the part has reached, and how many activities the last of these decrees removed.
    CatchUp(Vec<Issued>),
    /// Nothing. The part drops its old decrees up to this generation.
    Retire { generation: u64 },
    /// The `Status` of what the key then holds. The first part is given the `network` 0, and chooses the real one.
    Create(PartId, Stage),
    /// A `Status`.
    Advance(Stage),
    /// Nothing. The key is deleted.
    Remove,
    /// Nothing. The last step of a copy has `newest`, the latest time of any activity that was copied.
    Import { facts: Vec<Fact<'a>>, newest: Option<i64> },
    /// Nothing. The part forgets this gap in the letters from `origin`, unless it has grown.
    Mended { origin: usize, gap: Gap },
}

/// A request for the owners of some of a part's entities.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct OwnersRequest<'a> {
    #[serde(borrow)]
    pub entities: Vec<&'a [u8]>,
    /// The verbs of the posts that are about to enter the entities' logs.
    pub verbs: Vec<&'a str>,
    /// True if any of those posts has no time yet.
    pub needs_times: bool,
}

/// The reply to an `OwnersRequest`.
#[derive(Serialize, Deserialize)]
pub struct OwnerLinks<'a> {
    pub generation: u64,
    /// For each entity, its owner, and the earliest time at which its log would keep a post.
    #[serde(borrow)]
    pub links: Vec<(Option<&'a [u8]>, i64)>,
    /// The index of each verb that the part cannot take a post of, with the reason.
    pub refused_verbs: Vec<(usize, Error)>,
}

impl Request<'_> {
    /// The length of the longest list in the request whose entries each cause work or add to the reply.
    fn longest_list(&self) -> usize {
        match self {
            Self::Candidates(request) => request.involving.as_ref().map_or(0, Vec::len),
            Self::Twins(_, twins) => twins.len(),
            Self::Owners(request) => request.entities.len().max(request.verbs.len()),
            Self::Owned { owners: names, .. } | Self::Data(names) | Self::Unblocked(names) => names.len(),
            Self::Writes(request) => request.writes.len(),
            Self::Deliver(deliveries) => deliveries.len(),
            Self::CatchUp(decrees) => decrees.len(),
            Self::Import { facts, .. } => facts.len(),
            _ => 0,
        }
    }

    /// The commands that this step may belong to.
    pub fn suits(&self) -> Commands {
        use Command::*;
        match self {
            Self::Status | Self::Ledger => Commands::ALL,
            Self::Info => Info.into(),
            Self::Rules => Commands::FEED_READS.and(Commands::of(&[Info, Config])),
            Self::Candidates(request) => match (request.kind, request.with_data) {
                (FeedKind::Newsfeed, true) => Get.into(),
                (FeedKind::Log { .. }, true) => Log.into(),
                (_, false) => Commands::FEED_READS,
            },
            Self::Twins(..) => Commands::FEED_READS.and(Commands::of(&[Stats, Post, Retract])),
            Self::Owners(_) | Self::Owned { .. } => Commands::FEED_READS.and(Commands::FEED_WRITES),
            Self::Data(_) => Commands::of(&[Get, Log]),
            Self::Connections(_, Direction::Following) => Following.into(),
            Self::Connections(_, Direction::Followers) => Followers.into(),
            Self::Stats(_) => Stats.into(),
            Self::Unblocked(_) => Commands::FEED_READS,
            Self::Facts(_) => Log.into(),
            Self::Create(..) | Self::Advance(Stage::Creating | Stage::Filling | Stage::Ready) => {
                Commands::CREATING
            }
            Self::Advance(Stage::Deleting) | Self::Remove => Del.into(),
            Self::Decrees { .. }
            | Self::Writes(_)
            | Self::Collect { .. }
            | Self::Deliver(_)
            | Self::Decree { .. }
            | Self::CatchUp(_)
            | Self::Retire { .. }
            | Self::Import { .. }
            | Self::Mended { .. } => Commands::FEED_WRITES,
        }
    }

    /// The commands whose rights this step may ask about, besides those that it is said to belong to. Deliveries
    /// mostly have letters of the caller's own commands, so `OthersWork` is the answer for any other.
    pub fn may_need(&self) -> Commands {
        match self {
            Self::Decree { .. } | Self::CatchUp(_) => {
                Commands::of(&[Command::Config, Command::Verb, Command::Forget])
            }
            _ => self.needs(),
        }
    }

    /// The commands that the user must all be allowed to run, since the step does the work of each.
    pub fn needs(&self) -> Commands {
        match self {
            Self::Facts(_) => Commands::of(&[Command::Following, Command::Followers, Command::Stats]),
            Self::Retire { .. } | Self::Import { .. } | Self::Mended { .. } => Commands::FEED_WRITES,
            _ => Commands::default(),
        }
    }
}
