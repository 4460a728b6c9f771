//! A job's short turns on the main thread. The server checks nothing for a timer, so everything
//! that makes a write unsafe is checked here, before each slice.

use super::{Job, pace, queue};
use crate::error::{Code, Result, fail};
use crate::server::{self, Context, Flag, Keyspace, Text};
use crate::settings;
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
    /// The same, for something that is sure to come.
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
    pace::replicas_are_behind(context).then_some("a replica to catch up")
}

/// What a primary waits for while it takes no write at all.
pub fn refusal_to_write(context: &Context, index_key: &Text) -> Option<&'static str> {
    if context.writes_paused() {
        return Some("the end of a write pause");
    }
    Some(match context.require_writable(index_key).err()?.code {
        Code::NoReplicas => "enough replicas for min-replicas-to-write",
        Code::ClusterDown => "the cluster to be up",
        _ => "the server to write to its disk again",
    })
}

impl Job {
    pub(super) fn require_not_stopped(&self) -> Result<()> {
        if let Some((_, cause)) = self.stop.get() {
            fail!("{cause}");
        }
        Ok(())
    }

    /// Runs `step` once in each slice until it is done. A step does at least one unit of work,
    /// however little time is left, so that every job advances.
    pub(super) async fn slices<T>(
        &self,
        effect: Effect,
        mut step: impl FnMut(&mut Slice) -> Result<Step<T>>,
    ) -> Result<T> {
        let mut last_progress = (self.progress.get(), Instant::now());
        let mut turn = |keyspace: &mut Keyspace| {
            self.require_not_stopped()?;
            if effect != Effect::Reads && keyspace.is(Flag::Replica) {
                return Err(self.interrupted("the server is a replica"));
            }
            let outcome = match obstacle(keyspace, effect, &self.key) {
                Some(obstacle) => Step::Wait(obstacle),
                None => {
                    let (deadline, allowance) = (queue::deadline(keyspace), pace::allowance(keyspace));
                    let mut slice = Slice { keyspace, deadline, allowance, sent: 0 };
                    let outcome = step(&mut slice);
                    pace::note_sent(&slice, slice.sent);
                    outcome?
                }
            };
            self.waiting_for.set(if let Step::Wait(what) | Step::Idle(what) = outcome {
                Some(what)
            } else {
                None
            });
            match outcome {
                Step::Done(value) => return Ok(Some(value)),
                Step::More => server::wake(),
                Step::Wait(what) if last_progress.0 == self.progress.get() => {
                    let limit = settings::MAX_WAIT_SECONDS.get();
                    if last_progress.1.elapsed().as_secs() >= limit {
                        return Err(self
                            .interrupted(format!("it waited {limit} s (reco.max-wait-seconds) for {what}")));
                    }
                    return Ok(None);
                }
                Step::Wait(_) | Step::Idle(_) => {}
            }
            last_progress = (self.progress.get(), Instant::now());
            Ok(None)
        };
        std::future::poll_fn(|_| {
            server::with_tick_keyspace(&mut turn).transpose().map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }

    /// Runs `step` in the first slice that allows its effect.
    pub(super) async fn slice<T>(
        &self,
        effect: Effect,
        mut step: impl FnMut(&mut Slice) -> Result<T>,
    ) -> Result<T> {
        self.slices(effect, |slice| step(slice).map(Step::Done)).await
    }
}
