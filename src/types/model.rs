//! What a model must tell the module in order to be stored under a key.

use reco_base::record::Stored;
use reco_server::{Context, Text, TypeHandle};
use std::ffi::CStr;
use std::marker::PhantomData;
use std::sync::Weak;
use std::time::{Duration, Instant};

/// The Redis data type whose keys each hold one value of the model `M`.
pub struct TypeOf<M>(PhantomData<M>);

/// A data structure from the core that the module offers as a Redis data type.
pub trait Model: Stored + Hooks {
    /// The data type's name, which `TYPE` shows. Redis requires exactly nine characters.
    const NAME: &CStr;
    /// What an error calls a value of this model, such as "a board".
    const DESCRIPTION: &str;

    /// The static in which the server's handle for this data type is kept.
    fn handle() -> &'static TypeHandle<TypeOf<Self>>;

    /// Frees a value that the server is done with. This can run on another thread, without the server's lock.
    fn free(self: Box<Self>) {}
}

/// The moments in a value's life at which its model can step in. Each runs with the server's lock held, and
/// does nothing by default.
pub trait Hooks {
    /// Called when the value is stored, loaded, copied or renamed under this key.
    fn found_under(&self, _key: &[u8]) {}

    /// Called when the value leaves this key, because it is deleted, replaced, moved or renamed.
    fn left(&self, _key: &[u8]) {}

    /// Called when the value has taken records from an RDB, the AOF or the primary.
    fn took_records(&mut self) {}

    /// For a model whose keys the module lists: a handle that stays alive exactly as long as this value. The
    /// module follows such a value through renames.
    fn listed_identity(&self) -> Option<Weak<()>> {
        None
    }

    /// Called after a command has changed the value, and after that change has been replicated. The model may
    /// spend about `time_allowed` on its upkeep here.
    fn after_write(&mut self, _context: &Context, _key: &Text, _time_allowed: Duration) {}

    /// How long it may be until `upkeep` is called. `None` if the value needs no upkeep until it is next used.
    fn wait_before_upkeep(&self) -> Option<Duration> {
        None
    }

    /// Whether the upkeep at this time, in Unix milliseconds, would like to make a change that must be replicated.
    fn has_write_due(&self, _now: i64) -> bool {
        false
    }

    /// Does the work that the value needs between commands, and at least one step of it however late it is.
    fn upkeep(&mut self, _turn: &UpkeepTurn) -> Tended {
        Tended::Unseen
    }
}

/// The circumstances in which one value gets its upkeep.
pub struct UpkeepTurn<'a> {
    pub context: &'a Context,
    pub key: &'a Text,
    /// The time, in Unix milliseconds.
    pub now: i64,
    /// When the upkeep should stop, so that the server can serve clients again.
    pub deadline: Instant,
    /// True if the value has a write due, and this server may make and replicate it.
    pub may_write: bool,
}

/// What clients can notice of a turn of upkeep.
pub enum Tended {
    /// Every read gives the same reply as before.
    Unseen,
    /// The stored value is the same, but reads may reply differently, so client-side caches must be told.
    RepliesChanged,
    /// The stored value has changed, which also fails a `WATCH`.
    ValueChanged,
}

/// A model whose key a write creates, if the key is missing.
pub trait CreatedByWrites: Model {
    const CREATION: Creation;

    /// The empty value to which such a write is applied. `is_replayed` is true if the write comes from the
    /// primary or the AOF.
    fn blank(is_replayed: bool) -> Self;
}

/// How replicas and the AOF learn that a write has created its key.
pub enum Creation {
    /// They are sent the blank value as records, ahead of the write, so that their own default settings do not
    /// matter. Any write that succeeds creates the key.
    AsRecords,
    /// They create the key by replaying the write. A write that changes nothing is not replicated, so it must not
    /// create the key either.
    ByReplay,
}
