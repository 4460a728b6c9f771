//! Decides which of the jobs on one index may start.
//!
//! Jobs on one index run one at a time, in the order in which they were sent, with one exception. An *upload*, which is
//! a load that still awaits pieces of its file, may never end. So a rollback, a verification or a block goes ahead of
//! it, and of the jobs that wait for it. That is safe because an upload changes nothing until its file is complete, and
//! then it first waits for such a job to finish.
//!
//! For example, if an upload, a load and a rollback are sent in that order, the rollback starts at once. The load waits
//! until both of the others have ended.

use super::job::Job;
use ahash::AHashMap;

/// The kinds of job that are running, or are earlier in the queue, on one index.
#[derive(Default)]
struct Ahead {
    /// True if there is a load whose file is still arriving.
    an_upload: bool,
    /// True if there is any other job, which needs nothing from a sender in order to finish.
    another_job: bool,
}

/// A tally of the jobs on each index of each database, which tells whether a waiting job may start. It must be shown
/// all the running jobs first, and then the waiting ones in the order of the queue.
#[derive(Default)]
pub(super) struct Turns<'a>(AHashMap<(i32, &'a [u8]), Ahead>);

impl<'a> Turns<'a> {
    fn ahead_of(&mut self, job: &'a Job) -> &mut Ahead {
        self.0.entry((job.db, job.index_key())).or_default()
    }

    /// Counts a job as being ahead of all the jobs on its index that are shown later.
    pub fn note_running(&mut self, job: &'a Job) {
        let ahead = self.ahead_of(job);
        if job.awaits_its_file() {
            ahead.an_upload = true;
        } else {
            ahead.another_job = true;
        }
    }

    /// Returns true if no job that was shown earlier keeps this waiting job from starting. The job then counts as being
    /// ahead of later ones, whether or not it can start, unless it is waiting for an upload.
    pub fn note_waiting(&mut self, job: &'a Job) -> bool {
        let ahead = self.ahead_of(job);
        if ahead.an_upload && !job.goes_ahead_of_uploads() {
            return false;
        }
        let is_its_turn = !ahead.another_job;
        self.note_running(job);
        is_its_turn
    }
}
