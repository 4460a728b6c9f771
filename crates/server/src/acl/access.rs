//! Spells what a call does with a key as the server's flags, and as words for an error.

use reco_base::args::Access;
use redis_module::raw;

/// The flags that ACL rules look at.
pub(crate) fn permission_flags(access: Access) -> u32 {
    match access {
        Access::Read => raw::REDISMODULE_CMD_KEY_ACCESS,
        Access::Write => raw::REDISMODULE_CMD_KEY_UPDATE,
        Access::ReadWrite => raw::REDISMODULE_CMD_KEY_ACCESS | raw::REDISMODULE_CMD_KEY_UPDATE,
    }
}

/// The flags with which a key is declared to the server.
pub(crate) fn key_spec_flags(access: Access) -> u32 {
    let kind = if access == Access::Read { raw::REDISMODULE_CMD_KEY_RO } else { raw::REDISMODULE_CMD_KEY_RW };
    kind | permission_flags(access)
}

pub(super) fn verb_for(access: Access) -> &'static str {
    match access {
        Access::Read => "read",
        Access::Write => "write",
        Access::ReadWrite => "read and write",
    }
}
