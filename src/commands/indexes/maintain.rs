//! `RECO.ROLLBACK`, `RECO.VERIFY` and `RECO.DROP`, which each start a job on an index that has been loaded.

use super::starting::{job_on, run_and_reply};
use crate::jobs::{self, Job};
use crate::types::IndexType;
use reco_base::error::Result;
use reco_core::index::LONGEST_LABEL;
use reco_protocol::options::keyword;
use reco_server::{Access, Call, Text};

fn keeps_version(call: &Call, index: &Text, label: &str) -> bool {
    let key = call.read_untouched(index);
    key.value::<IndexType>().is_some_and(|index| index.manifest().version(label).is_some())
}

/// `RECO.ROLLBACK index [version] [OVERWRITE] [DRYRUN]`
pub fn roll_back(call: &mut Call) -> Result<()> {
    let (mut overwrites, mut is_dry_run) = (false, false);
    let (index, first_word) = call.parse(|args| {
        let index = args.key("index", Access::Write)?;
        let first_word = if args.more() { Some(args.utf8("version", LONGEST_LABEL)?) } else { None };
        loop {
            if args.option(keyword::OVERWRITE)? {
                overwrites = true;
            } else if args.option(keyword::DRYRUN)? {
                is_dry_run = true;
            } else {
                return Ok((index, first_word));
            }
        }
    })?;
    // A version's label may be the same word as an option. The word is the label if the index keeps such a version.
    let is_option =
        |word: &str, option: &str| word.eq_ignore_ascii_case(option) && !keeps_version(call, index, word);
    let mut label = None;
    match first_word {
        Some(word) if is_option(word, keyword::OVERWRITE) => overwrites = true,
        Some(word) if is_option(word, keyword::DRYRUN) => is_dry_run = true,
        word => label = word.map(String::from),
    }
    let mut job = job_on(call, "RECO.ROLLBACK", "rollback", index, Access::Write)?;
    job.is_dry_run = is_dry_run;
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
