//! The server's users, and their selectors one by one.
//!
//! The API tells only whether *some* selector of a user allows a key, whatever commands that selector
//! is for. So each selector is copied into a user of its own, which nobody can log in as.

use super::access::permission_flags;
use crate::api::{Context, Level, Locked, OK, OwnedText, Text, api_function, is_redis_before, log, pointers};
use reco_base::args::Access;
use redis_module::raw::{self, RedisModuleString, RedisModuleUser};
use std::collections::VecDeque;
use std::ffi::{CString, c_int, c_void};
use std::ptr::null_mut;
use std::rc::Rc;
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// A set of ACL rules: one of the server's users, or a copy of one selector.
pub(super) struct AclUser(*mut RedisModuleUser);

/// `ValkeyModule_ACLCheckPermissions`, which also takes a database.
type CheckInDatabase = unsafe extern "C" fn(
    *mut RedisModuleUser,
    *mut *mut RedisModuleString,
    c_int,
    c_int,
    *mut c_void,
) -> c_int;

static CHECK_IN_DATABASE: LazyLock<Option<CheckInDatabase>> = LazyLock::new(|| {
    let function = api_function(c"ValkeyModule_ACLCheckPermissions")?;
    // SAFETY: that is the function's signature.
    Some(unsafe { std::mem::transmute::<*mut c_void, CheckInDatabase>(function.as_ptr()) })
});

impl AclUser {
    /// `ACL DELUSER` frees the user, so the handle must not outlive the callback.
    pub(super) fn named(name: &Text) -> Option<Self> {
        // SAFETY: the name is valid.
        let user = unsafe { api!(RedisModule_GetModuleUserFromUserName)(name.0) };
        if user.is_null() { None } else { Some(Self(user)) }
    }

    fn with_rules(rules: &[u8]) -> Self {
        // SAFETY: the name is copied, and the user is in no list of the server's.
        let user = Self(unsafe { api!(RedisModule_CreateModuleUser)(c"reco selector".as_ptr()) });
        for rule in rules.split(|&byte| byte == b' ').flat_map(CString::new) {
            // SAFETY: the user and the rule are valid.
            unsafe { api!(RedisModule_SetModuleUserACL)(user.0, rule.as_ptr()) };
        }
        user
    }

    /// The rules as `ACL LIST` prints them, if the server can tell.
    fn description(&self) -> Option<OwnedText> {
        if DESCRIBING_CAN_CRASH.load(Relaxed) {
            return None;
        }
        // SAFETY: the user is valid, and the string is ours. Redis has the function from 7.0.6.
        unsafe { raw::RedisModule_GetModuleUserACLString.map(|describe| OwnedText(Text(describe(self.0)))) }
    }

    /// `command` has a valid number of words.
    pub(super) fn may_run(&self, _lock: &Context, command: &[&Text], db: i32) -> bool {
        let mut words = pointers(command);
        let (count, words) = (words.len() as c_int, words.as_mut_ptr());
        // SAFETY: the user and the words are valid, and the reason for a denial need not be taken.
        let status = unsafe {
            match *CHECK_IN_DATABASE {
                Some(check) => check(self.0, words, count, db, null_mut()),
                None => api!(RedisModule_ACLCheckCommandPermissions)(self.0, words, count),
            }
        };
        status == OK
    }

    pub(super) fn may_use(&self, _lock: &Context, access: Access, key: &Text) -> bool {
        // SAFETY: the user and the key are valid.
        unsafe {
            api!(RedisModule_ACLCheckKeyPermissions)(self.0, key.0, permission_flags(access) as c_int) == OK
        }
    }

    pub(super) fn log_denial(&self, context: &Context, key: &Text) {
        let reason = raw::RedisModuleACLLogEntryReason_REDISMODULE_ACL_LOG_KEY;
        // SAFETY: the context, the user and the key are valid.
        unsafe { api!(RedisModule_ACLAddLogEntry)(context.0, self.0, key.0, reason) };
    }
}

impl Drop for AclUser {
    fn drop(&mut self) {
        // SAFETY: the handle is freed once. That frees a copy, and leaves a user of the server's alone.
        unsafe { api!(RedisModule_FreeModuleUser)(self.0) };
    }
}

/// Redis 7.0 aborts when it describes a rule for a command whose module has been unloaded.
static DESCRIBING_CAN_CRASH: AtomicBool = AtomicBool::new(false);

pub(crate) fn note_unloaded_module() {
    if is_redis_before(7, 2) && !DESCRIBING_CAN_CRASH.swap(true, Relaxed) {
        log(
            Level::Warning,
            "a module has been unloaded, after which this server cannot safely describe a user; until it \
             restarts, any ACL selector of a user can allow a row key",
        );
    }
}

/// Called at the start, which can be long after the server's.
pub(crate) fn look_for_unloaded_modules(context: &Context) {
    if is_redis_before(7, 2) && context.server_info(c"commandstats").text(c"cmdstat_module|unload").is_some()
    {
        note_unloaded_module();
    }
}

struct Copies {
    description: OwnedText,
    selectors: Vec<Rc<AclUser>>,
}

/// Copying takes far longer than a command, so the copies for the latest sets of rules are kept.
static COPIES: Locked<VecDeque<Copies>> = Locked::new(VecDeque::new());
const MOST_COPIES: usize = 256;

/// The user's own rules and each of its selectors, or `None` if it has no selectors.
pub(super) fn selectors_of(context: &Context, user: &AclUser) -> Option<Vec<Rc<AclUser>>> {
    let description = user.description()?;
    // No pattern holds a space, so this can only be the start of a selector.
    let has_selectors = memchr::memmem::find(description.bytes(), b" (").is_some();
    if !has_selectors {
        return None;
    }
    COPIES.with(context, |kept| {
        if let Some(copies) = kept.iter().find(|copies| copies.description.bytes() == description.bytes()) {
            return Some(copies.selectors.clone());
        }
        let selectors: Vec<_> = split(description.bytes()).map(AclUser::with_rules).map(Rc::new).collect();
        kept.truncate(MOST_COPIES - 1);
        kept.push_front(Copies { description, selectors: selectors.clone() });
        Some(selectors)
    })
}

/// Cuts `rules (rules) (rules)` into its parts.
fn split(description: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    let ends = memchr::memmem::find_iter(description, b" (").chain([description.len()]);
    ends.map(move |end| {
        let part = if start == 0 { &description[..end] } else { &description[start..end - ")".len()] };
        start = end + " (".len();
        part
    })
}
