//! One call of a command: how the server reaches the command's handler, and what the handler can do with the call.

use super::later_keys;
use super::reply::Resp;
use crate::acl::{User, grant_of_call, grant_of_command, key_spec_flags};
use crate::api::{Context, OK, OwnedText, Text, guard, internal_error, log_hides_user_data};
use crate::keys::Keyspace;
use reco_base::args::Access;
use reco_base::error::{Result, error, without_quoted};
use reco_base::reply::{Reply, Writer};
use redis_module::raw::{self, RedisModuleCtx, RedisModuleString};
use smallvec::SmallVec;
use std::ffi::{CStr, c_int};
use std::iter::{once, repeat_n};
use std::ops::{Deref, DerefMut};

/// A cursor over a call's arguments, which are the server's strings.
pub type Args<'a> = reco_base::args::Args<'a, Text>;

/// The C function that the server calls to run one command. [`handler`] makes one from a Rust function.
#[derive(Clone, Copy)]
pub struct Handler(pub(crate) raw::RedisModuleCmdFunc);

/// Makes the `Handler` for a Rust function, which must not be a closure that captures anything. Each function gets a C
/// entry point of its own, so a call needs no look-up by the command's name.
pub const fn handler<F: Fn(&mut Call) -> Result<()> + Copy>(_function: F) -> Handler {
    const { assert!(size_of::<F>() == 0, "a handler is a plain function") };
    Handler(Some(dispatch::<F>))
}

/// The C entry point of the command whose handler is `F`. It runs the handler, and turns an error or a panic into an
/// error reply.
unsafe extern "C" fn dispatch<F: Fn(&mut Call) -> Result<()> + Copy>(
    context: *mut RedisModuleCtx,
    argv: *mut *mut RedisModuleString,
    argc: c_int,
) -> c_int {
    guard(|| {
        // SAFETY: `handler` has checked that `F` has no bytes, and was given a value of it, so another can be made from
        // nothing. The server passes a valid context and `argc` valid strings, and `Text` is a transparent wrapper of a
        // pointer to a string.
        let (function, words, wants_keys) = unsafe {
            let words = std::slice::from_raw_parts(argv.cast::<Text>(), argc as usize);
            (std::mem::zeroed::<F>(), words, api!(RedisModule_IsKeysPositionRequest)(context) != 0)
        };
        let mut call = Call { keyspace: Keyspace(Context(context)), words, wants_keys };
        if let Err(error) = guard(|| function(&mut call)).unwrap_or_else(|| Err(internal_error()))
            && !wants_keys
        {
            // If a replayed command fails, the server writes the error to its log, which may have to hide users' data.
            let is_hidden = log_hides_user_data() && call.is_replayed();
            Resp::new(&call).error(&if is_hidden { error.within(without_quoted) } else { error });
        }
    });
    OK
}

