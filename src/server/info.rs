//! What the server asks of the module for `INFO`.

use super::entry::hooks;
use super::{Context, OK, c_line, guard};
use redis_module::raw::RedisModuleInfoCtx;
use std::ffi::c_int;
use std::fmt::Display;

/// The module's section of `INFO`.
pub struct Info(*mut RedisModuleInfoCtx);

impl Info {
    pub fn field(&self, name: &str, value: impl Display) {
        // Clients read a value with `=` in it as a list of fields.
        let value = c_line(&value.to_string().replace('=', "\\x3d"));
        // SAFETY: the context is live during the callback, and both strings are copied.
        unsafe { api!(RedisModule_InfoAddFieldCString)(self.0, c_line(name).as_ptr(), value.as_ptr()) };
    }
}

pub(super) unsafe extern "C" fn on_info(info: *mut RedisModuleInfoCtx, for_crash_report: c_int) {
    // A crash report is written without the lock, and from any thread.
    if for_crash_report == 0 {
        guard(|| {
            // SAFETY: the context is live. An empty name gives the section the module's.
            if unsafe { api!(RedisModule_InfoAddSection)(info, c"".as_ptr()) } == OK {
                let context = Context(super::context::DETACHED.load(std::sync::atomic::Ordering::Acquire));
                (hooks().info)(&context, &Info(info));
            }
        });
    }
}
