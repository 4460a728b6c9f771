//! Asks the server about the connection that makes the running call. A script has none, and neither has a module.

use super::c::OK;
use super::context::Context;
use super::text::{OwnedText, Text};
use redis_module::raw;

impl Context {
    fn client_id(&self) -> u64 {
        // SAFETY: the context is valid.
        unsafe { api!(RedisModule_GetClientId)(self.0) }
    }

    /// Returns the name of the connection's user, or `None` if the caller has no connection with a user.
    pub(crate) fn user_of_connection(&self) -> Option<OwnedText> {
        // SAFETY: the context is valid. The result is a string that the caller owns, or null if no connection with a
        // user has this client id.
        let name = unsafe { api!(RedisModule_GetClientUserNameById)(self.0, self.client_id()) };
        (!name.is_null()).then(|| OwnedText(Text(name)))
    }

    /// Returns false only if the caller is known to keep no client-side cache. For a caller without a connection to ask
    /// about, it returns true.
    pub(crate) fn may_be_tracked(&self) -> bool {
        if self.user_of_connection().is_none() {
            return true;
        }
        // SAFETY: the structure holds only integers, for which zero bytes are valid.
        let mut client: raw::RedisModuleClientInfo = unsafe { std::mem::zeroed() };
        client.version = 1;
        // SAFETY: the structure is of the version that it names, and the client has a connection, as the check above
        // has shown. Without one, Valkey 9.1 crashes here.
        let status =
            unsafe { api!(RedisModule_GetClientInfoById)((&raw mut client).cast(), self.client_id()) };
        status != OK || client.flags & raw::REDISMODULE_CLIENTINFO_FLAG_TRACKING as u64 != 0
    }
}
