//! Writes the module's section of `INFO`.

use crate::api::c_line;
use redis_module::raw::RedisModuleInfoCtx;
use std::fmt::Display;

/// The module's section of an `INFO` reply, while it is being written.
pub struct Info(pub(super) *mut RedisModuleInfoCtx);

impl Info {
    /// Adds a field to the section. The server puts the module's name in front of `name`.
    pub fn field(&self, name: &str, value: impl Display) {
        // Client libraries would take a value with `=` in it for a list of fields, so that character is escaped.
        let value = c_line(&value.to_string().replace('=', "\\x3d"));
        // SAFETY: the context is valid during the callback, and both strings are copied.
        unsafe { api!(RedisModule_InfoAddFieldCString)(self.0, c_line(name).as_ptr(), value.as_ptr()) };
    }
}
