//! Translates an [`Access`] into the server's key flags, and into words for an error message.

use reco_base::args::Access;
use redis_module::raw;

/// Returns the key flags by which the server's ACL check tells a read from a write.
pub(crate) fn permission_flags(access: Access) -> u32 {
    match access {
        Access::Read => raw::REDISMODULE_CMD_KEY_ACCESS,
        Access::Write => raw::REDISMODULE_CMD_KEY_UPDATE,
        Access::ReadWrite => raw::REDISMODULE_CMD_KEY_ACCESS | raw::REDISMODULE_CMD_KEY_UPDATE,
    }
}

/// Returns the flags with which to declare a command's key to the server: the permissions that the command needs, and
/// whether it only reads the value or also changes it.
pub(crate) fn key_spec_flags(access: Access) -> u32 {
    let kind = if access == Access::Read { raw::REDISMODULE_CMD_KEY_RO } else { raw::REDISMODULE_CMD_KEY_RW };
    kind | permission_flags(access)
}

/// Returns the verb for this access in a message such as "user may not read the key".
pub(super) fn verb_for(access: Access) -> &'static str {
    match access {
        Access::Read => "read",
        Access::Write => "write",
        Access::ReadWrite => "read and write",
    }
}
