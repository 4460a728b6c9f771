//! Lets the program that uses this crate, the *host*, step in during long work: to pause a busy thread, and to free
//! large values elsewhere. Without a host, as in tests and in the client, long work runs straight through and memory is
//! freed in place.

use std::sync::OnceLock;

/// The two functions through which the program that uses this crate steps in during long work.
pub struct Host {
    /// Lets other threads run on the calling thread's processor core.
    pub give_way: fn(),
    /// Drops a value that takes long to free, on a thread of the host's choosing.
    pub free_large: fn(Box<dyn Send>),
}

static HOST: OnceLock<Host> = OnceLock::new();

/// Installs the host's functions for the whole process. A second call has no effect.
pub fn set_host(host: Host) {
    HOST.get_or_init(|| host);
}

/// Offers the processor core to other threads, if there is a host. Long work calls this every few microseconds.
#[inline]
pub fn give_way() {
    if let Some(host) = HOST.get() {
        (host.give_way)();
    }
}

/// Passes on the items of an iterator, and offers the core to other threads once for every few of them.
#[inline]
pub fn giving_way<T>(items: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
    const ITEMS_BETWEEN_OFFERS: usize = 16;
    items.enumerate().map(|(number, item)| {
        if number % ITEMS_BETWEEN_OFFERS == 0 {
            give_way();
        }
        item
    })
}

/// Hands a value that takes long to free to the host. Without a host, the value is dropped at once.
pub(crate) fn free_large(garbage: Box<dyn Send>) {
    if let Some(host) = HOST.get() {
        (host.free_large)(garbage);
    }
}
