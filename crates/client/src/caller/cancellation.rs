//! How a caller stops an operation.

use anyhow::{Result, ensure};
use std::sync::Weak;

/// The caller's way to stop an operation before its end.
///
/// An operation asks [`is_requested`](Self::is_requested) before each file, piece, page, index or batch of events,
/// and fails with the error `interrupted` if the answer is yes. A load whose file has been sent only in part is then
/// cancelled on the server. A job that has all that it needs is not cancelled, and the operation waits for its end.
pub trait Cancellation: Sync {
    fn is_requested(&self) -> bool;

    /// Takes note of a load whose file is about to be sent in pieces. The reference dies when the upload ends.
    ///
    /// An operation that is waiting for a silent pipe cannot notice a request to stop. A caller that is about to end
    /// the process should therefore cancel these loads itself. Left open, each would keep the next load of its index
    /// waiting for `reco.max-wait-seconds`.
    fn note_open_load(&self, _load: Weak<dyn OpenLoad>) {}
}

/// A load that has started on a server, and is waiting for more of its file.
pub trait OpenLoad: Send + Sync {
    /// Asks the server to cancel the load. It uses a connection of its own, so any thread may call it.
    fn cancel(&self);
}

/// A [`Cancellation`] that lets every operation run to its end.
pub struct NeverCancelled;

impl Cancellation for NeverCancelled {
    fn is_requested(&self) -> bool {
        false
    }
}

pub fn require_not_cancelled(cancellation: &dyn Cancellation) -> Result<()> {
    ensure!(!cancellation.is_requested(), "interrupted");
    Ok(())
}
