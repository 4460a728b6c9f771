//! Keeps a panic from unwinding into the server.

use reco_base::error::{Error, error};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Runs `body` and returns its result, or `None` if it panics. By then the panic hook has written the cause to the
/// server's log.
pub fn guard<T>(body: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(body)).ok()
}

/// Makes the error that a user gets for a bug in the module, such as a panic that [`guard`] has caught.
pub fn internal_error() -> Error {
    error!("internal error in the reco module; the server's log has the details")
}
