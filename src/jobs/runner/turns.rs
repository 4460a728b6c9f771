//! Whose turn it is on each index.
//!
//! Jobs on one index run in the order in which they were sent, with one exception. An *upload*, which is a load
//! that still awaits pieces of its file, may never end. So a rollback or a verification goes ahead of it, and of
//! the jobs that wait for it. An upload changes nothing, and when its file is complete it waits for such a job
//! to finish.

use super::job::Job;
use ahash::AHashMap;

/// What is ahead of the next job on one index.
#[derive(Default)]
struct Ahead {
    an_upload: bool,
    /// A job that needs nothing from a sender in order to finish.
    another_job: bool,
}

/// It is shown the running jobs first, and then the waiting ones in their order.
#[derive(Default)]
pub(super) struct Turns<'a>(AHashMap<(i32, &'a [u8]), Ahead>);

impl<'a> Turns<'a> {
    fn ahead_of(&mut self, job: &'a Job) -> &mut Ahead {
        self.0.entry((job.db, job.index_key())).or_default()
    }

    pub fn note_running(&mut self, job: &'a Job) {
        let ahead = self.ahead_of(job);
        if job.awaits_its_file() {
            ahead.an_upload = true;
        } else {
            ahead.another_job = true;
        }
    }

    /// Gives true if it is this job's turn.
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
