//! A wrapper for global state that is only used while the server's lock is held.

use super::context::Context;
use std::cell::RefCell;

/// A global value that the server's own lock protects, so that it needs no mutex. A mutex would be a risk: if it were
/// held when the server forks, it would stay locked in the child for ever.
pub struct Locked<T>(RefCell<T>);

// SAFETY: the value can only be reached with a `Context`, which proves that the thread holds the server's lock. So only
// one thread at a time uses it.
unsafe impl<T> Sync for Locked<T> {}

impl<T> Locked<T> {
    pub const fn new(value: T) -> Self {
        Self(RefCell::new(value))
    }

    /// Lends the value to `body`. The context is only there to prove that the server's lock is held. It panics if
    /// `body` asks for the same value again.
    pub fn with<R>(&self, _proof: &Context, body: impl FnOnce(&mut T) -> R) -> R {
        body(&mut self.0.borrow_mut())
    }
}
