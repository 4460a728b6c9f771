//! Key permissions for the keys that a command cannot declare, such as an index's row keys.

use super::{Context, OK, OwnedText, Text};
use crate::error::{Result, fail, quoted};
use redis_module::raw;
use std::ffi::c_int;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

/// A user, by name: its rules can change, and it can be deleted, while its job runs.
pub struct User(OwnedText);

impl User {
    /// The caller of a command that neither a primary nor the AOF can send: those have no user.
    pub fn calling(context: &Context) -> Result<Self> {
        if context.is_replayed() {
            fail!("this command cannot be replayed");
        }
        // SAFETY: a client that is neither of those has a user. Newer servers answer null if not.
        let name = unsafe { api!(RedisModule_GetCurrentUserName)(context.0) };
        if name.is_null() {
            fail!(NoPerm, "this command needs a user");
        }
        Ok(Self(OwnedText(Text(name))))
    }

    fn check(&self, context: &Context, key: &Text, access: Access, log_denial: bool) -> bool {
        let flags = match access {
            Access::Read => raw::REDISMODULE_CMD_KEY_ACCESS,
            Access::Write => raw::REDISMODULE_CMD_KEY_UPDATE,
        };
        // SAFETY: the lock is held, so the user exists until its handle is freed below.
        unsafe {
            let user = api!(RedisModule_GetModuleUserFromUserName)(self.0.0.0);
            if user.is_null() {
                return false;
            }
            let allowed = api!(RedisModule_ACLCheckKeyPermissions)(user, key.0, flags as c_int) == OK;
            if !allowed && log_denial {
                let reason = raw::RedisModuleACLLogEntryReason_REDISMODULE_ACL_LOG_KEY;
                api!(RedisModule_ACLAddLogEntry)(context.0, user, key.0, reason);
            }
            api!(RedisModule_FreeModuleUser)(user);
            allowed
        }
    }

    pub fn may(&self, context: &Context, access: Access, key: &Text) -> bool {
        self.check(context, key, access, false)
    }

    /// Fails with `NOPERM`, and leaves an entry in `ACL LOG`, unless the user has that access.
    pub fn require(&self, context: &Context, access: Access, key: &Text) -> Result<()> {
        if !self.check(context, key, access, true) {
            let verb = if access == Access::Read { "read" } else { "write" };
            fail!(NoPerm, "user {} may not {verb} the key {}", quoted(self.0.bytes()), quoted(key.bytes()));
        }
        Ok(())
    }

    /// True for `~*`, which spares checking keys one by one. No narrower pattern matches both probes.
    pub fn may_all(&self, context: &Context, access: Access) -> bool {
        [&b""[..], b"\xff\0 any:{key}"].iter().all(|probe| self.may(context, access, &OwnedText::new(probe)))
    }
}

impl Clone for User {
    fn clone(&self) -> Self {
        Self(self.0.retain())
    }
}

impl PartialEq for User {
    fn eq(&self, other: &Self) -> bool {
        self.0.bytes() == other.0.bytes()
    }
}
