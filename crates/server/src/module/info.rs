//! What the server asks of the module for `INFO`.

use crate::api::c_line;
use redis_module::raw::RedisModuleInfoCtx;
use std::fmt::Display;

/// The module's section of `INFO`.
pub struct Info(pub(super) *mut RedisModuleInfoCtx);

impl Info {
    pub fn field(&self, name: &str, value: impl Display) {
        // Clients read a value with `=` in it as a list of fields.
        let value = c_line(&value.to_string().replace('=', "\\x3d"));
        // SAFETY: the context is valid during the callback, and both strings are copied.
        unsafe { api!(RedisModule_InfoAddFieldCString)(self.0, c_line(name).as_ptr(), value.as_ptr()) };
    }
}
