//! The server's log.
//!
//! Under the server's setting `hide-user-data-from-log`, no key, id or text of a file may be written to it.

use super::c::c_line;
use super::context::DETACHED;
use std::sync::atomic::{AtomicBool, Ordering};

/// A copy of the server's setting, which any thread can read.
static HIDES_USER_DATA: AtomicBool = AtomicBool::new(true);

#[derive(Clone, Copy)]
pub enum Level {
    Notice,
    Warning,
}

pub(crate) fn set_log_hides_user_data(hides: bool) {
    HIDES_USER_DATA.store(hides, Ordering::Relaxed);
}

pub(crate) fn log_hides_user_data() -> bool {
    HIDES_USER_DATA.load(Ordering::Relaxed)
}

/// Writes `in_full`, which may hold users' data, or `without_data` if the server hides such data.
pub fn log_user_data(level: Level, in_full: &str, without_data: &str) {
    log(level, if log_hides_user_data() { without_data } else { in_full });
}

/// Writes one line to the server's log, from any thread. It must hold nothing that a user has sent.
pub(crate) fn log(level: Level, message: &str) {
    let level = match level {
        Level::Notice => c"notice",
        Level::Warning => c"warning",
    };
    let context = DETACHED.load(Ordering::Acquire);
    let line = c_line(message);
    // SAFETY: logging needs no lock and accepts a null context; "%s" takes one C string.
    unsafe { api!(RedisModule_Log)(context, level.as_ptr(), c"%s".as_ptr(), line.as_ptr()) }
}
