//! The server's log.

use super::c::c_line;
use super::context::DETACHED;
use std::sync::atomic::Ordering;

#[derive(Clone, Copy)]
pub enum Level {
    Notice,
    Warning,
}

/// Writes one line to the server's log, from any thread.
pub fn log(level: Level, message: &str) {
    let level = match level {
        Level::Notice => c"notice",
        Level::Warning => c"warning",
    };
    let context = DETACHED.load(Ordering::Acquire);
    let line = c_line(message);
    // SAFETY: logging needs no lock and accepts a null context; "%s" takes one C string.
    unsafe { api!(RedisModule_Log)(context, level.as_ptr(), c"%s".as_ptr(), line.as_ptr()) }
}
