//! Helpers for the conventions of the C API: status codes, strings that end in a zero byte, and `errno`.

use reco_base::error::one_line;

/// The status with which an API function or a callback reports success.
pub(crate) const OK: i32 = redis_module::raw::REDISMODULE_OK as i32;

/// The status with which an API function or a callback reports failure.
pub(crate) const ERR: i32 = redis_module::raw::REDISMODULE_ERR as i32;

/// Converts text to a C string. Control characters are escaped, so the result is always one line.
pub(crate) fn c_line(text: &str) -> std::ffi::CString {
    std::ffi::CString::new(one_line(text)).unwrap_or_default()
}

/// Converts text to a one-line C string that is never freed, so that the server may keep the pointer.
pub(crate) fn kept_c_line(text: &str) -> *const std::ffi::c_char {
    c_line(text).into_raw()
}

/// Returns this thread's `errno`, in which some API functions say why they failed.
pub(crate) fn last_errno() -> i32 {
    std::io::Error::last_os_error().raw_os_error().unwrap_or_default()
}
