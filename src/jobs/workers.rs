//! Work off the main thread. Workers never touch keys, and hold no lock that a
//! forked child could need.

use super::Job;
use super::slices::{Effect, Step};
use crate::error::{Result, error};
use crate::{pacing, server, settings};
use std::num::NonZero;
use std::sync::OnceLock;
use std::sync::mpsc::{self, Receiver, TryRecvError};

pub const WAIT: &str = "a worker thread";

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
        .start_handler(|_| pacing::become_worker())
        .build()
        .map_err(|cause| error!("no thread could be started: {cause}"))?;
    Ok(POOL.get_or_init(|| pool))
}

/// Leaves a core to the main thread, unless that would halve the speed.
fn default_threads(cores: usize) -> usize {
    if cores <= 2 { cores } else { (cores - 1).min(4) }
}

/// What a thread of its own sends to the main thread, through a queue of bounded length.
pub struct Stream<T>(Receiver<T>);

impl<T: Send + 'static> Stream<T> {
    /// `produce` is given a function that sends, and that answers false once nobody is listening.
    pub fn spawn(
        queue_len: usize,
        produce: impl FnOnce(&dyn Fn(T) -> bool) + Send + 'static,
    ) -> Result<Self> {
        let (sender, receiver) = mpsc::sync_channel(queue_len);
        let run = move || {
            pacing::become_worker();
            produce(&|item| sender.send(item).inspect(|()| server::wake()).is_ok());
        };
        let spawned = std::thread::Builder::new().name("reco-job".into()).spawn(run);
        spawned.map(|_| Self(receiver)).map_err(|cause| error!("no thread could be started: {cause}"))
    }

    /// The next item, if it is ready. Asking after the last one, or after a panic, is an error.
    pub fn try_next(&self) -> Result<Option<T>> {
        match self.0.try_recv() {
            Ok(item) => Ok(Some(item)),
            Err(TryRecvError::Empty) => Ok(None),
            Err(TryRecvError::Disconnected) => Err(server::internal_error()),
        }
    }
}

impl Job {
    /// Waits for `work` to run on a thread.
    pub(super) async fn on_worker<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        self.on_worker_watched(work, || {}).await
    }

    /// The same, calling `meanwhile` on the main thread now and then.
    pub(super) async fn on_worker_watched<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
        meanwhile: impl Fn(),
    ) -> Result<T> {
        let result = Stream::spawn(1, |send| _ = send(work()))?;
        self.slices(Effect::Reads, |_| {
            meanwhile();
            Ok(result.try_next()?.map_or(Step::Wait(WAIT), Step::Done))
        })
        .await
    }
}
