//! Keeps a panic from unwinding into the server.

use reco_base::error::{Error, error};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Runs `body`, giving `None` if it panics. The panic hook has logged the cause by then.
pub fn guard<T>(body: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(body)).ok()
}

/// What a user is told when [`guard`] caught a panic.
pub fn internal_error() -> Error {
    error!("internal error in the reco module; the server's log has the details")
}
