//! One invocation of a command: the boundary at which the server calls a handler.

use super::later_keys;
use super::reply::Resp;
use crate::acl::{User, grant_of_call, key_spec_flags};
use crate::api::{Context, OK, OwnedText, Text, guard, internal_error, log_hides_user_data};
use crate::keys::Keyspace;
use reco_base::args::Access;
use reco_base::error::{Result, error, without_quoted};
use reco_base::reply::{Reply, Writer};
use redis_module::raw::{self, RedisModuleCtx, RedisModuleString};
use smallvec::SmallVec;
use std::ffi::{CStr, c_int};
use std::ops::{Deref, DerefMut};

/// The cursor over a call's arguments.
pub type Args<'a> = reco_base::args::Args<'a, Text>;

#[derive(Clone, Copy)]
pub struct Handler(pub(crate) raw::RedisModuleCmdFunc);

/// Gives a function an entry point of its own, so that a call costs no look-up by name.
pub const fn handler<F: Fn(&mut Call) -> Result<()> + Copy>(_function: F) -> Handler {
    const { assert!(size_of::<F>() == 0, "a handler is a plain function") };
    Handler(Some(dispatch::<F>))
}

unsafe extern "C" fn dispatch<F: Fn(&mut Call) -> Result<()> + Copy>(
    context: *mut RedisModuleCtx,
    argv: *mut *mut RedisModuleString,
    argc: c_int,
) -> c_int {
    guard(|| {
        // SAFETY: `F` has no bytes, and `handler` was shown a value of it. The server passes `argc`
        // valid strings, which `Text` wraps transparently.
        let (function, words, wants_keys) = unsafe {
            let words = std::slice::from_raw_parts(argv.cast::<Text>(), argc as usize);
            (std::mem::zeroed::<F>(), words, api!(RedisModule_IsKeysPositionRequest)(context) != 0)
        };
        let mut call = Call { keyspace: Keyspace(Context(context)), words, wants_keys };
        if let Err(error) = guard(|| function(&mut call)).unwrap_or_else(|| Err(internal_error()))
            && !wants_keys
        {
            // The server logs the error of a command that it has replayed.
            let is_hidden = log_hides_user_data() && call.is_replayed();
            Resp::new(&call).error(&if is_hidden { error.within(without_quoted) } else { error });
        }
    });
    OK
}

/// A handler starts with [`Call::parse`], and ends by replying or by returning an error.
pub struct Call<'a> {
    keyspace: Keyspace,
    /// The command's name, and its arguments.
    words: &'a [Text],
    wants_keys: bool,
}

impl Deref for Call<'_> {
    type Target = Keyspace;

    #[inline]
    fn deref(&self) -> &Keyspace {
        &self.keyspace
    }
}

impl DerefMut for Call<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Keyspace {
        &mut self.keyspace
    }
}

impl<'a> Call<'a> {
    /// Parses all the arguments. When the server only asks which of them are keys, this tells it,
    /// and ends the handler with an error that nobody sees.
    #[inline]
    pub fn parse<T>(&self, parser: impl FnOnce(&mut Args<'a>) -> Result<T>) -> Result<T> {
        let mut args = Args::of_command(self.words);
        let parsed = parser(&mut args);
        if self.wants_keys {
            self.report_keys(args.keys());
            return Err(error!(""));
        }
        if parsed.is_ok() {
            if args.more() {
                return Err(args.unexpected());
            }
            if args.keys().len() > 1 {
                later_keys::check(self, self.words, args.keys())?;
            }
        }
        parsed
    }

    /// For a form of a command that is told from its words alone, and whose one key comes first and is read.
    /// `None` leaves the call to `parse`.
    #[inline]
    pub fn recognise<T>(&self, recogniser: impl FnOnce(&'a [Text]) -> Option<T>) -> Result<Option<T>> {
        let recognised = recogniser(&self.words[1..]);
        if self.wants_keys && recognised.is_some() {
            self.report_keys(&[(1, Access::Read)]);
            return Err(error!(""));
        }
        Ok(recognised)
    }

    fn report_keys(&self, keys: &[(usize, Access)]) {
        for &(position, access) in keys {
            let (position, flags) = (position as c_int, key_spec_flags(access) as c_int);
            // SAFETY: this is a request for keys, and the position is within the arguments.
            unsafe { api!(RedisModule_KeyAtPosWithFlags)(self.keyspace.0.0, position, flags) };
        }
    }

    pub fn user(&self) -> User {
        User::calling(self, self.words)
    }

    /// For an option that makes a write reveal what its key holds, as `GET` does in `SET`.
    pub fn require_readable(&self, key: &Text) -> Result<()> {
        let mut grant = grant_of_call(self, self.words);
        // A user that another module made keeps what the server gave it.
        if grant.is_of_unknown_user() {
            return Ok(());
        }
        grant.require(self, Access::ReadWrite, key)
    }

    pub fn replicator(&self) -> Replicator<'a> {
        Replicator { context: Context(self.keyspace.0.0), words: self.words }
    }

    #[inline]
    pub fn reply(&self, reply: impl Reply) -> Result<()> {
        reply.write(&mut Resp::new(self));
        Ok(())
    }

    /// For a reply that is read as it is written. If `write` fails, it must not have written anything.
    #[inline]
    pub fn reply_with(&self, write: impl FnOnce(&mut dyn Writer) -> Result<()>) -> Result<()> {
        write(&mut Resp::new(self))
    }
}

/// Sends a call's effects to replicas and the AOF. It can be used while the call has a key open.
pub struct Replicator<'a> {
    /// Valid for `'a`, as the words are.
    context: Context,
    words: &'a [Text],
}

impl Deref for Replicator<'_> {
    type Target = Context;

    fn deref(&self) -> &Context {
        &self.context
    }
}

impl Replicator<'_> {
    /// Sends this very command.
    pub fn replicate_verbatim(&self) {
        // SAFETY: the context is that of a command.
        unsafe { api!(RedisModule_ReplicateVerbatim)(self.context.0) };
    }

    /// The same with more arguments, which settle what the command left to the clock.
    pub fn replicate_with(&self, name: &CStr, more: &[OwnedText]) {
        self.replicate_as(name, self.words[1..].iter().chain(more.iter().map(Deref::deref)));
    }

    /// Sends a command with other arguments in its place.
    pub fn replicate_as<'t>(&self, name: &CStr, args: impl Iterator<Item = &'t Text>) {
        self.replicate(name, &args.collect::<SmallVec<[_; 16]>>());
    }
}
