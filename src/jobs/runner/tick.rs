//! One tick: the module's time on the main thread, in which it polls the running jobs and gives values their upkeep.

use super::queue::{self, Task};
use super::upkeep::tend_due_keys;
use super::{breaks, memory, stats};
use crate::jobs::cluster::Ownership;
use crate::types::next_upkeep;
use reco_base::error::Result;
use reco_protocol::reports::Status;
use reco_server::Context;
use std::task::{self, Poll, Waker};
use std::time::{Duration, Instant};

/// The longest time between ticks while there are jobs. A waiting job looks this often whether it can go on, unless a
/// worker asks for a tick sooner.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// Gives each running job a turn, until all have had one or the slice is used up. The jobs that got none come first in
/// the next tick. It then does the upkeep that is due, and asks for the next tick if there will be work for one.
pub fn tick(context: &Context) {
    let Some(slice) = breaks::next_slice(context) else { return reco_server::wake() };
    let start = Instant::now();
    let deadline = start + slice;
    memory::measure_if_due(context);
    for turn in 0..queue::begin_tick(context, deadline) {
        if turn > 0 && Instant::now() >= deadline {
            reco_server::wake();
            break;
        }
        let Some(mut task) = queue::take_turn(context) else { break };
        context.select_db(task.job.db);
        match poll(&mut task) {
            Poll::Pending => queue::put_back(context, task),
            Poll::Ready(outcome) => finish(context, task, outcome),
        }
    }
    if queue::with_unfinished(context, |jobs| !jobs.is_empty()) {
        reco_server::wake_at(context, Instant::now() + POLL_INTERVAL);
    }
    reco_server::guard(|| reco_server::with_tick_keyspace(|keyspace| tend_due_keys(keyspace, deadline)));
    if let Some(time) = next_upkeep() {
        reco_server::wake_at(context, time);
    }
    Ownership::end_tick(context);
    if Instant::now() >= deadline {
        breaks::note_full_slice(context);
    }
    stats::note_slice(context, start.elapsed());
}

/// Gives a job one turn, by polling its future once. A panic ends the job with an error. Jobs and workers ask for ticks
/// themselves, so the future's waker does nothing.
fn poll(task: &mut Task) -> Poll<Result<Status>> {
    let mut without_waker = task::Context::from_waker(Waker::noop());
    let polled = reco_server::guard(|| task.work.as_mut().poll(&mut without_waker));
    polled.unwrap_or_else(|| Poll::Ready(Err(reco_server::internal_error())))
}

/// Ends a job: records its outcome, moves it to the finished jobs, logs it, and calls its completion.
fn finish(context: &Context, Task { job, work, completion }: Task, outcome: Result<Status>) {
    drop(work);
    // If the search of a `RECO.LOADALL` succeeds, the loads that it has started are logged and listed in its place. It
    // stays in the list only if it has passed over some files, so that `RECO.JOBS` can name them.
    let is_worth_logging = outcome.is_err() || !job.is_finding_files();
    job.finish(outcome);
    queue::forget(context, &job);
    let has_passed_files_over = !job.report.borrow().lines.errors.is_empty();
    if is_worth_logging || has_passed_files_over {
        queue::keep_as_finished(context, &job);
    }
    if is_worth_logging {
        stats::note_finished(context, &job);
    }
    completion(&job);
    reco_server::wake();
}
