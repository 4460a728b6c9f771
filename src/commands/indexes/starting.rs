//! The steps that the commands which start a job share: admitting the caller, and replying when the job has ended.

use crate::jobs::{self, Job};
use reco_base::error::{Result, fail, quoted};
use reco_base::reply::Reply;
use reco_protocol::options::LoadOptions;
use reco_protocol::reports::Status;
use reco_server::{Access, Call, Flag, Text, User};

/// Checks that the caller may start a job with this access to these index keys, on this server and at this time. Gives
/// the caller's ACL user, whose permissions the job goes by.
pub fn admitted_user(call: &Call, access: Access, indexes: &[&Text]) -> Result<User> {
    call.require_blockable()?;
    reco_server::require_expiry_times()?;
    if call.is_replayed() {
        fail!("this command cannot be replayed");
    }
    if access != Access::Read && call.is(Flag::Replica) {
        fail!("this server is a replica; send the command to its primary");
    }
    jobs::require_room(call, 1)?;
    let user = call.user();
    let mut grant = user.grant(call, call.db());
    for index in indexes {
        grant.require(call, access, index)?;
        if access != Access::Read {
            call.require_writable(index)?;
        }
    }
    Ok(user)
}

/// Makes a job on one index, after checking that the caller may start it. `noun` is how messages call the job, as in
/// "the rollback of" the index.
pub fn job_on(call: &Call, command: &'static str, noun: &str, index: &Text, access: Access) -> Result<Job> {
    let subject = format!("the {noun} of {}", quoted(index.bytes()));
    Ok(Job::new(call, command, subject, index.bytes(), admitted_user(call, access, &[index])?))
}

/// Submits a job that does `work`, and blocks the caller until the job has ended. The caller then gets the job's error,
/// or what `reply` makes of the job.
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

/// Starts the job of a load. Under `ASYNC` or `STREAM` the reply is the job's report so far, at once. Otherwise the
/// caller is blocked until the job has ended.
pub fn start_load(
    call: &Call,
    mut job: Job,
    options: &LoadOptions,
    is_streamed: bool,
    work: impl AsyncFnOnce(&Job) -> Result<Status> + 'static,
) -> Result<()> {
    job.is_dry_run = options.dry_run;
    if is_streamed {
        jobs::admit_upload(call)?;
        job.inbox = Some(Default::default());
    }
    if options.is_async || is_streamed {
        let job = jobs::submit(call, job, work, |_| {});
        return call.reply(job.report.borrow().clone());
    }
    run_and_reply(call, job, work, |job| job.report.borrow().clone())
}
