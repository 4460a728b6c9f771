//! Runs a job's long computations on *workers*, which are threads other than the server's main thread.
//!
//! A worker never touches keys. It also holds no lock that saving needs, because a lock that is held when the server
//! forks stays locked in the child.

use super::job::Job;
use super::slices::{Effect, Step};
use super::yielding::become_worker;
use reco_base::error::{Result, error};
use reco_server::Context;
use std::sync::mpsc::{self, Receiver, SyncSender, TryRecvError};

/// What `RECO.JOBS` shows that a job is waiting for, while a worker computes its next result.
pub const WAIT_FOR_WORKER: &str = "a worker thread";

/// The error that a worker gets when it sends to a [`Stream`] that has been dropped, as when its job has ended.
pub struct Abandoned;

/// The worker's end of a [`Stream`].
pub struct Outlet<T>(SyncSender<T>);

impl<T> Outlet<T> {
    /// Sends an item to the main thread, and asks for a tick. It waits while the stream's queue is full.
    pub fn send(&self, item: T) -> Result<(), Abandoned> {
        self.0.send(item).map_err(|_| Abandoned)?;
        reco_server::wake();
        Ok(())
    }
}

/// The main thread's end of a queue of bounded length, which a worker thread of its own fills.
pub struct Stream<T>(Receiver<T>);

impl<T: Send + 'static> Stream<T> {
    /// Starts a thread that runs `produce`, and returns the stream of what that sends. At most `queue_len` items wait
    /// in the stream. Fails if no thread can be started.
    pub fn spawn(
        queue_len: usize,
        produce: impl FnOnce(&Outlet<T>) -> Result<(), Abandoned> + Send + 'static,
    ) -> Result<Self> {
        let (sender, receiver) = mpsc::sync_channel(queue_len);
        let run = move || {
            become_worker();
            // The only possible error is that the job has dropped the stream, and then there is nobody to tell.
            let _ = produce(&Outlet(sender));
        };
        let spawned = std::thread::Builder::new().name("reco-job".into()).spawn(run);
        spawned.map_err(|cause| error!("no thread could be started: {cause}"))?;
        Ok(Self(receiver))
    }

    /// Returns the next item, or `None` if the worker has not sent it yet. Fails if the worker has ended or panicked
    /// and no item is left, so the caller must know which item is the last.
    pub fn try_next(&self) -> Result<Option<T>> {
        match self.0.try_recv() {
            Ok(item) => Ok(Some(item)),
            Err(TryRecvError::Empty) => Ok(None),
            Err(TryRecvError::Disconnected) => Err(reco_server::internal_error()),
        }
    }
}

impl Job {
    /// Runs `work` on a new thread, and returns its result. If the job is stopped first, this fails at once, and the
    /// thread goes on until `work` returns.
    pub(in crate::jobs) async fn on_worker<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        self.on_worker_attended(work, |_| Ok(Step::Wait(WAIT_FOR_WORKER))).await
    }

    /// Runs `work` on a new thread, and returns its result. Until that is ready, it calls `meanwhile` on the main
    /// thread in each of the job's turns, for example to note the worker's progress.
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
