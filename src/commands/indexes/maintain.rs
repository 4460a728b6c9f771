//! `RECO.ROLLBACK`, `RECO.VERIFY` and `RECO.DROP`.

use super::starting::{admitted_user, run_and_reply};
use crate::jobs::{self, Job};
use reco_base::error::{Result, quoted};
use reco_ingest::options::LONGEST_LABEL;
use reco_server::{Access, Call, Text};

fn job_on(call: &Call, command: &'static str, noun: &str, index: &Text, access: Access) -> Result<Job> {
    let subject = format!("the {noun} of {}", quoted(index.bytes()));
    Ok(Job::new(call, command, subject, index.bytes(), admitted_user(call, access, &[index])?))
}

/// `RECO.ROLLBACK index [version]`
pub fn roll_back(call: &mut Call) -> Result<()> {
    let (index, label) = call.parse(|args| {
        let index = args.key("index", Access::Write)?;
        let label = if args.more() { Some(args.utf8("version", LONGEST_LABEL)?.to_owned()) } else { None };
        Ok((index, label))
    })?;
    let job = job_on(call, "RECO.ROLLBACK", "rollback", index, Access::Write)?;
    run_and_reply(call, job, async |job| jobs::roll_back(job, label).await, |job| job.report.borrow().clone())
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
    run_and_reply(call, job, async move |job| jobs::verify(job, repair).await, |job| job.audit.get())
}

/// `RECO.DROP index`
pub fn drop_index(call: &mut Call) -> Result<()> {
    let index = call.parse(|args| args.key("index", Access::Write))?;
    let job = job_on(call, "RECO.DROP", "removal", index, Access::Write)?;
    run_and_reply(call, job, jobs::drop_index, |job| job.report.borrow().removed)
}
