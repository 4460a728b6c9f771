//! The traits that a model implements in order to be stored under a key, and the types that their methods use.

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
    /// The phrase by which an error calls a value of this model, such as "a board".
    const DESCRIPTION: &str;

    /// Returns the static in which the server's handle for this data type is kept.
    fn handle() -> &'static TypeHandle<TypeOf<Self>>;

    /// Whether `WATCH` and client-side caches are told when a replica applies this record.
    fn is_announced(_record: &[u8]) -> bool {
        true
    }

    /// Frees a value that the server is done with. This can run on another thread, without the server's lock.
    fn free(self: Box<Self>) {}
}

/// A kind of value whose keys `RECO.INDEXES` lists. Boards are not among them, since a server may have millions.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Listed {
    LoadedIndex,
    LiveIndex,
    Catalog,
    Network,
    Part,
    Shop,
}

/// The methods by which a model takes part in the life of its values. Each runs with the server's lock held, and does
/// nothing by default.
pub trait Hooks {
    /// Called when the value is stored, loaded, copied or renamed under this key.
    fn found_under(&self, _key: &[u8]) {}

    /// Called when the value leaves this key, because it is deleted, replaced, moved or renamed.
    fn left(&self, _key: &[u8]) {}

    /// Called when the value has taken records from an RDB, the AOF or the primary.
    fn took_records(&mut self) {}

    /// Returns the list that has this model's keys, if the module keeps one, and a weak reference that stays alive
    /// exactly as long as this value. The module follows such a value through renames.
    fn listed_identity(&self) -> Option<(Listed, Weak<()>)> {
        None
    }

    /// Called after a command has made a visible change to an existing value, and that change has been replicated. The
    /// model may spend about `time_allowed` on its upkeep here.
    fn after_write(&mut self, _context: &Context, _key: &Text, _time_allowed: Duration) {}

    /// Returns how long the value can wait for its next call of [`Self::upkeep`], or `None` if it needs none until it
    /// is next used.
    fn wait_before_upkeep(&self) -> Option<Duration> {
        None
    }

    /// Returns true if upkeep at the time `now`, in Unix milliseconds, would like to make a change that must be
    /// replicated. Only then does the caller find out whether the server may write, for [`UpkeepTurn::may_write`].
    fn has_write_due(&self, _now: i64) -> bool {
        false
    }

    /// Does the work that the value needs between commands, and returns what clients can notice of it. It should stop
    /// at the turn's deadline, but do at least one step even if that has passed.
    fn upkeep(&mut self, _turn: &UpkeepTurn) -> Tended {
        Tended::Unseen
    }
}

/// What a value is told when it gets its upkeep: its key, the time, and what it may do.
pub struct UpkeepTurn<'a> {
    pub context: &'a Context,
    pub key: &'a Text,
    /// The time at which the turn began, in Unix milliseconds.
    pub now: i64,
    /// When the upkeep should stop, so that the server can serve clients again.
    pub deadline: Instant,
    /// True if the value has a write due, and this server may make and replicate it.
    pub may_write: bool,
}

/// The result of a turn of upkeep, which says what clients can notice of it.
pub enum Tended {
    /// Every read gives the same reply as before.
    Unseen,
    /// The stored value is the same, but reads may reply differently, so client-side caches must be told.
    RepliesChanged,
    /// The stored value has changed, which also fails a `WATCH`.
    ValueChanged,
}

/// A model whose key need not be created first, because a write creates the key if it is missing.
pub trait CreatedByWrites: Model {
    /// How replicas and the AOF learn of a key that a write has created.
    const CREATION: Creation;

    /// Returns the empty value to which a write is applied if its key is missing. `is_replayed` is true if the write
    /// comes from the primary or the AOF.
    fn blank(is_replayed: bool) -> Self;
}

/// The way in which replicas and the AOF learn that a write has created its key.
pub enum Creation {
    /// The empty value is replicated as records, ahead of the write, so a replica's own default settings do not matter.
    /// Any write that succeeds creates the key.
    AsRecords,
    /// A replica creates the key itself when it replays the write. A write that changes nothing is not replicated, so
    /// it must not create the key on the primary either.
    ByReplay,
}
