//! Which part of which network a key holds, and how far it has got.

use super::mail::{Inbox, Number};
use crate::feed::storage::Share;
use serde::{Deserialize, Serialize};

/// One part of one network. A step names the part that it is meant for, so that it can do nothing to a network that has
/// been deleted and made again.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PartId {
    /// When the network was created, in Unix microseconds.
    pub network: u64,
    pub share: Share,
}

/// Where a network is in its life. The first part's stage is the network's, and any other part is only `Creating` and
/// then `Ready`. A stage never goes back to an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
pub enum Stage {
    /// The other parts may still be missing. Any write creates them.
    Creating,
    /// `reco feed split` is copying another network into the parts.
    Filling,
    Ready,
    /// The parts are being removed, and the first goes last.
    Deleting,
}

/// What a part says of itself to anyone who may use it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Status {
    pub id: PartId,
    pub stage: Stage,
    /// How many decrees the part has applied.
    pub generation: u64,
    /// True if any outbox holds a letter.
    pub has_mail: bool,
    /// True if the part keeps a decree that is old enough to be dropped.
    pub has_old_decrees: bool,
    /// True if the part holds no entity.
    pub is_empty: bool,
}

/// What a part has sent and received, by which a check finds parts that disagree.
#[derive(Clone, Serialize, Deserialize)]
pub struct Ledger {
    pub generation: u64,
    /// How many milliseconds ago the last decree was issued, if the part still keeps it.
    pub decree_age: Option<i64>,
    /// A hash of the settings and the verbs' rules.
    pub rules_hash: u64,
    /// One for each part, by its index.
    pub outboxes: Vec<OutboxState>,
    /// One for each part, by its index.
    pub inboxes: Vec<Inbox>,
}

/// How far the letters to one other part have got.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct OutboxState {
    /// The last letter that is known to have arrived.
    pub acknowledged: Number,
    /// The last letter that was written.
    pub last: Number,
    /// How many milliseconds the oldest letter has waited.
    pub waited: i64,
}
