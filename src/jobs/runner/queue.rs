//! Which jobs run, and in what order.

use super::job::Job;
use super::turns::Turns;
use reco_base::error::{Result, fail};
use reco_protocol::reports::Status;
use reco_server::{Context, Locked};
use std::collections::VecDeque;
use std::pin::Pin;
use std::rc::Rc;
use std::time::Instant;

const MOST_UNFINISHED: usize = 1024;
/// Each can have a thread. Loads that await pieces of their files do not count, since their senders may be gone.
const MOST_RUNNING: usize = 64;
const FINISHED_KEPT: usize = 100;

type Work = Pin<Box<dyn Future<Output = Result<Status>>>>;
type Completion = Box<dyn FnOnce(&Job)>;

pub(super) struct Task {
    pub job: Rc<Job>,
    pub work: Work,
    pub completion: Completion,
}

struct Queue {
    last_id: u64,
    /// Running and waiting jobs, oldest first.
    unfinished: Vec<Rc<Job>>,
    waiting: Vec<Task>,
    /// In the order in which they get their next turn.
    running: VecDeque<Task>,
    finished: VecDeque<Rc<Job>>,
    deadline: Option<Instant>,
}

static QUEUE: Locked<Queue> = Locked::new(Queue {
    last_id: 0,
    unfinished: Vec::new(),
    waiting: Vec::new(),
    running: VecDeque::new(),
    finished: VecDeque::new(),
    deadline: None,
});

pub fn require_room(context: &Context, jobs: usize) -> Result<()> {
    if QUEUE.with(context, |queue| queue.unfinished.len()) + jobs > MOST_UNFINISHED {
        fail!("the queue is full ({MOST_UNFINISHED} jobs); see RECO.JOBS");
    }
    Ok(())
}

/// Queues a job behind those on the same index. `completion` runs when it has ended, however it did.
pub fn submit(
    context: &Context,
    job: Job,
    work: impl AsyncFnOnce(&Job) -> Result<Status> + 'static,
    completion: impl FnOnce(&Job) + 'static,
) -> Rc<Job> {
    let job = Rc::new(job);
    let worker = job.clone();
    let work = Box::pin(async move {
        worker.require_not_stopped()?;
        work(&worker).await
    });
    QUEUE.with(context, |queue| {
        queue.last_id += 1;
        job.report.borrow_mut().job = Some(queue.last_id);
        queue.unfinished.push(job.clone());
        let place = queue.waiting.partition_point(|task| task.job.place_in_queue() <= job.place_in_queue());
        queue.waiting.insert(place, Task { job: job.clone(), work, completion: Box::new(completion) });
    });
    reco_server::wake();
    job
}

/// Finished jobs, then the others, each oldest first.
pub fn all_jobs(context: &Context) -> Vec<Rc<Job>> {
    QUEUE.with(context, |queue| queue.finished.iter().chain(&queue.unfinished).cloned().collect())
}

pub fn with_unfinished<R>(context: &Context, body: impl FnOnce(&[Rc<Job>]) -> R) -> R {
    QUEUE.with(context, |queue| body(&queue.unfinished))
}

/// Ends the jobs in the chosen databases, before any of them writes again.
pub fn interrupt(context: &Context, cause: &'static str, is_affected: impl Fn(i32) -> bool) {
    with_unfinished(context, |jobs| {
        for job in jobs.iter().filter(|job| is_affected(job.db)) {
            job.stop.update(|stop| stop.or(Some((Status::Interrupted, cause))));
        }
    });
}

/// When the current tick's time is up.
pub fn deadline(context: &Context) -> Instant {
    QUEUE.with(context, |queue| queue.deadline).unwrap_or_else(Instant::now)
}

impl Queue {
    /// Starts each job that has its turn on its index, and each stopped one, which only has to end.
    fn start_what_can(&mut self) {
        let mut turns = Turns::default();
        for task in &self.running {
            turns.note_running(&task.job);
        }
        let searches: Vec<_> = self.unfinished.iter().filter(|job| job.is_finding_files()).collect();
        let is_held = |job: &Job| {
            let mut earlier =
                searches.iter().filter(|search| search.db == job.db && search.id() < job.place_in_queue());
            !job.is_finding_files()
                && earlier
                    .any(|search| search.reserved_indexes.iter().any(|key| key.as_bytes() == job.index_key()))
        };
        let working = self.running.iter().filter(|task| !task.job.awaits_its_file()).count();
        let mut free = MOST_RUNNING.saturating_sub(working);
        let mut may_start = Vec::with_capacity(self.waiting.len());
        for Task { job, .. } in &self.waiting {
            if job.stop.get().is_some() {
                may_start.push(true);
                continue;
            }
            let needs_a_place = !job.awaits_its_file();
            let starts = turns.note_waiting(job) && (free > 0 || !needs_a_place) && !is_held(job);
            if starts && needs_a_place {
                free -= 1;
            }
            may_start.push(starts);
        }
        let mut may_start = may_start.into_iter();
        for task in self.waiting.extract_if(.., |_| may_start.next() == Some(true)) {
            task.job.started.set(Instant::now());
            task.job.report.borrow_mut().status = Status::Running;
            self.running.push_back(task);
        }
    }
}

/// Starts the jobs that can start, and gives how many are running.
pub(super) fn begin_tick(context: &Context, deadline: Instant) -> usize {
    QUEUE.with(context, |queue| {
        if !queue.waiting.is_empty() {
            queue.start_what_can();
        }
        queue.deadline = Some(deadline);
        queue.running.len()
    })
}

/// The task is out of the queue while it runs, so it may submit jobs and look at others.
pub(super) fn take_turn(context: &Context) -> Option<Task> {
    QUEUE.with(context, |queue| queue.running.pop_front())
}

pub(super) fn put_back(context: &Context, task: Task) {
    QUEUE.with(context, |queue| queue.running.push_back(task));
}

pub(super) fn forget(context: &Context, job: &Rc<Job>) {
    QUEUE.with(context, |queue| queue.unfinished.retain(|other| !Rc::ptr_eq(other, job)));
}

pub(super) fn keep_as_finished(context: &Context, job: &Rc<Job>) {
    // Counted apart, so that a monitor's verifications cannot push a failed load out.
    let is_alike = |other: &Rc<Job>| other.has_only_verified() == job.has_only_verified();
    QUEUE.with(context, |queue| {
        queue.finished.push_back(job.clone());
        if queue.finished.iter().filter(|other| is_alike(other)).count() > FINISHED_KEPT
            && let Some(oldest) = queue.finished.iter().position(is_alike)
        {
            queue.finished.remove(oldest);
        }
    });
}
