//! The traits that the library's caller implements, in order to follow an operation and to stop it.
//!
//! An operation tells its [`Observer`] of each warning, and asks it for a [`Task`] for each piece of work that can
//! take long. It then tells that task which [`Activity`] it is at, and how far. Between its steps, it asks its
//! [`Cancellation`] whether to go on.
//!
//! An operation works on each primary of a cluster from a thread of its own, so several threads may call the
//! observer and the cancellation at once.

mod cancellation;
mod progress;

pub(crate) use cancellation::require_not_cancelled;
pub use cancellation::{Cancellation, NeverCancelled, OpenLoad};
pub use progress::{Activity, Observer, Silent, Task};
