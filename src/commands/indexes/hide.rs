//! `RECO.BLOCK`, `RECO.UNBLOCK`, `RECO.BLOCKED` and `RECO.ERASE`, which keep items and rows from an index's readers.

use super::starting::{job_on, run_and_reply};
use crate::commands::write::{Outcome, Replication, Write};
use crate::jobs::{self, Job, empty_report};
use crate::types::{AnyIndex, LiveType, any_index};
use reco_base::error::{Result, fail, quoted};
use reco_base::reply::Bytes;
use reco_core::list::{Blocking, IdList, LONGEST_ID, MOST_BLOCKED};
use reco_core::live::LiveIndex;
use reco_protocol::reports::{BLOCK_COMMAND, ERASE_COMMAND, Report, UNBLOCK_COMMAND};
use reco_server::{Access, Call, Text};

/// Parses an index key and the ids after it.
fn parse_index_and_ids<'a>(call: &Call<'a>) -> Result<(&'a Text, &'a [Text])> {
    let (index, ids) = call.parse(|args| Ok((args.key("index", Access::Write)?, args.rest())))?;
    if ids.len() > MOST_BLOCKED {
        fail!("one call takes at most {MOST_BLOCKED} ids");
    }
    if let Some(id) = ids.iter().find(|id| !(1..=LONGEST_ID).contains(&id.bytes().len())) {
        fail!("an id must have 1 to {LONGEST_ID} bytes, not {}", quoted(id.bytes()));
    }
    Ok((index, ids))
}

fn is_live(call: &Call, index: &Text) -> bool {
    call.read_untouched(index).value::<LiveType>().is_some()
}

fn change_blocked(call: &mut Call, blocking: Blocking) -> Result<()> {
    let (index, ids) = parse_index_and_ids(call)?;
    let record = blocking.record(ids.iter().map(Text::bytes));
    if is_live(call, index) {
        return change_live_index(call, index, blocking, record);
    }
    let (command, noun) = match blocking {
        Blocking::Block => (BLOCK_COMMAND, "block"),
        Blocking::Unblock => (UNBLOCK_COMMAND, "unblocking"),
    };
    let mut job = job_on(call, command, noun, index, Access::Write)?;
    job.report.get_mut().affected = Some(0);
    let work = async move |job: &Job| jobs::block(job, blocking, record).await;
    run_and_reply(call, job, work, |job| job.report.borrow().clone())
}

/// A live index has no row keys, so it needs no job. The reply is a report all the same.
fn change_live_index(call: &mut Call, name: &Text, blocking: Blocking, record: Vec<u8>) -> Result<()> {
    let report = Report { status: blocking.into(), ..empty_report(call, name.bytes()) };
    let report = Write::new(name, jobs::event_of(&record)).to_existing(call, |index: &mut LiveIndex| {
        let affected = index.blocked.apply(&record)?;
        let (rows, entries) = (index.row_count() as u64, index.pair_count() as u64);
        let report = Report { rows, entries, affected: Some(affected as u64), ..report };
        Ok(match affected {
            0 => Outcome::unchanged(report),
            _ => Outcome::changed(report, Replication::Record(record)),
        })
    })?;
    call.reply(report)
}

/// `RECO.BLOCK index id…`
pub fn block(call: &mut Call) -> Result<()> {
    change_blocked(call, Blocking::Block)
}

/// `RECO.UNBLOCK index id…`
pub fn unblock(call: &mut Call) -> Result<()> {
    change_blocked(call, Blocking::Unblock)
}

/// `RECO.BLOCKED index [AFTER id] [COUNT n]`
pub fn list_blocked(call: &mut Call) -> Result<()> {
    let (name, after, count) = call.parse(|args| {
        let name = args.key("index", Access::Read)?;
        let (mut after, mut count) = (&b""[..], usize::MAX);
        while args.more() {
            if args.option("AFTER")? {
                after = args.bytes("AFTER")?;
            } else if args.option("COUNT")? {
                count = args.count("COUNT")?;
            } else {
                return Err(args.unexpected());
            }
        }
        Ok((name, after, count))
    })?;
    let key = call.read(name);
    let ids = match any_index(&key, None, "an index")? {
        AnyIndex::Loaded(None) => IdList::default(),
        AnyIndex::Loaded(Some(index)) => index.blocked().first_after(after, count),
        AnyIndex::Live(index) => index.blocked.first_after(after, count),
    };
    call.reply(ids.iter().map(Bytes).collect::<Vec<_>>())
}

/// `RECO.ERASE index row…`
pub fn erase(call: &mut Call) -> Result<()> {
    let (index, ids) = parse_index_and_ids(call)?;
    if is_live(call, index) {
        fail!(
            WrongType,
            "the key {} holds a live index; RECO.LIVE.REM removes its items",
            quoted(index.bytes())
        );
    }
    let mut job = job_on(call, ERASE_COMMAND, "erasure", index, Access::Write)?;
    job.report.get_mut().affected = Some(0);
    let ids = ids.iter().map(Text::bytes).collect();
    run_and_reply(call, job, async move |job| jobs::erase(job, ids).await, |job| job.report.borrow().clone())
}
