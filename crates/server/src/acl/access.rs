//! What a call does with a key.

use redis_module::raw;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    ReadWrite,
}

impl Access {
    /// The flags that ACL rules look at.
    pub(crate) fn permission_flags(self) -> u32 {
        match self {
            Self::Read => raw::REDISMODULE_CMD_KEY_ACCESS,
            Self::Write => raw::REDISMODULE_CMD_KEY_UPDATE,
            Self::ReadWrite => raw::REDISMODULE_CMD_KEY_ACCESS | raw::REDISMODULE_CMD_KEY_UPDATE,
        }
    }

    pub(crate) fn key_spec_flags(self) -> u32 {
        let kind = if self == Self::Read { raw::REDISMODULE_CMD_KEY_RO } else { raw::REDISMODULE_CMD_KEY_RW };
        kind | self.permission_flags()
    }

    pub(super) fn verb(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::ReadWrite => "read and write",
        }
    }
}
