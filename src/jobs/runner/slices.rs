//! Runs a job's work on keys as *steps*: functions that are called on the main thread, once in each of the job's turns,
//! until they say that they are done.
//!
//! Before a command, the server checks whether it may write. Before a timer it checks nothing. So everything that makes
//! a write unsafe is checked here, each time before a step is called.

use super::job::Job;
use super::outflow::{allowance, note_sent, replicas_are_behind};
use super::queue::deadline;
use crate::settings;
use reco_base::error::{Code, Result};
use reco_server::{Context, Flag, Keyspace, Text};
use std::ops::{Deref, DerefMut};
use std::task::Poll;
use std::time::Instant;

/// What a step does to the data, which decides the conditions under which it may run.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    /// The step writes nothing, so it can always run.
    Reads,
    /// The step writes, but frees memory or takes next to none. It may run while the server is over `maxmemory`.
    Shrinks,
    /// The step writes and takes memory, so it must wait while the server is over `maxmemory`.
    Grows,
}

/// The result of one call of a step, which says whether and when to call it again.
pub enum Step<T> {
    /// The step has finished, with this result.
    Done(T),
    /// The step has more to do, and wants another turn as soon as possible.
    More,
    /// The step is waiting for what the text names, such as "a worker thread". If the job makes no progress for
    /// `reco.max-wait-seconds`, it is interrupted.
    Wait(&'static str),
    /// The step is waiting for what the text names, but with no time limit. This is for a wait that is sure to end, or
    /// that has a limit of its own.
    Idle(&'static str),
}

/// A step's access to the keys during one turn, with its limits on time and on replicated bytes. It can be used as the
/// [`Keyspace`].
pub struct Slice<'a> {
    keyspace: &'a mut Keyspace,
    deadline: Instant,
    /// How many bytes the step may replicate before the replicas' buffers must be looked at again.
    allowance: u64,
    /// How many bytes the step has replicated in this call.
    sent: u64,
}

impl Deref for Slice<'_> {
    type Target = Keyspace;

    fn deref(&self) -> &Keyspace {
        self.keyspace
    }
}

impl DerefMut for Slice<'_> {
    fn deref_mut(&mut self) -> &mut Keyspace {
        self.keyspace
    }
}

impl Slice<'_> {
    /// Returns true if the step should return, because the time is up or it has replicated as much as it may.
    pub fn is_over(&self) -> bool {
        self.sent >= self.allowance || Instant::now() >= self.deadline
    }

    /// Counts one replicated command whose arguments have this many bytes.
    pub fn count_sent(&mut self, bytes: usize) {
        /// A generous guess at the bytes of a command's name and of the protocol around its arguments.
        const FRAMING: u64 = 64;
        self.sent += bytes as u64 + FRAMING;
    }
}

/// Returns what a step with this effect has to wait for, or `None` if it can run now.
fn obstacle(context: &Context, effect: Effect, index_key: &Text) -> Option<&'static str> {
    if effect == Effect::Reads {
        return None;
    }
    if let Some(refusal) = refusal_to_write(context, index_key) {
        return Some(refusal);
    }
    if effect == Effect::Grows && context.is(Flag::OutOfMemory) {
        return Some("memory under maxmemory");
    }
    if replicas_are_behind(context) { Some("a replica to catch up") } else { None }
}

/// Returns what a primary has to wait for before it can take any write, such as "the end of a write pause", or `None`
/// if it can take one now. It does not consider `maxmemory`, or whether the server is a replica.
pub fn refusal_to_write(context: &Context, index_key: &Text) -> Option<&'static str> {
    if context.writes_paused() {
        return Some("the end of a write pause");
    }
    let Err(refusal) = context.require_writable(index_key) else { return None };
    Some(match refusal.code {
        Code::NoReplicas => "enough replicas for min-replicas-to-write",
        Code::ClusterDown => "the cluster to be up",
        _ => "the server to write to its disk again",
    })
}

/// A job's progress at the last moment when it was not stuck. A wait is timed from this moment.
struct LastProgress {
    progress: (u64, u64),
    at: Instant,
}

impl LastProgress {
    fn now(job: &Job) -> Self {
        Self { progress: job.progress.get(), at: Instant::now() }
    }
}

impl Job {
    /// Calls `step` once in each of the job's turns until it is done, and returns its result. A turn in which the
    /// server cannot take the step's `effect` is skipped. Fails if the step does, if the job is stopped, or if it waits
    /// too long.
    ///
    /// A step should do at least one unit of work in each call, however little time is left, so that every job
    /// advances.
    pub(in crate::jobs) async fn slices<T>(
        &self,
        effect: Effect,
        mut step: impl FnMut(&mut Slice) -> Result<Step<T>>,
    ) -> Result<T> {
        let mut last_progress = LastProgress::now(self);
        std::future::poll_fn(|_| {
            match reco_server::with_tick_keyspace(|keyspace| self.run_step(keyspace, effect, &mut step)) {
                Err(error) => return Poll::Ready(Err(error)),
                Ok(Step::Done(value)) => return Poll::Ready(Ok(value)),
                Ok(Step::Wait(what)) if last_progress.progress == self.progress.get() => {
                    let limit = settings::MAX_WAIT_SECONDS.get();
                    if last_progress.at.elapsed().as_secs() >= limit {
                        let cause = format!("it waited {limit} s (reco.max-wait-seconds) for {what}");
                        return Poll::Ready(Err(self.interrupted(cause)));
                    }
                }
                Ok(Step::Wait(_) | Step::Idle(_)) => last_progress = LastProgress::now(self),
                Ok(Step::More) => {
                    last_progress = LastProgress::now(self);
                    reco_server::wake();
                }
            }
            Poll::Pending
        })
        .await
    }

    /// Calls `step` once. If the server cannot take the step's effect now, it returns [`Step::Wait`] without calling
    /// it.
    fn run_step<T>(
        &self,
        keyspace: &mut Keyspace,
        effect: Effect,
        step: impl FnOnce(&mut Slice) -> Result<Step<T>>,
    ) -> Result<Step<T>> {
        self.require_not_stopped()?;
        if effect != Effect::Reads && keyspace.is(Flag::Replica) {
            return Err(self.interrupted("the server is a replica"));
        }
        let outcome = match obstacle(keyspace, effect, &self.key) {
            Some(obstacle) => Step::Wait(obstacle),
            None => {
                let mut slice =
                    Slice { deadline: deadline(keyspace), allowance: allowance(keyspace), keyspace, sent: 0 };
                let outcome = step(&mut slice);
                note_sent(&slice, slice.sent);
                outcome?
            }
        };
        self.waiting_for.set(match outcome {
            Step::Wait(what) | Step::Idle(what) => Some(what),
            Step::Done(_) | Step::More => None,
        });
        Ok(outcome)
    }

    /// Calls `step` once, as soon as the server can take its `effect`, and returns its result. That can be within the
    /// present turn.
    pub(in crate::jobs) async fn slice<T>(
        &self,
        effect: Effect,
        mut step: impl FnMut(&mut Slice) -> Result<T>,
    ) -> Result<T> {
        self.slices(effect, |slice| step(slice).map(Step::Done)).await
    }
}
