//! The steps that every write goes through, unless it is a job: open or create the key, change
//! the value, replicate the change, do some upkeep, and announce it.
//!
//! A handler supplies only the change, which tells in an [`Outcome`] what it did:
//!
//! ```text
//! Write::new(key, c"reco.board.rem").to_existing(call, |board: &mut Board| {
//!     let removed = board.remove(member);
//!     Ok(Outcome::changed_if(removed, removed))
//! })
//! ```

use crate::types::{CreatedByWrites, Creation, Model, TypeOf, book_upkeep, unexpected_value};
use reco_base::error::Result;
use reco_base::reply::Reply;
use reco_server::{Call, KeyType, OwnedText, Replicator, Text, WritableKey};
use std::ffi::CStr;
use std::iter::once;
use std::ops::Deref;
use std::time::Duration;

/// What replicas and the AOF are sent for a write.
pub enum Replication {
    Nothing,
    /// The command as the client sent it.
    Verbatim,
    /// The named command with the client's arguments, followed by these. They fix what the client left to the clock,
    /// such as `AT` and a time.
    WithMore(&'static CStr, Vec<OwnedText>),
    /// The named command with the same key, and with these arguments in place of all the others.
    Rewritten(&'static CStr, Vec<OwnedText>),
    /// One record in the value's stored format, which is sent as a `RECO.APPLY`.
    Record(Vec<u8>),
}

impl Replication {
    fn send<M: Model>(&self, replicator: &Replicator, key: &Text) {
        match self {
            Self::Nothing => {}
            Self::Verbatim => replicator.replicate_verbatim(),
            Self::WithMore(command, more) => replicator.replicate_with(command, more),
            Self::Rewritten(command, rest) => {
                replicator.replicate_as(command, once(key).chain(rest.iter().map(Deref::deref)))
            }
            Self::Record(record) => replicator.replicate_record::<TypeOf<M>>(key, record),
        }
    }
}

/// An integer as an argument of a replicated command.
pub fn integer_argument(value: impl itoa::Integer) -> OwnedText {
    OwnedText::new(itoa::Buffer::new().format(value))
}

/// What a change did to its value, and what the handler needs for its reply.
pub struct Outcome<R> {
    reply: R,
    replication: Replication,
    /// Whether a client could notice the change. Only such a change is announced.
    is_visible: bool,
}

impl<R> Outcome<R> {
    /// The outcome of a change that clients can see. It is replicated in the given way, and announced.
    pub fn changed(reply: R, replication: Replication) -> Self {
        Self { reply, replication, is_visible: true }
    }

    /// The outcome of a command that changed nothing. It is neither replicated nor announced.
    pub fn unchanged(reply: R) -> Self {
        Self { reply, replication: Replication::Nothing, is_visible: false }
    }

    /// The outcome of a command that is replicated as it was sent and announced, but only if it has changed something.
    pub fn changed_if(has_changed: bool, reply: R) -> Self {
        if has_changed { Self::changed(reply, Replication::Verbatim) } else { Self::unchanged(reply) }
    }

    /// The outcome of a change that no cached reply depends on. It is replicated in the given way, and not announced.
    pub fn changed_unseen(reply: R, replication: Replication) -> Self {
        Self { reply, replication, is_visible: false }
    }
}

/// One write to one key, with the keyspace event that announces it. Nothing is undone after an error, so a change that
/// fails must leave its value as it was.
#[derive(Clone, Copy)]
pub struct Write<'a> {
    key: &'a Text,
    /// The name of the keyspace event that announces the write.
    event: &'static CStr,
    /// How long the write may spend on the value's upkeep, such as freeing what was removed. The rest of the upkeep is
    /// done between commands.
    time_for_upkeep: Duration,
}

impl<'a> Write<'a> {
    pub fn new(key: &'a Text, event: &'static CStr) -> Self {
        Self { key, event, time_for_upkeep: Duration::from_micros(10) }
    }

    /// Gives the write more time for upkeep. It is for a command that can remove much at once.
    pub fn sweeping(self) -> Self {
        Self { time_for_upkeep: Duration::from_micros(500), ..self }
    }

    /// Applies the change to the key's value, and gives its reply. Gives `None` if the key is missing.
    #[inline]
    pub fn to_existing<M: Model, R>(
        self,
        call: &mut Call,
        change: impl FnOnce(&mut M) -> Result<Outcome<R>>,
    ) -> Result<Option<R>> {
        self.run(call, |key, replicator| match existing::<M>(key)? {
            Some(value) => {
                let (reply, is_visible) = self.change_existing(value, change, replicator)?;
                Ok((Some(reply), is_visible))
            }
            None => Ok((None, false)),
        })
    }

