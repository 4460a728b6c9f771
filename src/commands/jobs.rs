//! The commands that maintain an index in the background, and those that watch and stop jobs.

use crate::error::{Result, error, fail, quoted};
use crate::jobs::{self, Job, Status};
use crate::reply::Reply;
use crate::server::{self, Access, Call, Flag, Text, User};
use std::rc::Rc;

/// Room for a `VERSION` and the `.2` after it.
const LONGEST_LABEL: usize = 256;

/// Checks that the caller may start a job on these index keys here and now.
pub fn admitted_user(call: &Call, access: Access, indexes: &[&Text]) -> Result<User> {
    call.require_blockable()?;
    server::require_expiry_times()?;
    if call.is_replayed() {
        fail!("this command cannot be replayed");
    }
    if access != Access::Read && call.is(Flag::Replica) {
        fail!("this server is a replica; send the command to its primary");
    }
    jobs::require_room(call, 1)?;
    let user = User::calling(call);
    let mut grant = user.grant(call, call.db());
    for index in indexes {
        grant.require(call, access, index)?;
        if access != Access::Read {
            call.require_writable(index)?;
        }
    }
    Ok(user)
}

/// Blocks the caller until the job has ended, then replies with its error or with `reply`.
pub fn run_and_reply<R: Reply + 'static>(
    call: &Call,
    job: Job,
    work: impl AsyncFnOnce(&Job) -> Result<Status> + 'static,
    reply: fn(&Job) -> R,
) -> Result<()> {
    let caller = call.block()?;
    jobs::submit(call, job, work, move |job| caller.reply(job.outcome().map(|()| reply(job))));
    Ok(())
}

fn job_on(call: &Call, command: &'static str, noun: &str, index: &Text, access: Access) -> Result<Job> {
    let subject = format!("the {noun} of {}", quoted(index.bytes()));
    Ok(Job::new(call, command, subject, index.bytes(), admitted_user(call, access, &[index])?))
}

/// RECO.ROLLBACK index [version]
pub fn roll_back(call: &mut Call) -> Result<()> {
    let (index, label) = call.parse(|args| {
        let index = args.key("index", Access::Write)?;
        Ok((index, args.more().then(|| args.utf8("version", LONGEST_LABEL).map(String::from)).transpose()?))
    })?;
    let job = job_on(call, "RECO.ROLLBACK", "rollback", index, Access::Write)?;
    run_and_reply(call, job, async |job| jobs::roll_back(job, label).await, |job| job.report.borrow().clone())
}

/// RECO.VERIFY index [REPAIR]
pub fn verify(call: &mut Call) -> Result<()> {
    let (index, repair) = call.parse(|args| {
        let (index, repair) = (args.key("index", Access::Read)?, args.keyword("REPAIR"));
        if repair {
            args.writes_first_key();
        }
        Ok((index, repair))
    })?;
    let (noun, access) = if repair { ("repair", Access::ReadWrite) } else { ("verification", Access::Read) };
    let job = job_on(call, "RECO.VERIFY", noun, index, access)?;
    run_and_reply(call, job, async move |job| jobs::verify(job, repair).await, |job| job.audit.get())
}

/// RECO.DROP index
pub fn drop_index(call: &mut Call) -> Result<()> {
    let index = call.parse(|args| args.key("index", Access::Write))?;
    let job = job_on(call, "RECO.DROP", "removal", index, Access::Write)?;
    run_and_reply(call, job, jobs::drop_index, |job| job.report.borrow().removed)
}

/// A report quotes its file, so a user sees only the jobs on indexes that it has access to.
fn visible_jobs(call: &Call, user: &User) -> Vec<Rc<Job>> {
    let mut jobs = jobs::all(call);
    jobs.retain(|job| job.user.is(user) || user.grant(call, job.db).may_see(call, &job.key));
    jobs
}

fn find_job(call: &Call, user: &User, id: usize) -> Result<Rc<Job>> {
    let job = visible_jobs(call, user).into_iter().find(|job| job.id() == id as u64);
    job.ok_or_else(|| error!("no such job {id}; the last 100 finished jobs are kept"))
}

/// RECO.JOBS [job]
pub fn list(call: &mut Call) -> Result<()> {
    let id = call.parse(|args| args.more().then(|| args.count("job")).transpose())?;
    let user = User::calling(call);
    match id {
        Some(id) => call.reply(&*find_job(call, &user, id)?),
        None => call.reply(visible_jobs(call, &user).iter().map(Rc::as_ref).collect::<Vec<_>>()),
    }
}

/// RECO.CANCEL job
pub fn cancel(call: &mut Call) -> Result<()> {
    let id = call.parse(|args| args.count("job"))?;
    let user = User::calling(call);
    let job = find_job(call, &user, id)?;
    if !job.user.is(&user) {
        user.grant(call, job.db).require(call, Access::Write, &job.key)?;
    }
    job.cancel()?;
    call.reply(())
}
