//! The queue of jobs: those that are waiting, those that are running, and the latest that have finished.

use super::job::Job;
use super::turns::Turns;
use reco_base::error::{Result, fail};
use reco_core::catalog::Journal;
use reco_protocol::reports::Status;
use reco_server::{Context, Locked, Text};
use std::collections::VecDeque;
use std::pin::Pin;
use std::rc::Rc;
use std::time::Instant;

/// The most jobs that may be waiting or running at once.
const MOST_UNFINISHED: usize = 1024;
/// The most jobs that may run at once, since each can have a thread. Loads whose files are still arriving do not count,
/// because their senders may be gone and they would keep other jobs out.
const MOST_RUNNING: usize = 64;
/// How many finished jobs are kept for `RECO.JOBS`. As many verifications are kept besides, and as many patches,
/// blocks and erasures.
const FINISHED_KEPT: usize = 100;

/// The future that does a job's work, and gives the status that it ends with.
type Work = Pin<Box<dyn Future<Output = Result<Status>>>>;
/// The function that is called when a job has ended, for example to reply to its caller.
type Completion = Box<dyn FnOnce(&Job)>;

/// A job that has not ended, with the work that it has to do and the function to call afterwards.
pub(super) struct Task {
    pub job: Rc<Job>,
    pub work: Work,
    pub completion: Completion,
}

