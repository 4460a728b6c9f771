//! Cancels the open streams when the client is told to end. Left open, each would keep the next load of its
//! index waiting for `reco.max-wait-seconds`.

use super::endpoint::Endpoint;
use super::node::Node;
use anyhow::{Result, ensure};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

/// A stream's server and job.
type OpenStream = (Endpoint, Option<u64>);

static OPEN_STREAMS: Mutex<Vec<Arc<OpenStream>>> = Mutex::new(Vec::new());
/// Without its handlers a signal still ends the client, so a failure here stops nothing.
static IS_INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| handle_signals().unwrap_or_default());

fn open_streams() -> MutexGuard<'static, Vec<Arc<OpenStream>>> {
    OPEN_STREAMS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn handle_signals() -> io::Result<Arc<AtomicBool>> {
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    std::thread::spawn(move || {
        for signal in &mut signals {
            let streams = open_streams();
            for (endpoint, job) in streams.iter().map(Arc::as_ref) {
                Node::new(endpoint.clone()).cancel(*job);
            }
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    let is_interrupted = Arc::<AtomicBool>::default();
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, is_interrupted.clone())?;
    }
    Ok(is_interrupted)
}

/// Ctrl-C also ends the program that writes to the pipe, which must not pass for the end of the file.
pub(super) fn require_no_interrupt() -> Result<()> {
    ensure!(!IS_INTERRUPTED.load(Ordering::SeqCst), "interrupted");
    Ok(())
}

/// While it lives, a signal cancels the job.
pub(super) struct CancelOnSignal(Arc<OpenStream>);

impl CancelOnSignal {
    pub fn new(node: &Node, job: Option<u64>) -> Self {
        LazyLock::force(&IS_INTERRUPTED);
        let stream = Arc::new((node.endpoint.clone(), job));
        open_streams().push(stream.clone());
        Self(stream)
    }
}

impl Drop for CancelOnSignal {
    fn drop(&mut self) {
        open_streams().retain(|stream| !Arc::ptr_eq(stream, &self.0));
    }
}
