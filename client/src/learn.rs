//! `reco learn`.

use crate::common::Common;
use crate::events::{BATCH, EventsFile, Teacher, file_report, replay};
use crate::live;
use crate::output::{self, Progress, units};
use crate::server::{Batch, Primaries, reply};
use anyhow::{Context, Result, anyhow};
use reco_ingest::events::History;
use serde::Serialize;
use serde_json::json;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Options {
    /// The key of the live index, which is created if it is missing
    #[arg(long, value_name = "KEY")]
    index: String,
    #[command(flatten)]
    events: EventsFile,
}

/// What one key has learned, and what it then holds.
#[derive(Serialize)]
struct Learned<'a> {
    index: &'a str,
    /// The events but for each session's first.
    learned: usize,
    /// The sum of the replies of `RECO.LIVE.ADD`.
    strengthened: u64,
    rows: u64,
    bytes: u64,
}

fn teach<'a>(
    teacher: &Teacher<'a>,
    primaries: &mut Primaries,
    history: &History,
    progress: &Progress,
) -> Result<Learned<'a>> {
    let index = teacher.key;
    let total = history.events.len() - history.sessions.len();
    let mut task = progress.task(index.into());
    let (mut learned, mut strengthened) = (0, 0);
    let mut steps = replay(history, 0);
    while learned < total {
        task.show("learning", (learned * 100 / total) as u64);
        let mut batch = Batch::default();
        for step in steps.by_ref().take(BATCH) {
            teacher.add(&step, &mut batch);
        }
        let stopped = |learned| format!("{index} has learned only about {learned} of {total} events");
        for answer in primaries.call_batch(&batch).with_context(|| stopped(learned))? {
            strengthened += answer.reply.and_then(reply::plain::<u64>).with_context(|| stopped(learned))?;
            learned += 1;
        }
    }
    let info =
        live::describe(index, primaries)?.ok_or_else(|| anyhow!("{index} has been removed meanwhile"))?.info;
    Ok(Learned { index, learned, strengthened, rows: info.rows, bytes: info.bytes })
}

pub fn run(options: &Options, common: &Common) -> Result<ExitCode> {
    let progress = common.progress();
    let mut primaries = Primaries::find_writable(&common.connection)?;
    let history = options.events.read(common, &progress)?;
    primaries.hang_up();
    let keys = live::keys_named(&options.index, common);
    let teachers = keys.iter().map(|key| Teacher::new(key, &mut primaries, &history, &progress));
    let teachers: Vec<_> = teachers.collect::<Result<_>>()?;

    // Each primary's copies are taught on a thread of their own, which follows them if they move.
    let all = primaries.twin();
    let results = primaries.each(|node| {
        let mut primaries = all.twin();
        let own = teachers.iter().filter(|teacher| node.owns(teacher.key));
        own.map(|teacher| teach(teacher, &mut primaries, &history, &progress)).collect::<Vec<_>>()
    });
    let (mut indexes, mut errors) = (Vec::new(), Vec::new());
    for result in results.into_iter().flatten() {
        match result {
            Ok(learned) => indexes.push(learned),
            Err(error) => errors.push(format!("{error:#}")),
        }
    }

    if common.json {
        let mut report = file_report(&history);
        report["ok"] = errors.is_empty().into();
        report["errors"] = json!(errors);
        report["indexes"] = json!(indexes);
        output::json(&report);
    } else {
        for Learned { index, learned, rows, bytes, .. } in indexes {
            output::say(&format!("{index}: learned {learned} events; {rows} rows, {}", units::size(bytes)));
        }
    }
    Ok(output::conclude(&errors))
}
