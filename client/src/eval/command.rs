//! Asks for a page before each event, and prints the scores.

use super::recipe::{Recipe, ids_of};
use super::scores::{Scores, Tally, of_most_popular};
use crate::common::Common;
use crate::events::{BATCH, EventsFile, Step, Teacher, file_report, replay};
use crate::live;
use crate::output::{self, Progress};
use crate::server::{Batch, Primaries};
use anyhow::{Context, Result, ensure};
use clap::builder::RangedU64ValueParser;
use reco_core::recommend::MOST_SEEDS;
use reco_ingest::events::History;
use serde_json::json;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    events: EventsFile,
    /// Teach this live index each event after its prediction; without it, nothing is written
    #[arg(long, value_name = "KEY")]
    learn: Option<String>,
    /// How many of a session's last distinct items {seeds} stands for
    #[arg(long, value_name = "N", default_value = "20")]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=MOST_SEEDS as u64))]
    seeds: usize,
    /// The arguments of RECO.RECOMMEND, with {seeds} for SEEDS and the ids, and {session} for the session's id
    #[arg(last = true, required = true, value_name = "RECOMMEND-ARGUMENTS")]
    arguments: Vec<String>,
}

struct Trial<'a> {
    history: &'a History,
    recipe: Recipe<'a>,
    seeds: usize,
    teacher: Option<Teacher<'a>>,
    tally: Tally,
}

impl Trial<'_> {
    /// A call reads only keys of its own node, so each node's order of reads and writes is all that matters.
    fn predict(&mut self, steps: &[Step], primaries: &mut Primaries) -> Result<()> {
        let History { sessions, items, .. } = self.history;
        let mut batch = Batch::in_resp3();
        // For each command, the item that its page should hold, if it asks for one.
        let mut viewed = Vec::new();
        for step in steps {
            let session = &sessions[step.event.session as usize];
            let seeds: Vec<_> =
                step.seeds.iter().take(self.seeds).map(|&seed| &*items[seed as usize]).collect();
            batch.push(&self.recipe.first_key(session), &self.recipe.call(session, &seeds));
            viewed.push(Some(step.event.item));
            if let Some(teacher) = &self.teacher {
                teacher.add(step, &mut batch);
                viewed.push(None);
            }
        }
        let count = self.recipe.count();
        for (answer, viewed) in primaries.call_batch(&batch)?.into_iter().zip(viewed) {
            let reply = answer.reply?;
            if let Some(item) = viewed {
                self.tally.add_page(ids_of(reply)?, &items[item as usize], count);
            }
        }
        Ok(())
    }
}

/// Fails for a faulty call, which must not leave a first batch of events learned. Warns and gives false if a source
/// is missing, unless that is about to be learned.
fn try_once(
    recipe: &Recipe,
    history: &History,
    learned: Option<&String>,
    primaries: &mut Primaries,
    progress: &Progress,
) -> Result<bool> {
    let session = &history.sessions[0];
    let call = recipe.call(session, &[&history.items[0]]);
    primaries.call_at(&recipe.first_key(session), &call)?.reply.context("the server refuses the call")?;
    for key in recipe.fixed_sources().filter(|&key| learned != Some(key)) {
        // A user who may not ask gets no warning.
        if let Ok(redis::Value::Int(0)) =
            primaries.call_at(key.as_bytes(), redis::cmd("EXISTS").arg(key))?.reply
        {
            progress.warn(&format!("there is no key {key:?}, so that source gives nothing"));
            return Ok(false);
        }
    }
    Ok(true)
}

pub fn run(options: &Options, common: &Common) -> Result<ExitCode> {
    ensure!(
        common.copies.is_none() && common.prefix.is_none(),
        "eval takes neither --copies nor --prefix; write each key in full, with one copy's tag"
    );
    let recipe = Recipe::new(&options.arguments)?;
    let progress = common.progress();
    let mut primaries = match options.learn {
        Some(_) => Primaries::find_writable(&common.connection)?,
        None => Primaries::find(&common.connection)?,
    };
    let history = options.events.read(common, &progress)?;
    primaries.hang_up();
    let has_all_sources = try_once(&recipe, &history, options.learn.as_ref(), &mut primaries, &progress)?;

    let key = options.learn.as_ref().map(|index| live::keys_named(index, common).remove(0));
    let teacher = key.as_ref().map(|key| Teacher::new(key, &mut primaries, &history, &progress));
    let popular = of_most_popular(&history, recipe.count());
    let mut trial = Trial {
        history: &history,
        recipe,
        seeds: options.seeds,
        teacher: teacher.transpose()?,
        tally: Tally::default(),
    };
    let mut task = progress.quiet_task(options.events.name());
    let mut steps = replay(&history, options.seeds);
    for done in (0..popular.predictions).step_by(BATCH) {
        task.show("predicting", (done * 100 / popular.predictions) as u64);
        let batch: Vec<_> = steps.by_ref().take(BATCH).collect();
        let stopped = || format!("stopped after about {done} of {} predictions", popular.predictions);
        trial.predict(&batch, &mut primaries).with_context(stopped)?;
    }
    drop(task);

    let scores = trial.tally.scores();
    if scores.coverage == 0 && has_all_sources {
        progress.warn("every page was empty; check that the sources' ids are those of the events");
    }
    if common.json {
        let mut report = file_report(&history);
        for (name, value) in json!(scores).as_object().into_iter().flatten() {
            report[name] = value.clone();
        }
        report["popular"] = json!(popular);
        output::json(&report);
    } else {
        print_table(&scores, &popular);
    }
    Ok(ExitCode::SUCCESS)
}

fn print_table(scores: &Scores, popular: &Scores) {
    let row = |name: &str, text: fn(&Scores) -> String| [name.into(), text(scores), text(popular)];
    let rows = [
        row("predictions", |scores| scores.predictions.to_string()),
        row("hit_rate", |scores| format!("{:.2}", scores.hit_rate)),
        row("mrr", |scores| format!("{:.2}", scores.mrr)),
        row("coverage", |scores| scores.coverage.to_string()),
        row("short_pages", |scores| scores.short_pages.to_string()),
    ];
    output::table(["MEASURE", ">THIS CALL", ">MOST POPULAR"], rows);
}
