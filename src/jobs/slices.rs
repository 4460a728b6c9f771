//! A job's short turns on the main thread. The server checks nothing for a timer, so everything
//! that makes a write unsafe is checked here, before each slice.

use super::{Job, pace, queue};
use crate::error::{Result, fail};
use crate::server::{self, Context, Flag};
use crate::settings;
use std::cell::Cell;
use std::ops::Deref;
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
    context: &'a Context,
    deadline: Instant,
    /// Bytes that may be replicated before the replicas' buffers are looked at again.
    allowance: u64,
    sent: Cell<u64>,
}

impl Deref for Slice<'_> {
    type Target = Context;

    fn deref(&self) -> &Context {
        self.context
    }
}

impl Slice<'_> {
    pub fn is_over(&self) -> bool {
        self.sent.get() >= self.allowance || Instant::now() >= self.deadline
    }

    pub fn count_sent(&self, bytes: usize) {
        const FRAMING: u64 = 64;
        self.sent.update(|sent| sent + bytes as u64 + FRAMING);
    }
}

/// What keeps a slice with this effect from running now.
fn obstacle(context: &Context, effect: Effect) -> Option<&'static str> {
    match effect {
        Effect::Reads => None,
        _ if context.writes_paused() => Some("the end of a write pause"),
        Effect::Grows if context.is(Flag::OutOfMemory) => Some("memory under maxmemory"),
        _ if pace::replicas_are_behind(context) => Some("a replica to catch up"),
        _ => None,
    }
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
        mut step: impl FnMut(&Slice) -> Result<Step<T>>,
    ) -> Result<T> {
        let mut last_progress = (self.progress.get(), Instant::now());
        let mut turn = |context: &Context| {
            self.require_not_stopped()?;
            if effect != Effect::Reads && context.is(Flag::Replica) {
                return Err(self.interrupted("the server is a replica"));
            }
            let outcome = match obstacle(context, effect) {
                Some(obstacle) => Step::Wait(obstacle),
                None => {
                    let allowance = pace::allowance(context);
                    let slice =
                        Slice { context, deadline: queue::deadline(context), allowance, sent: Cell::new(0) };
                    let outcome = step(&slice);
                    pace::note_sent(context, slice.sent.get());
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
            server::with_tick_context(&mut turn).transpose().map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }

    /// Runs `step` in the first slice that allows its effect.
    pub(super) async fn slice<T>(
        &self,
        effect: Effect,
        mut step: impl FnMut(&Slice) -> Result<T>,
    ) -> Result<T> {
        self.slices(effect, |slice| step(slice).map(Step::Done)).await
    }
}
