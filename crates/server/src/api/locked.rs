//! State that belongs to whoever holds the server's lock.

use super::context::Context;
use std::cell::RefCell;

/// Module state that the server's own lock protects. Unlike a mutex, it cannot be held at a fork.
pub struct Locked<T>(RefCell<T>);

// SAFETY: the value is reached only with a `Context`, so by one thread at a time.
unsafe impl<T> Sync for Locked<T> {}

impl<T> Locked<T> {
    pub const fn new(value: T) -> Self {
        Self(RefCell::new(value))
    }

    pub fn with<R>(&self, _proof: &Context, body: impl FnOnce(&mut T) -> R) -> R {
        body(&mut self.0.borrow_mut())
    }
}