/// All the jobs that the module knows of.
struct Queue {
    /// The id that was given to the latest job.
    last_id: u64,
    /// Every job that is running or waiting, oldest first. It includes the job whose task has been taken out for its
    /// turn.
    unfinished: Vec<Rc<Job>>,
    /// The jobs that have not started, in the order of [`Job::place_in_queue`].
    waiting: Vec<Task>,
    /// The jobs that have started, in the order in which they get their next turn.
    running: VecDeque<Task>,
    /// The latest jobs that have ended, in the order in which they did.
    finished: VecDeque<Rc<Job>>,
    /// When the latest tick's slice ends.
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

/// Fails unless the queue has room for this many more jobs.
pub fn require_room(context: &Context, jobs: usize) -> Result<()> {
    if QUEUE.with(context, |queue| queue.unfinished.len()) + jobs > MOST_UNFINISHED {
        fail!("the queue is full ({MOST_UNFINISHED} jobs); see RECO.JOBS");
    }
    Ok(())
}

/// Gives a job its id, and queues it behind the earlier jobs on the same index. `work` is what the job does.
/// `completion` is called when it has ended, whether it succeeded, failed or was cancelled.
pub fn submit(
    context: &Context,
    job: Job,
    work: impl AsyncFnOnce(&Job) -> Result<Status> + 'static,
    completion: impl FnOnce(&Job) + 'static,
) -> Rc<Job> {
    let job = Rc::new(job);
    let shared_job = job.clone();
    let work = Box::pin(async move {
        shared_job.require_not_stopped()?;
        work(&shared_job).await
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

/// Returns the finished jobs that are still kept, and then the running and waiting ones, each group oldest first.
pub fn all_jobs(context: &Context) -> Vec<Rc<Job>> {
    QUEUE.with(context, |queue| queue.finished.iter().chain(&queue.unfinished).cloned().collect())
}

/// Lends `body` the running and waiting jobs, oldest first. `body` must not use the queue itself.
pub fn with_unfinished<R>(context: &Context, body: impl FnOnce(&[Rc<Job>]) -> R) -> R {
    QUEUE.with(context, |queue| body(&queue.unfinished))
}

/// Lets `note` add a write to the journal of each unfinished load of this catalogue in the selected database.
#[inline]
pub fn note_for_loads(context: &Context, key: &Text, note: impl Fn(&mut Journal)) {
    with_unfinished(context, |jobs| {
        let is_on_it = |job: &&Rc<Job>| job.key.bytes() == key.bytes() && job.db == context.db();
        for journal in jobs.iter().filter(is_on_it).filter_map(|job| job.journal.as_ref()) {
            note(&mut journal.borrow_mut());
        }
    });
}

/// Makes every unfinished job end as interrupted if `is_affected` returns true for its database. Such a job ends at its
/// next turn, without taking another step.
pub fn interrupt(context: &Context, cause: &'static str, is_affected: impl Fn(i32) -> bool) {
    with_unfinished(context, |jobs| {
        for job in jobs.iter().filter(|job| is_affected(job.db)) {
            job.stop.update(|stop| stop.or(Some((Status::Interrupted, cause))));
        }
    });
}

/// Returns when the running tick's slice ends.
pub fn deadline(context: &Context) -> Instant {
    QUEUE.with(context, |queue| queue.deadline).unwrap_or_else(Instant::now)
}

/// Returns true if `job` must wait for this search of a `RECO.LOADALL`, because the search was sent earlier and may yet
/// start a load on the job's index.
fn holds_back(search: &Job, job: &Job) -> bool {
    let is_earlier = search.db == job.db && search.id() < job.place_in_queue();
    is_earlier
        && !job.is_finding_files()
        && search.reserved_indexes.iter().any(|key| key.as_bytes() == job.index_key())
}

impl Queue {
    /// Starts each waiting job that no earlier job on its index holds back, as far as [`MOST_RUNNING`] allows. It also
    /// starts each job that has been told to stop, since that only has to be polled once in order to end.
    fn start_what_can(&mut self) {
        let mut turns = Turns::default();
        for task in &self.running {
            turns.note_running(&task.job);
        }
        let searches: Vec<_> = self.unfinished.iter().filter(|job| job.is_finding_files()).collect();
        let working = self.running.iter().filter(|task| !task.job.awaits_its_file()).count();
        let mut free = MOST_RUNNING.saturating_sub(working);
        let mut may_start = Vec::with_capacity(self.waiting.len());
        for Task { job, .. } in &self.waiting {
            if job.stop.get().is_some() {
                may_start.push(true);
                continue;
            }
            let needs_a_place = !job.awaits_its_file();
            let is_its_turn = turns.note_waiting(job);
            let has_room = free > 0 || !needs_a_place;
            let starts = is_its_turn && has_room && !searches.iter().any(|search| holds_back(search, job));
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

/// Notes when this tick's slice ends, starts the jobs that can start, and returns how many jobs are running.
pub(super) fn begin_tick(context: &Context, deadline: Instant) -> usize {
    QUEUE.with(context, |queue| {
        if !queue.waiting.is_empty() {
            queue.start_what_can();
        }
        queue.deadline = Some(deadline);
        queue.running.len()
    })
}

/// Takes out the running job whose turn is next. The queue is not borrowed during the turn, so the job may submit other
/// jobs and look at them.
pub(super) fn take_turn(context: &Context) -> Option<Task> {
    QUEUE.with(context, |queue| queue.running.pop_front())
}

/// Puts a job back after its turn, behind the other running jobs.
pub(super) fn put_back(context: &Context, task: Task) {
    QUEUE.with(context, |queue| queue.running.push_back(task));
}

/// Removes a job that has ended from the list of unfinished jobs.
pub(super) fn forget(context: &Context, job: &Rc<Job>) {
    QUEUE.with(context, |queue| queue.unfinished.retain(|other| !Rc::ptr_eq(other, job)));
}

/// Keeps a job that has ended for `RECO.JOBS`, and drops the oldest such job if there are too many.
pub(super) fn keep_as_finished(context: &Context, job: &Rc<Job>) {
    // The kinds of job that can be frequent are counted apart, so that they cannot push a failed load out of the list.
    let kind_of = |job: &Job| (job.has_only_verified(), job.is_an_amendment());
    let is_alike = |other: &Rc<Job>| kind_of(other) == kind_of(job);
    QUEUE.with(context, |queue| {
        queue.finished.push_back(job.clone());
        if queue.finished.iter().filter(|other| is_alike(other)).count() > FINISHED_KEPT
            && let Some(oldest) = queue.finished.iter().position(is_alike)
        {
            queue.finished.remove(oldest);
        }
    });
}
