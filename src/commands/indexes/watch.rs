//! `RECO.JOBS` and `RECO.CANCEL`.

use crate::jobs::{self, Job};
use reco_base::error::{Result, error};
use reco_server::{Access, Call, User};
use std::rc::Rc;

/// A report quotes its file, so a user sees only the jobs on indexes that it has access to.
fn visible_jobs(call: &Call, user: &User) -> Vec<Rc<Job>> {
    let mut jobs = jobs::all_jobs(call);
    jobs.retain(|job| job.user.is(user) || user.grant(call, job.db).may_see(call, &job.key));
    jobs
}

fn find_job(call: &Call, user: &User, id: usize) -> Result<Rc<Job>> {
    let job = visible_jobs(call, user).into_iter().find(|job| job.id() == id as u64);
    job.ok_or_else(|| error!("no such job {id}; the last 100 finished jobs are kept"))
}

/// `RECO.JOBS [job]`
pub fn list_jobs(call: &mut Call) -> Result<()> {
    let id = call.parse(|args| if args.more() { args.count("job").map(Some) } else { Ok(None) })?;
    let user = call.user();
    match id {
        Some(id) => call.reply(find_job(call, &user, id)?.job_report()),
        None => call.reply(visible_jobs(call, &user).iter().map(|job| job.job_report()).collect::<Vec<_>>()),
    }
}

/// `RECO.CANCEL job`
pub fn cancel(call: &mut Call) -> Result<()> {
    let id = call.parse(|args| args.count("job"))?;
    let user = call.user();
    let job = find_job(call, &user, id)?;
    if !job.user.is(&user) {
        user.grant(call, job.db).require(call, Access::Write, &job.key)?;
    }
    job.cancel()?;
    call.reply(())
}
