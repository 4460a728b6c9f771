//! The server's own commands that the module names, for the few things that the low-level API lacks.
//!
//! `rename-command` can take any of them away, and a module cannot learn a new name. Each is looked
//! up once, at the start.

use super::c::last_errno;
use super::context::{Context, Flag};
use super::log::{Level, log};
use super::text::OwnedText;
use std::ffi::CStr;
use std::ptr::null_mut;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

pub struct Builtin {
    pub(crate) name: &'static CStr,
    /// The feature that is refused without it, if there is no other way.
    pub(crate) needed_for: Option<&'static str>,
    is_present: AtomicBool,
}

/// A command that only reads the key that it is given first.
pub struct KeyQuery(pub(crate) Builtin);

const fn dispensable(name: &'static CStr) -> Builtin {
    Builtin { name, needed_for: None, is_present: AtomicBool::new(false) }
}

const fn needed(name: &'static CStr, feature: &'static str) -> Builtin {
    Builtin { name, needed_for: Some(feature), is_present: AtomicBool::new(false) }
}

pub(crate) static CLIENT: Builtin = dispensable(c"CLIENT");
pub(crate) static CLUSTER: Builtin = needed(c"CLUSTER", "loading or maintaining an index in a cluster");
pub(crate) static CONFIG: Builtin = dispensable(c"CONFIG");
pub(crate) static PERSIST: Builtin = dispensable(c"PERSIST");
pub(crate) static PEXPIREAT: Builtin = dispensable(c"PEXPIREAT");
pub(crate) static RENAME: Builtin = dispensable(c"RENAME");
pub(crate) static RENAMENX: Builtin = dispensable(c"RENAMENX");
pub(crate) static SET: Builtin = dispensable(c"SET");
pub(crate) static UNLINK: Builtin = dispensable(c"UNLINK");

pub(crate) static GET: KeyQuery = KeyQuery(dispensable(c"GET"));
pub static SISMEMBER: KeyQuery = KeyQuery(needed(c"SISMEMBER", "NOTIN or IN with a set"));
pub static SMISMEMBER: KeyQuery = KeyQuery(dispensable(c"SMISMEMBER"));
pub static ZCOUNT: KeyQuery = KeyQuery(needed(c"ZCOUNT", "SHARED or MINSCORE on a sorted set"));
pub static ZRANGE: KeyQuery = KeyQuery(needed(c"ZRANGE", "reading far into a sorted set from its bottom"));
pub static ZRANK: KeyQuery = KeyQuery(needed(c"ZRANK", "a rank from the bottom of a sorted set"));
pub static ZREVRANGE: KeyQuery = KeyQuery(needed(c"ZREVRANGE", "reading far into a sorted set"));
pub static ZREVRANK: KeyQuery = KeyQuery(needed(c"ZREVRANK", "a rank in a sorted set"));

impl Builtin {
    #[inline]
    pub(crate) fn is_present(&self) -> bool {
        self.is_present.load(Relaxed)
    }

    /// Why the feature that needs this command is refused.
    pub(crate) fn absence(&self) -> String {
        let feature = self.needed_for.unwrap_or("this");
        let name = self.name.to_string_lossy();
        format!("{feature} needs the command {name}, which this server has renamed or disabled")
    }
}

impl KeyQuery {
    #[inline]
    pub fn is_present(&self) -> bool {
        self.0.is_present()
    }
}

/// Asks for the command's keys, which is the one way to look it up without running it.
fn exists(context: &Context, name: &CStr) -> bool {
    let name = OwnedText::new(name.to_bytes());
    let (mut words, mut key_count) = ([name.0.0], 0);
    // SAFETY: the context and the one word are valid. With no arguments there are no keys to free.
    unsafe {
        let get_keys = api!(RedisModule_GetCommandKeysWithFlags);
        get_keys(context.0, words.as_mut_ptr(), 1, &mut key_count, null_mut());
    }
    last_errno() != libc::ENOENT
}

/// Looks every command up, and warns of the features that this server cannot have.
pub(crate) fn look_up_builtins(context: &Context) {
    let queries = [&GET, &SISMEMBER, &SMISMEMBER, &ZCOUNT, &ZRANGE, &ZRANK, &ZREVRANGE, &ZREVRANK];
    let others = [&CLIENT, &CONFIG, &PERSIST, &PEXPIREAT, &RENAME, &RENAMENX, &SET, &UNLINK];
    let mut commands: Vec<&Builtin> = queries.iter().map(|query| &query.0).chain(others).collect();
    if context.is(Flag::Cluster) {
        commands.push(&CLUSTER);
    }
    for command in commands {
        command.is_present.store(exists(context, command.name), Relaxed);
        if !command.is_present() && command.needed_for.is_some() {
            log(Level::Warning, &command.absence());
        }
    }
}
