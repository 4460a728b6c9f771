//! Asks the server about an ACL user's rules, and about each of its selectors separately.
//!
//! The API only tells whether *some* selector of a user allows a key, even if that selector does not allow the command.
//! So each selector is copied into a user of its own, which nobody can log in as, and the API is asked about the
//! copies.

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

/// A handle to a set of ACL rules that the server can be asked about: one of its users, or a copy of one selector.
pub(super) struct AclUser(*mut RedisModuleUser);

/// The signature of `ValkeyModule_ACLCheckPermissions`. It takes a user, a command's words, their number, a database,
/// and a place for the reason of a denial.
type CheckInDatabase = unsafe extern "C" fn(
    *mut RedisModuleUser,
    *mut *mut RedisModuleString,
    c_int,
    c_int,
    *mut c_void,
) -> c_int;

/// Valkey's function for checking a command against rules that can name databases. `None` on a server without it.
static CHECK_IN_DATABASE: LazyLock<Option<CheckInDatabase>> = LazyLock::new(|| {
    let function = api_function(c"ValkeyModule_ACLCheckPermissions")?;
    // SAFETY: `CheckInDatabase` is the signature that Valkey declares for the function of this name.
    Some(unsafe { std::mem::transmute::<*mut c_void, CheckInDatabase>(function.as_ptr()) })
});

impl AclUser {
    /// Looks up one of the server's users by name. The result must not be kept beyond the running callback, because
    /// `ACL DELUSER` would free the user that it points to.
    pub(super) fn named(name: &Text) -> Option<Self> {
        // SAFETY: the name is a valid string, and the function returns null or a handle that the caller owns.
        let user = unsafe { api!(RedisModule_GetModuleUserFromUserName)(name.0) };
        if user.is_null() { None } else { Some(Self(user)) }
    }

    /// Makes a user with these rules, which are separated by spaces. Nobody can log in as this user.
    fn with_rules(rules: &[u8]) -> Self {
        // SAFETY: the server copies the name. It does not add the user to its own list, so only this handle owns it.
        let user = Self(unsafe { api!(RedisModule_CreateModuleUser)(c"reco selector".as_ptr()) });
        for rule in rules.split(|&byte| byte == b' ').flat_map(CString::new) {
            // SAFETY: the user and the rule are valid.
            unsafe { api!(RedisModule_SetModuleUserACL)(user.0, rule.as_ptr()) };
        }
        user
    }

    /// Returns the user's rules as `ACL LIST` prints them, or `None` if this server cannot describe a user safely.
    fn description(&self) -> Option<OwnedText> {
        if DESCRIBING_CAN_CRASH.load(Relaxed) {
            return None;
        }
        // SAFETY: the user is valid, and the caller owns the string that is returned. The function's pointer is tested
        // first, because Redis has it only from 7.0.6.
        unsafe { raw::RedisModule_GetModuleUserACLString.map(|describe| OwnedText(Text(describe(self.0)))) }
    }

    /// Returns true if the rules allow this command in database `db`. `command` is the command's name followed by its
    /// arguments, and must have a number of arguments that the command accepts.
    pub(super) fn may_run(&self, _lock: &Context, command: &[&Text], db: i32) -> bool {
        let mut words = pointers(command);
        let (count, words) = (words.len() as c_int, words.as_mut_ptr());
        // SAFETY: the user is valid, and `words` points to `count` valid strings. Valkey accepts null as the place for
        // the reason of a denial.
        let status = unsafe {
            match *CHECK_IN_DATABASE {
                Some(check) => check(self.0, words, count, db, null_mut()),
                None => api!(RedisModule_ACLCheckCommandPermissions)(self.0, words, count),
            }
        };
        status == OK
    }

    /// Returns true if the rules allow this access to the key, whichever commands they allow.
    pub(super) fn may_use(&self, _lock: &Context, access: Access, key: &Text) -> bool {
        // SAFETY: the user and the key are valid.
        unsafe {
            api!(RedisModule_ACLCheckKeyPermissions)(self.0, key.0, permission_flags(access) as c_int) == OK
        }
    }

    /// Adds an entry to `ACL LOG` which says that this user was refused the key.
    pub(super) fn log_denial(&self, context: &Context, key: &Text) {
        let reason = raw::RedisModuleACLLogEntryReason_REDISMODULE_ACL_LOG_KEY;
        // SAFETY: the context, the user and the key are valid.
        unsafe { api!(RedisModule_ACLAddLogEntry)(context.0, self.0, key.0, reason) };
    }
}

impl Drop for AclUser {
    fn drop(&mut self) {
        // SAFETY: the handle is freed only here. That frees a user from `with_rules` too, but does not touch one of the
        // server's own users.
        unsafe { api!(RedisModule_FreeModuleUser)(self.0) };
    }
}

/// True if the server must not be asked to describe a user. Redis 7.0 aborts when it describes a rule for a command
/// whose module has been unloaded.
static DESCRIBING_CAN_CRASH: AtomicBool = AtomicBool::new(false);

/// Notes that some module has been unloaded. On Redis 7.0, selectors cannot be told apart from then on, and a warning
/// in the log says so.
pub(crate) fn note_unloaded_module() {
    if is_redis_before(7, 2) && !DESCRIBING_CAN_CRASH.swap(true, Relaxed) {
        log(
            Level::Warning,
            "a module has been unloaded, after which this server cannot safely describe a user; until it \
             restarts, any ACL selector of a user can allow a row key",
        );
    }
}

/// Checks the server's command statistics for a `MODULE UNLOAD` that ran before this module was loaded, and notes it.
/// It is called when the module starts, which can be long after the server did.
pub(crate) fn look_for_unloaded_modules(context: &Context) {
    if is_redis_before(7, 2) && context.server_info(c"commandstats").text(c"cmdstat_module|unload").is_some()
    {
        note_unloaded_module();
    }
}

/// The copies of one user's sets of rules, with the description that they were made from.
struct Copies {
    description: OwnedText,
    selectors: Vec<Rc<AclUser>>,
}

/// A cache of the copies that were made most recently, newest first. Making copies takes far longer than a command.
static COPIES: Locked<VecDeque<Copies>> = Locked::new(VecDeque::new());
const MOST_COPIES: usize = 256;

/// Returns the user's main rules and each of its selectors, each as a user of its own. Returns `None` if the user has
/// no selectors, or if the server cannot describe it.
pub(super) fn selectors_of(context: &Context, user: &AclUser) -> Option<Vec<Rc<AclUser>>> {
    let description = user.description()?;
    // No key or channel pattern contains a space, so a space and a parenthesis can only be the start of a selector.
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

/// Cuts a description of the form `rules (rules) (rules)` into its sets of rules, without the parentheses.
fn split(description: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    let ends = memchr::memmem::find_iter(description, b" (").chain([description.len()]);
    ends.map(move |end| {
        let part = if start == 0 { &description[..end] } else { &description[start..end - ")".len()] };
        start = end + " (".len();
        part
    })
}