    /// Applies the change to the key's value, and gives its reply. If the key is missing, the change is applied to a
    /// blank value, which is then stored as the model's [`Creation`] says.
    #[inline]
    pub fn or_create<M: CreatedByWrites, R>(
        self,
        call: &mut Call,
        change: impl FnOnce(&mut M) -> Result<Outcome<R>>,
    ) -> Result<R> {
        self.run(call, |key, replicator| match existing::<M>(key)? {
            Some(value) => self.change_existing(value, change, replicator),
            None => self.change_blank(key, change, replicator),
        })
    }

    /// Does what [`Self::or_create`] does, for a change that is always replicated as it was sent, and replies with the
    /// change's result.
    pub fn verbatim<M: CreatedByWrites, R: Reply>(
        self,
        call: &mut Call,
        change: impl FnOnce(&mut M) -> Result<R>,
    ) -> Result<()> {
        let reply =
            self.or_create(call, |value| Ok(Outcome::changed(change(value)?, Replication::Verbatim)))?;
        call.reply(reply)
    }

    /// Stores a new value under a key that is missing, and replicates it as records.
    pub fn create<M: Model>(self, call: &mut Call, value: M) -> Result<()> {
        self.run(call, |key, replicator| {
            replicate_records(&value, replicator, self.key);
            key.set_value::<TypeOf<M>>(value);
            Ok(((), true))
        })
    }

    /// Removes whatever the key holds, of any type, and lets `fill` store a new value in it or leave it missing. The
    /// write is always replicated and announced.
    pub fn replace<M: Model>(
        self,
        call: &mut Call,
        replication: Replication,
        fill: impl FnOnce(&mut WritableKey) -> Result<()>,
    ) -> Result<()> {
        self.run(call, |key, replicator| {
            key.unlink();
            fill(key)?;
            replication.send::<M>(replicator, self.key);
            Ok(((), true))
        })
    }

    /// Opens the key for `write`, which gives the reply and whether to announce the write. The announcement waits
    /// until the key is closed, since another module may answer it with a write of its own.
    #[inline]
    fn run<R>(
        self,
        call: &mut Call,
        write: impl FnOnce(&mut WritableKey, &Replicator) -> Result<(R, bool)>,
    ) -> Result<R> {
        let replicator = call.replicator();
        let (reply, is_announced) = write(&mut call.write(self.key), &replicator)?;
        if is_announced {
            call.announce(self.event, self.key);
        }
        Ok(reply)
    }

    /// Applies a change to a stored value and replicates it, and does some upkeep if clients can see the change. Gives
    /// the change's reply, and whether to announce it.
    #[inline]
    fn change_existing<M: Model, R>(
        self,
        value: &mut M,
        change: impl FnOnce(&mut M) -> Result<Outcome<R>>,
        replicator: &Replicator,
    ) -> Result<(R, bool)> {
        let Outcome { reply, replication, is_visible } = change(value)?;
        replication.send::<M>(replicator, self.key);
        if is_visible {
            value.after_write(replicator, self.key, self.time_for_upkeep);
            book_upkeep(self.key.bytes(), value);
        }
        Ok((reply, is_visible))
    }

    /// Applies a change to a blank value, and stores that under the missing key if the model's [`Creation`] says so.
    /// Gives the change's reply, and whether the key was created. Nothing is stored or replicated until the change has
    /// succeeded.
    fn change_blank<M: CreatedByWrites, R>(
        self,
        key: &mut WritableKey,
        change: impl FnOnce(&mut M) -> Result<Outcome<R>>,
        replicator: &Replicator,
    ) -> Result<(R, bool)> {
        let blank = || M::blank(replicator.is_replayed());
        let mut value = blank();
        let Outcome { reply, replication, is_visible } = change(&mut value)?;
        match M::CREATION {
            Creation::AsRecords => replicate_records(&blank(), replicator, self.key),
            Creation::ByReplay if is_visible => {}
            Creation::ByReplay => return Ok((reply, false)),
        }
        replication.send::<M>(replicator, self.key);
        key.set_value::<TypeOf<M>>(value);
        Ok((reply, true))
    }
}

/// The key's value, or `None` if the key is missing. It fails if the key holds another type.
#[inline]
fn existing<'k, M: Model>(key: &'k mut WritableKey) -> Result<Option<&'k mut M>> {
    if key.kind() != KeyType::Missing && key.value::<TypeOf<M>>().is_none() {
        return Err(unexpected_value(key, M::DESCRIPTION));
    }
    Ok(key.value_mut::<TypeOf<M>>())
}

fn replicate_records<M: Model>(value: &M, replicator: &Replicator, key: &Text) {
    value.records(&mut |record| replicator.replicate_record::<TypeOf<M>>(key, record));
}
