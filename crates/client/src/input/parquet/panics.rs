//! Catches the panics of the `parquet` crate, which panics on some damaged files and on types that it cannot convert.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

thread_local!(static IS_CATCHING: Cell<bool> = const { Cell::new(false) });

/// Whether a panic on this thread would be caught by the library, and reported as an unreadable Parquet file.
///
/// Rust prints a panic before anything can catch it, and only the process's panic hook can prevent that. The library
/// leaves the hook alone, so a program that wants no such output should stay silent in its hook while this is true.
pub fn is_catching_panics() -> bool {
    IS_CATCHING.get()
}

/// Runs `work` and returns its result, or `None` if it panics.
pub fn catching_panics<T>(work: impl FnOnce() -> T) -> Option<T> {
    IS_CATCHING.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CATCHING.set(false);
    result.ok()
}
