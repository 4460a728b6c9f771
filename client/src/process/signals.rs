//! Cancels the loads that are still waiting for pieces when the process is told to end. Left open, each would keep
//! the next load of its index waiting for `reco.max-wait-seconds`.

use reco_client::caller::{Cancellation, OpenLoad};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};
use std::thread::JoinHandle;

const ENDING_SIGNALS: [i32; 2] = [SIGINT, SIGTERM];

/// The loads that are being sent in pieces. The reference to a load dies when its upload ends.
type OpenLoads = Mutex<Vec<Weak<dyn OpenLoad>>>;

/// A [`Cancellation`] that is requested by `SIGINT` or `SIGTERM`. On either, it cancels the open loads, and then ends
/// the process as the signal would have.
///
/// It installs its handlers only when the first load opens, since until then a signal leaves nothing to clean up.
#[derive(Default)]
pub struct SignalWatch {
    /// The signal handler itself sets this flag, without waiting for a thread to wake. Ctrl-C also ends the program
    /// that writes to a pipe, so the flag must be set by the time that the library sees the end of that pipe.
    has_signal: Arc<AtomicBool>,
    open_loads: Arc<OpenLoads>,
    /// The thread that waits for a signal. It is `None` if the handlers could not be installed, and a signal then ends
    /// the process at once.
    watcher: OnceLock<Option<JoinHandle<()>>>,
}

fn lock(loads: &OpenLoads) -> MutexGuard<'_, Vec<Weak<dyn OpenLoad>>> {
    loads.lock().unwrap_or_else(PoisonError::into_inner)
}

impl SignalWatch {
    fn install_handlers(&self) -> io::Result<JoinHandle<()>> {
        let mut signals = Signals::new(ENDING_SIGNALS)?;
        let open_loads = self.open_loads.clone();
        let watcher = std::thread::spawn(move || {
            let Some(signal) = signals.forever().next() else { return };
            let open_loads = lock(&open_loads);
            for load in open_loads.iter().filter_map(Weak::upgrade) {
                load.cancel();
            }
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        });
        for signal in ENDING_SIGNALS {
            signal_hook::flag::register(signal, self.has_signal.clone())?;
        }
        Ok(watcher)
    }

    /// Returns at once if no signal has come. Otherwise it waits to be ended by the signal, so that the process does
    /// not go on to print a result and exit with a code of its own.
    pub fn yield_to_signal(self) {
        if self.is_requested()
            && let Some(Some(watcher)) = self.watcher.into_inner()
        {
            let _ = watcher.join();
        }
    }
}

impl Cancellation for SignalWatch {
    fn is_requested(&self) -> bool {
        self.has_signal.load(Ordering::SeqCst)
    }

    fn note_open_load(&self, load: Weak<dyn OpenLoad>) {
        lock(&self.open_loads).push(load);
        self.watcher.get_or_init(|| self.install_handlers().ok());
    }
}