/// One call of a command, as its handler sees it. It has the arguments, and can be used as the [`Keyspace`].
///
/// A handler starts with [`Call::parse`], and ends by replying or by returning an error.
pub struct Call<'a> {
    keyspace: Keyspace,
    /// The command's name, followed by its arguments.
    words: &'a [Text],
    /// True if the server only asks which arguments are keys, and the command must not be carried out.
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
    /// Runs `parser` on the call's arguments, and returns its result. Fails if the parser does, if it leaves an
    /// argument over, or if the caller may not use the keys that it found.
    ///
    /// Sometimes the server runs a handler only to ask which arguments are keys. This method then reports the keys that
    /// the parser took, and returns an error that ends the handler and is sent to nobody.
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

    /// Offers the arguments to `recogniser`, as a shortcut for a simple form of a command. If the result is `None`, the
    /// handler goes on with [`Self::parse`].
    ///
    /// The form must have only one key, which is the first argument and is only read. If the server merely asks for the
    /// keys of a recognised form, this method reports that key and returns an error that is sent to nobody.
    #[inline]
    pub fn recognise<T>(&self, recogniser: impl FnOnce(&'a [Text]) -> Option<T>) -> Result<Option<T>> {
        let recognised = recogniser(&self.words[1..]);
        if self.wants_keys && recognised.is_some() {
            self.report_keys(&[(1, Access::Read)]);
            return Err(error!(""));
        }
        Ok(recognised)
    }

    /// Answers the server's question of which arguments are keys, with the position of each and what the call does to
    /// it.
    fn report_keys(&self, keys: &[(usize, Access)]) {
        for &(position, access) in keys {
            let (position, flags) = (position as c_int, key_spec_flags(access) as c_int);
            // SAFETY: this is a request for keys, and the position is within the arguments.
            unsafe { api!(RedisModule_KeyAtPosWithFlags)(self.keyspace.0.0, position, flags) };
        }
    }

    /// Returns who makes this call, in a form that a job can keep.
    pub fn user(&self) -> User {
        User::calling(self, self.words)
    }

    /// Fails with `NOPERM` unless the caller may both read and write the key. A write command calls this if one of its
    /// options reveals what the key holds, as the option `GET` does in `SET`.
    pub fn require_readable(&self, key: &Text) -> Result<()> {
        let mut grant = grant_of_call(self, self.words);
        // A user that another module made cannot be looked up, so the server's own check has to be enough.
        if grant.is_of_unknown_user() {
            return Ok(());
        }
        grant.require(self, Access::ReadWrite, key)
    }

    /// Tells whether the caller may run another command, with this many arguments of which the first is this key. It
    /// serves a command that does a piece of that one's work.
    pub fn may_run(&self, command: &str, arguments: usize, key: &Text, access: Access) -> bool {
        let name = OwnedText::new(command);
        let words: SmallVec<[&Text; 8]> = once(&*name).chain(repeat_n(key, arguments)).collect();
        grant_of_command(self, &words).allows(self, access, &[key])
    }

    /// Does for keys that no argument names what the server does for a command's own keys. It fails unless the caller
    /// may use them and, in a cluster, they are on this node and in the slot of the call's first argument. If the reply
    /// `may_be_cached`, the caller's client-side cache also tracks them.
    pub fn admit_keys(&self, keys: &[(&Text, Access)], may_be_cached: bool) -> Result<()> {
        if keys.is_empty() || self.is_replayed() {
            return Ok(());
        }
        later_keys::check_undeclared(self, self.words, keys, may_be_cached)
    }

    /// Returns a handle for replicating the call's effects. It does not borrow the call, so it works while a key is
    /// open.
    pub fn replicator(&self) -> Replicator<'a> {
        Replicator { context: Context(self.keyspace.0.0), words: self.words }
    }

    /// Sends the reply to the caller. It always returns `Ok`, so that a handler can end with it.
    #[inline]
    pub fn reply(&self, reply: impl Reply) -> Result<()> {
        reply.write(&mut Resp::new(self));
        Ok(())
    }

    /// Lets `write` send the reply piece by piece, which suits a reply that is written while its data is being read. If
    /// `write` fails, it must not have written anything, because its error becomes the reply.
    #[inline]
    pub fn reply_with(&self, write: impl FnOnce(&mut dyn Writer) -> Result<()>) -> Result<()> {
        write(&mut Resp::new(self))
    }
}

/// A handle that sends a call's effects to replicas and the AOF. It can be used while the call has a key open.
pub struct Replicator<'a> {
    /// The call's context, which stays valid for `'a` just as the call's words do.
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
    /// Replicates the command exactly as the client sent it.
    pub fn replicate_verbatim(&self) {
        // SAFETY: the context is that of a command.
        unsafe { api!(RedisModule_ReplicateVerbatim)(self.context.0) };
    }

    /// Replicates the command `name` with the call's own arguments, followed by `more`. Those can fix what the client
    /// left to the clock, such as the time of a post, so that a replica gets the same result.
    pub fn replicate_with(&self, name: &CStr, more: &[OwnedText]) {
        self.replicate_as(name, self.words[1..].iter().chain(more.iter().map(Deref::deref)));
    }

    /// Replicates the command `name` with these arguments, in place of the command that the client sent.
    pub fn replicate_as<'t>(&self, name: &CStr, args: impl Iterator<Item = &'t Text>) {
        self.replicate(name, &args.collect::<SmallVec<[_; 16]>>());
    }
}
