//! Writes to the server's log.
//!
//! If the server's setting `hide-user-data-from-log` is on, the log must not show any key, id or text from a file. So
//! other crates can only log through [`log_user_data`], which takes each message with and without such data.

use super::c::c_line;
use super::context::DETACHED;
use std::sync::atomic::{AtomicBool, Ordering};

/// A copy of the server's setting `hide-user-data-from-log`, which any thread can read without the server's lock.
static HIDES_USER_DATA: AtomicBool = AtomicBool::new(true);

/// The severity of a line in the server's log.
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

/// Writes one line to the server's log, from any thread. The line is `in_full`, which may contain users' data, or
/// `without_data` if the server is set to hide such data.
pub fn log_user_data(level: Level, in_full: &str, without_data: &str) {
    log(level, if log_hides_user_data() { without_data } else { in_full });
}

/// Writes one line to the server's log, from any thread. The message must not contain anything that a user has sent.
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
