//! The commands that name a job: `RECO.JOBS`, `RECO.CANCEL` and `RECO.UPLOAD`.

use crate::jobs::{self, Job};
use reco_base::error::{Result, error, fail};
use reco_server::{Access, Call, User};
use std::rc::Rc;

/// Whether a user may see a job: it is the user's own, or the user has access to its index. Other jobs are hidden
/// because a report can quote lines of its file.
fn is_visible(call: &Call, user: &User, job: &Job) -> bool {
    job.user.is(user) || user.grant(call, job.db).may_see(call, &job.key)
}

/// Finds a job by its number. A job that the user may not see gives the same error as one that does not exist.
fn find_job(call: &Call, user: &User, id: usize) -> Result<Rc<Job>> {
    let job = jobs::all_jobs(call).into_iter().find(|job| job.id() == id as u64);
    job.filter(|job| is_visible(call, user, job))
        .ok_or_else(|| error!("no such job {id}; the last 100 finished jobs are kept"))
}

/// `RECO.JOBS [job]`
pub fn list_jobs(call: &mut Call) -> Result<()> {
    let id = call.parse(|args| if args.more() { args.count("job").map(Some) } else { Ok(None) })?;
    let user = call.user();
    if let Some(id) = id {
        return call.reply(find_job(call, &user, id)?.job_report());
    }
    let visible = jobs::all_jobs(call).into_iter().filter(|job| is_visible(call, &user, job));
    call.reply(visible.map(|job| job.job_report()).collect::<Vec<_>>())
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

/// `RECO.UPLOAD job offset bytes`
pub fn upload(call: &mut Call) -> Result<()> {
    let (id, offset, piece) =
        call.parse(|args| Ok((args.count("job")?, args.count("offset")?, args.text("bytes")?)))?;
    call.require_blockable()?;
    let user = call.user();
    let job = find_job(call, &user, id)?;
    if !job.user.is(&user) {
        fail!(NoPerm, "only the user who started job {id} may send its file");
    }
    let mut inbox = job.open_inbox()?.borrow_mut();
    inbox.require_next(offset as u64)?;
    inbox.put(piece.retain(), call.block()?);
    Ok(())
}
