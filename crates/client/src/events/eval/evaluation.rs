//! Runs an evaluation: asks for a page before each event, and scores the pages.

use super::recipe::{Recipe, ids_of};
use super::scores::{Scores, Tally, of_most_popular};
use crate::caller::{Activity, require_not_cancelled};
use crate::client::Client;
use crate::events::file::{EventsFile, EventsSummary};
use crate::events::replay::{STEPS_A_BATCH, Step, Teacher, replay};
use crate::servers::{Batch, Primaries};
use anyhow::{Context, Result, ensure};
use reco_ingest::events::History;

/// The call to measure, and the history to measure it by.
#[derive(Clone, Debug)]
pub struct EvalOptions {
    pub events: EventsFile,
    /// The arguments of `RECO.RECOMMEND`. An argument `{seeds}` stands for `SEEDS` with the session's last items, and
    /// `{session}` anywhere in an argument for the session's id.
    pub arguments: Vec<String>,
    /// The most items that `{seeds}` stands for.
    pub most_seeds: usize,
    /// The key of a live index that is to learn each event after its prediction. Without one, nothing is written.
    pub learning_key: Option<String>,
}

/// An evaluation whose history has been read, and that is ready to run.
pub struct Evaluation<'a> {
    client: &'a Client<'a>,
    options: &'a EvalOptions,
    recipe: Recipe<'a>,
    primaries: Primaries,
    history: History,
}

/// The result of an evaluation.
#[derive(Debug)]
pub struct Evaluated {
    /// The measures of the user's call.
    pub scores: Scores,
    /// The measures of always showing the history's most viewed items, as a baseline.
    pub popular: Scores,
}

impl<'a> Evaluation<'a> {
    /// Checks the options, connects to the servers, and reads the whole file. Nothing is written yet.
    pub fn prepare(client: &'a Client, options: &'a EvalOptions) -> Result<Self> {
        ensure!(
            client.scope.copies.is_none() && client.scope.prefix.is_none(),
            "eval takes neither --copies nor --prefix; write each key in full, with one copy's tag"
        );
        let recipe = Recipe::new(&options.arguments)?;
        let mut primaries = match options.learning_key {
            Some(_) => Primaries::find_writable(&client.connection)?,
            None => Primaries::find(&client.connection)?,
        };
        let history = options.events.read(client.observer)?;
        primaries.hang_up();
        Ok(Self { client, options, recipe, primaries, history })
    }

    pub fn summary(&self) -> EventsSummary {
        EventsSummary::of(&self.history)
    }

    /// Asks for a page before each event but the first of each session, and returns the measures of those pages.
    pub fn run(mut self) -> Result<Evaluated> {
        self.try_the_call()?;
        let missing_source = self.missing_source()?;
        let Self { client, options, recipe, mut primaries, history } = self;
        if let Some(key) = missing_source {
            client.observer.warn(&format!("there is no key {key:?}, so that source gives nothing"));
        }
        let teacher = match &options.learning_key {
            Some(key) => Some(Teacher::new(key, &mut primaries, &history, client.observer)?),
            None => None,
        };

        let popular =
            of_most_popular(&history, recipe.count(), replay(&history, 0).map(|step| step.event.item));
        let total = popular.predictions;
        let mut predictor = Predictor {
            history: &history,
            recipe,
            most_seeds: options.most_seeds,
            teacher,
            tally: Tally::default(),
        };
        let mut task = client.observer.task(options.events.name());
        let mut steps = replay(&history, options.most_seeds);
        for done in (0..total).step_by(STEPS_A_BATCH) {
            let stopped = || format!("stopped after about {done} of {total} predictions");
            require_not_cancelled(client.cancellation).with_context(stopped)?;
            task.show(Activity::Predicting, (done * 100 / total) as u64);
            let batch: Vec<_> = steps.by_ref().take(STEPS_A_BATCH).collect();
            predictor.predict(&batch, &mut primaries).with_context(stopped)?;
        }
        drop(task);

        let scores = predictor.tally.scores();
        if scores.coverage == 0 && missing_source.is_none() {
            client.observer.warn("every page was empty; check that the sources' ids are those of the events");
        }
        Ok(Evaluated { scores, popular })
    }

    /// Makes the call once, and fails if the server refuses it. Otherwise a faulty call would be noticed only after the
    /// first batch of events had been learned.
    fn try_the_call(&mut self) -> Result<()> {
        let session = &self.history.sessions[0];
        let call = self.recipe.call(session, &[&self.history.items[0]]);
        let answer = self.primaries.call_at(&self.recipe.first_key(session), &call)?;
        answer.reply.map(drop).context("the server refuses the call")
    }

    /// Finds the first source of the call whose key does not exist, apart from the key that is about to learn. It finds
    /// none if the user may not run `EXISTS`.
    fn missing_source(&mut self) -> Result<Option<&'a String>> {
        for key in self.recipe.fixed_sources() {
            if self.options.learning_key.as_ref() == Some(key) {
                continue;
            }
            let answer = self.primaries.call_at(key.as_bytes(), redis::cmd("EXISTS").arg(key))?;
            if let Ok(redis::Value::Int(0)) = answer.reply {
                return Ok(Some(key));
            }
        }
        Ok(None)
    }
}

/// The sender of the calls of a running evaluation, with the counts of their pages so far.
struct Predictor<'a> {
    history: &'a History,
    recipe: Recipe<'a>,
    most_seeds: usize,
    teacher: Option<Teacher<'a>>,
    tally: Tally,
}

impl Predictor<'_> {
    /// Asks for the page of each step and, if there is a teacher, teaches the step right after that.
    ///
    /// A batch keeps the order of its commands only within each node. That is enough, because a call reads only keys
    /// of the node that runs it.
    fn predict(&mut self, steps: &[Step], primaries: &mut Primaries) -> Result<()> {
        let History { sessions, items, .. } = self.history;
        let mut batch = Batch::in_resp3();
        // For each command of the batch, the item that its page should hold, or `None` if the command teaches.
        let mut viewed = Vec::new();
        for step in steps {
            let session = &sessions[step.event.session as usize];
            let seeds: Vec<_> =
                step.seeds.iter().take(self.most_seeds).map(|&seed| &*items[seed as usize]).collect();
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
