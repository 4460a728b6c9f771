//! The C side's conventions: statuses, strings and `errno`.

use reco_base::error::one_line;

pub(crate) const OK: i32 = redis_module::raw::REDISMODULE_OK as i32;

pub(crate) const ERR: i32 = redis_module::raw::REDISMODULE_ERR as i32;

/// Text as a C string of one line.
pub(crate) fn c_line(text: &str) -> std::ffi::CString {
    std::ffi::CString::new(one_line(text)).unwrap_or_default()
}

/// The same, for as long as the module is loaded.
pub(crate) fn kept_c_line(text: &str) -> *const std::ffi::c_char {
    c_line(text).into_raw()
}

/// Why the last call of the API failed, where it says so in `errno`.
pub(crate) fn last_errno() -> i32 {
    std::io::Error::last_os_error().raw_os_error().unwrap_or_default()
}
