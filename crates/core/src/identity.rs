//! Tells one stored value from any other that is, or later will be, under the same key.

use std::sync::{Arc, Weak};

/// A token whose address stands for one value. A clone of a value is another value, and so gets a new token.
#[derive(Default)]
pub struct Identity(Arc<()>);

impl Identity {
    /// A handle that is alive exactly as long as the value is. Two handles of one value are `ptr_eq`.
    pub fn handle(&self) -> Weak<()> {
        Arc::downgrade(&self.0)
    }
}

impl Clone for Identity {
    fn clone(&self) -> Self {
        Self::default()
    }
}
