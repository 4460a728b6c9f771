//! Work off the main thread. Workers never touch keys, and hold no lock that a
//! forked child could need.

use super::job::Job;
use super::slices::{Effect, Step};
use super::yielding::become_worker;
use crate::settings;
use reco_base::error::{Result, error};
use reco_server::Context;
use std::num::NonZero;
use std::sync::OnceLock;
use std::sync::mpsc::{self, Receiver, SyncSender, TryRecvError};

pub const WAIT_FOR_WORKER: &str = "a worker thread";

/// The threads that parse, started by the first load.
pub fn parsers() -> Result<&'static rayon::ThreadPool> {
    static POOL: OnceLock<rayon::ThreadPool> = OnceLock::new();
    if let Some(pool) = POOL.get() {
        return Ok(pool);
    }
    let threads = match settings::THREADS.get() {
        0 => default_threads(std::thread::available_parallelism().map_or(1, NonZero::get)),
        threads => threads as usize,
    };
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .thread_name(|_| "reco-parse".into())
        .start_handler(|_| become_worker())
        .build()
        .map_err(|cause| error!("no thread could be started: {cause}"))?;
    Ok(POOL.get_or_init(|| pool))
}

/// Leaves a core to the main thread, unless that would halve the speed.
fn default_threads(cores: usize) -> usize {
    if cores <= 2 { cores } else { (cores - 1).min(4) }
}

/// Nobody reads the stream any more.
pub struct Abandoned;

/// The worker's end of a [`Stream`].
pub struct Outlet<T>(SyncSender<T>);

impl<T> Outlet<T> {
    /// Waits while the queue is full.
    pub fn send(&self, item: T) -> Result<(), Abandoned> {
        self.0.send(item).map_err(|_| Abandoned)?;
        reco_server::wake();
        Ok(())
    }
}

/// What a thread of its own sends to the main thread, through a queue of bounded length.
pub struct Stream<T>(Receiver<T>);

impl<T: Send + 'static> Stream<T> {
    pub fn spawn(
        queue_len: usize,
        produce: impl FnOnce(&Outlet<T>) -> Result<(), Abandoned> + Send + 'static,
    ) -> Result<Self> {
        let (sender, receiver) = mpsc::sync_channel(queue_len);
        let run = move || {
            become_worker();
            // A job that has ended needs no word of it.
            let _ = produce(&Outlet(sender));
        };
        let spawned = std::thread::Builder::new().name("reco-job".into()).spawn(run);
        spawned.map_err(|cause| error!("no thread could be started: {cause}"))?;
        Ok(Self(receiver))
    }

    /// The next item, if it is ready. Asking after the last one, or after a panic, is an error.
    pub fn try_next(&self) -> Result<Option<T>> {
        match self.0.try_recv() {
            Ok(item) => Ok(Some(item)),
            Err(TryRecvError::Empty) => Ok(None),
            Err(TryRecvError::Disconnected) => Err(reco_server::internal_error()),
        }
    }
}

impl Job {
    /// Waits for `work` to run on a thread.
    pub(in crate::jobs) async fn on_worker<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        self.on_worker_attended(work, |_| Ok(Step::Wait(WAIT_FOR_WORKER))).await
    }

    /// The same, with a step that runs in each slice until the work is done.
    pub(in crate::jobs) async fn on_worker_attended<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
        mut meanwhile: impl FnMut(&Context) -> Result<Step<T>>,
    ) -> Result<T> {
        let result = Stream::spawn(1, |outlet| outlet.send(work()))?;
        self.slices(Effect::Reads, |slice| match result.try_next()? {
            Some(result) => Ok(Step::Done(result)),
            None => meanwhile(slice),
        })
        .await
    }
}
