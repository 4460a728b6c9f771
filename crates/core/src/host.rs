//! Two things that the program around the models may do for them. Without a host, as in tests and in
//! the client, long work runs straight through and memory is freed in place.

use std::sync::OnceLock;

pub struct Host {
    /// Lets other threads have the core.
    pub give_way: fn(),
    /// Drops something that takes long to free, on a thread of the host's choosing.
    pub free_large: fn(Box<dyn Send>),
}

static HOST: OnceLock<Host> = OnceLock::new();

/// Only the first call counts.
pub fn set_host(host: Host) {
    HOST.get_or_init(|| host);
}

/// Called between pieces of work of a few microseconds.
#[inline]
pub fn give_way() {
    if let Some(host) = HOST.get() {
        (host.give_way)();
    }
}

pub(crate) fn free_large(garbage: Box<dyn Send>) {
    if let Some(host) = HOST.get() {
        (host.free_large)(garbage);
    }
}
