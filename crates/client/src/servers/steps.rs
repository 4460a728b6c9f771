//! Runs the steps of a split network on the primaries, for the operations that check, repair and copy one.

use super::batch::Batch;
use super::primaries::{Primaries, SETTLING_TIME};
use crate::connection::Refusal;
use futures_util::FutureExt;
use reco_base::error::{Error, Result, error};
use reco_core::feed::split::{Step, Transport};
use redis::cmd;
use std::cell::{Cell, RefCell};
use std::time::Duration;

/// The primaries as a `Transport`. It blocks the thread, so its futures are ready as soon as they are polled.
pub struct Steps<'a> {
    primaries: RefCell<&'a mut Primaries>,
    /// How long `pause` has waited in all.
    waited: Cell<Duration>,
}

/// Runs a future that waits for nothing but `Steps`.
pub fn run_to_end<T>(work: impl Future<Output = Result<T>>) -> anyhow::Result<T> {
    work.now_or_never()
        .expect("no step leaves its future waiting")
        .map_err(|error| anyhow::anyhow!(error.message))
}

fn step_error(error: anyhow::Error) -> Error {
    match error.downcast_ref::<Refusal>() {
        Some(refusal) => Error::of_reply(&refusal.0),
        None => error!(Unreachable, "{error:#}"),
    }
}

impl<'a> Steps<'a> {
    pub fn new(primaries: &'a mut Primaries) -> Self {
        Self { primaries: primaries.into(), waited: Cell::default() }
    }
}

impl Transport for Steps<'_> {
    async fn send(&self, steps: Vec<Step>) -> Vec<Result<Vec<u8>>> {
        let mut batch = Batch::default();
        for step in &steps {
            batch.push(&step.key, cmd(step.command()).arg(&*step.key).arg(&step.request));
        }
        let bytes_of = |reply| Ok(redis::from_redis_value(reply)?);
        match self.primaries.borrow_mut().call_batch(&batch) {
            Ok(answers) => answers
                .into_iter()
                .map(|answer| answer.reply.and_then(bytes_of).map_err(step_error))
                .collect(),
            // The batch does not tell which step has met the node that failed, so no part is blamed.
            Err(error) => vec![Err(error!("{error:#}")); steps.len()],
        }
    }

    async fn list_parts(&self) -> Result<Vec<Vec<u8>>> {
        let mut keys = Vec::new();
        for node in &mut self.primaries.borrow_mut().nodes {
            keys.extend(node.part_keys().map_err(step_error)?);
        }
        Ok(keys)
    }

    async fn pause(&self) -> bool {
        std::thread::sleep(SETTLING_TIME);
        self.waited.update(|waited| waited + SETTLING_TIME);
        self.waited.get() < self.primaries.borrow().first.timeout
    }

    fn now(&self) -> i64 {
        jiff::Timestamp::now().as_millisecond()
    }
}
