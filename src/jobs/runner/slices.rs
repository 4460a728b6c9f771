//! A job's short turns on the main thread. In each tick the running jobs share one slice of time.
//!
//! The server checks nothing for a timer, so everything that makes a write unsafe is checked here, before
//! each turn.

use super::job::Job;
use super::outflow::{allowance, note_sent, replicas_are_behind};
use super::queue::deadline;
use crate::settings;
use reco_base::error::{Code, Result};
use reco_server::{Context, Flag, Keyspace, Text};
use std::ops::{Deref, DerefMut};
use std::task::Poll;
use std::time::Instant;

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Reads,
    /// Writes that are allowed over `maxmemory`.
    Shrinks,
    Grows,
}

pub enum Step<T> {
    Done(T),
    /// Go on in the next slice.
    More,
    /// Nothing can be done until this arrives. A wait without progress is bounded.
    Wait(&'static str),
    /// The same, but with no time limit, for something that is sure to come.
    Idle(&'static str),
}

pub struct Slice<'a> {
    keyspace: &'a mut Keyspace,
    deadline: Instant,
    /// Bytes that may be replicated before the replicas' buffers are looked at again.
    allowance: u64,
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
    pub fn is_over(&self) -> bool {
        self.sent >= self.allowance || Instant::now() >= self.deadline
    }

    pub fn count_sent(&mut self, bytes: usize) {
        const FRAMING: u64 = 64;
        self.sent += bytes as u64 + FRAMING;
    }
}

/// What keeps a slice with this effect from running now.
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

/// What a primary waits for while it takes no write at all.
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

/// When a job was last seen to get on, and how far it was then.
struct Advance {
    progress: (u64, u64),
    at: Instant,
}

impl Advance {
    fn now(job: &Job) -> Self {
        Self { progress: job.progress.get(), at: Instant::now() }
    }
}

impl Job {
    /// Runs `step` once in each slice until it is done. A step does at least one unit of work,
    /// however little time is left, so that every job advances.
    pub(in crate::jobs) async fn slices<T>(
        &self,
        effect: Effect,
        mut step: impl FnMut(&mut Slice) -> Result<Step<T>>,
    ) -> Result<T> {
        let mut last_advance = Advance::now(self);
        std::future::poll_fn(|_| {
            match reco_server::with_tick_keyspace(|keyspace| self.run_step(keyspace, effect, &mut step)) {
                Err(error) => return Poll::Ready(Err(error)),
                Ok(Step::Done(value)) => return Poll::Ready(Ok(value)),
                Ok(Step::Wait(what)) if last_advance.progress == self.progress.get() => {
                    let limit = settings::MAX_WAIT_SECONDS.get();
                    if last_advance.at.elapsed().as_secs() >= limit {
                        let cause = format!("it waited {limit} s (reco.max-wait-seconds) for {what}");
                        return Poll::Ready(Err(self.interrupted(cause)));
                    }
                }
                Ok(Step::Wait(_) | Step::Idle(_)) => last_advance = Advance::now(self),
                Ok(Step::More) => {
                    last_advance = Advance::now(self);
                    reco_server::wake();
                }
            }
            Poll::Pending
        })
        .await
    }

    /// Runs `step` once, unless something keeps a slice with its effect from running now.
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

    /// Runs `step` in the first slice that allows its effect.
    pub(in crate::jobs) async fn slice<T>(
        &self,
        effect: Effect,
        mut step: impl FnMut(&mut Slice) -> Result<T>,
    ) -> Result<T> {
        self.slices(effect, |slice| step(slice).map(Step::Done)).await
    }
}
