//! The *built-ins*, or commands of the server itself, that the module runs, replicates or watches for.
//!
//! An operator can rename or disable any command with `rename-command`, and a module cannot learn the new name. So each
//! built-in is looked up once, when the module starts. If one is missing, the module either takes another way or
//! refuses the feature that needs it.

use super::c::last_errno;
use super::context::{Context, Flag};
use super::log::{Level, log};
use super::text::OwnedText;
use std::ffi::CStr;
use std::ptr::null_mut;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// One of the server's own commands, with whether this server has it under its usual name.
pub struct Builtin {
    pub(crate) name: &'static CStr,
    /// The feature that must be refused if the command is missing, as an error names it. `None` if the module can do
    /// without the command.
    pub(crate) needed_for: Option<&'static str>,
    is_present: AtomicBool,
}

/// A built-in command that only reads the key in its first argument, and so is safe to run while that key is open.
pub struct KeyQuery(pub(crate) Builtin);

/// Declares a built-in that the module can do without.
const fn dispensable(name: &'static CStr) -> Builtin {
    Builtin { name, needed_for: None, is_present: AtomicBool::new(false) }
}

/// Declares a built-in without which `feature` must be refused.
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
pub(crate) static ZINTERCARD: Builtin = dispensable(c"ZINTERCARD");

pub(crate) static GET: KeyQuery = KeyQuery(dispensable(c"GET"));
pub static SISMEMBER: KeyQuery = KeyQuery(needed(c"SISMEMBER", "NOTIN or IN with a set"));
pub static SMISMEMBER: KeyQuery = KeyQuery(dispensable(c"SMISMEMBER"));
pub static ZCOUNT: KeyQuery = KeyQuery(needed(c"ZCOUNT", "SHARED or MINSCORE on a sorted set"));
pub static ZRANGE: KeyQuery = KeyQuery(needed(c"ZRANGE", "reading far into a sorted set from its bottom"));
pub static ZRANK: KeyQuery = KeyQuery(needed(c"ZRANK", "a rank from the bottom of a sorted set"));
pub static ZREVRANGE: KeyQuery = KeyQuery(needed(c"ZREVRANGE", "reading far into a sorted set"));
pub static ZREVRANK: KeyQuery = KeyQuery(needed(c"ZREVRANK", "a rank in a sorted set"));

impl Builtin {
    /// Returns true if the server has this command under its usual name.
    #[inline]
    pub(crate) fn is_present(&self) -> bool {
        self.is_present.load(Relaxed)
    }

    /// Returns the message that says which feature is refused because this command is missing.
    pub(crate) fn absence(&self) -> String {
        let feature = self.needed_for.unwrap_or("this");
        let name = self.name.to_string_lossy();
        format!("{feature} needs the command {name}, which this server has renamed or disabled")
    }
}

impl KeyQuery {
    /// Returns true if the server has this command under its usual name.
    #[inline]
    pub fn is_present(&self) -> bool {
        self.0.is_present()
    }
}

/// Returns true if the server has a command of this name. It asks for the command's keys, which is the only way to look
/// a command up without running it.
fn exists(context: &Context, name: &CStr) -> bool {
    let name = OwnedText::new(name.to_bytes());
    let (mut words, mut key_count) = ([name.0.0], 0);
    // SAFETY: the context is valid, and `words` holds one valid string. A command without arguments has no keys, so the
    // server returns no array that would have to be freed.
    unsafe {
        let get_keys = api!(RedisModule_GetCommandKeysWithFlags);
        get_keys(context.0, words.as_mut_ptr(), 1, &mut key_count, null_mut());
    }
    last_errno() != libc::ENOENT
}

/// Finds out which built-ins this server has, and logs a warning for each feature that a missing one takes away.
pub(crate) fn look_up_builtins(context: &Context) {
    let queries = [&GET, &SISMEMBER, &SMISMEMBER, &ZCOUNT, &ZRANGE, &ZRANK, &ZREVRANGE, &ZREVRANK];
    let others = [&CLIENT, &CONFIG, &PERSIST, &PEXPIREAT, &RENAME, &RENAMENX, &SET, &UNLINK, &ZINTERCARD];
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
