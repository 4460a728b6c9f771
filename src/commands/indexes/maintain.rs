//! `RECO.ROLLBACK`, `RECO.VERIFY` and `RECO.DROP`.

use super::starting::{admitted_user, run_and_reply};
use crate::jobs::{self, Job};
use reco_base::error::{Result, quoted};
use reco_ingest::options::{LONGEST_LABEL, keyword};
use reco_server::{Access, Call, Text};

fn job_on(call: &Call, command: &'static str, noun: &str, index: &Text, access: Access) -> Result<Job> {
    let subject = format!("the {noun} of {}", quoted(index.bytes()));
    Ok(Job::new(call, command, subject, index.bytes(), admitted_user(call, access, &[index])?))
}

/// `RECO.ROLLBACK index [version] [OVERWRITE]`
pub fn roll_back(call: &mut Call) -> Result<()> {
    let (index, label, overwrites) = call.parse(|args| {
        let index = args.key("index", Access::Write)?;
        if args.remaining() == 1 && args.keyword(keyword::OVERWRITE) {
            return Ok((index, None, true));
        }
        let label = if args.more() { Some(args.utf8("version", LONGEST_LABEL)?.to_owned()) } else { None };
        Ok((index, label, args.keyword(keyword::OVERWRITE)))
    })?;
    let job = job_on(call, "RECO.ROLLBACK", "rollback", index, Access::Write)?;
    let work = async move |job: &Job| jobs::roll_back(job, label, overwrites).await;
    run_and_reply(call, job, work, |job| job.report.borrow().clone())
}

/// `RECO.VERIFY index [REPAIR]`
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
    let work = async move |job: &Job| if repair { jobs::repair(job).await } else { jobs::verify(job).await };
    run_and_reply(call, job, work, |job| job.audit.get())
}

/// `RECO.DROP index`
pub fn drop_index(call: &mut Call) -> Result<()> {
    let index = call.parse(|args| args.key("index", Access::Write))?;
    let job = job_on(call, "RECO.DROP", "removal", index, Access::Write)?;
    run_and_reply(call, job, jobs::drop_index, |job| job.report.borrow().removed)
}
