//! Teaches a live index a history of events.

use super::file::{EventsFile, EventsSummary};
use super::replay::{STEPS_A_BATCH, Teacher, describe_live_index, replay};
use crate::caller::{Activity, require_not_cancelled};
use crate::client::Client;
use crate::connection::reply;
use crate::servers::{Batch, Primaries};
use anyhow::{Context, Result, anyhow};
use reco_ingest::events::History;
use serde::Serialize;

/// A history of events that has been read, and is ready to be taught.
pub struct Learning<'a> {
    client: &'a Client<'a>,
    primaries: Primaries,
    history: History,
}

/// The result of teaching a history to a live index, or to each of its copies.
#[derive(Debug)]
pub struct Learned {
    /// The keys that have learned the whole history.
    pub indexes: Vec<LearnedIndex>,
    /// An error for each other key. It says how far that key got.
    pub errors: Vec<String>,
}

/// What one key has learned, and its size afterwards.
#[derive(Debug, Serialize)]
pub struct LearnedIndex {
    /// The key, with any prefix and the tag of its copy.
    pub index: String,
    /// How many events were sent, which is all but the first of each session.
    pub learned: usize,
    /// The sum of the replies of `RECO.LIVE.ADD`, each of which counts the pairs that its event strengthened.
    pub strengthened: u64,
    pub rows: u64,
    pub bytes: u64,
}

impl<'a> Learning<'a> {
    /// Connects to the servers, and reads the whole file. Nothing is written yet.
    pub fn prepare(client: &'a Client, file: &EventsFile) -> Result<Self> {
        let mut primaries = Primaries::find_writable(&client.connection)?;
        let history = file.read(client.observer)?;
        primaries.hang_up();
        Ok(Self { client, primaries, history })
    }

    pub fn summary(&self) -> EventsSummary {
        EventsSummary::of(&self.history)
    }

    /// Teaches the history to the live index that is called `name` within the client's scope, and creates its keys if
    /// they are missing. Fails, with nothing written, if one of those keys holds something else.
    pub fn run(self, name: &str) -> Result<Learned> {
        let Self { client, mut primaries, history } = self;
        let keys = client.scope.part_keys_of(name);
        let teachers = keys.iter().map(|key| Teacher::new(key, &mut primaries, &history, client.observer));
        let teachers: Vec<_> = teachers.collect::<Result<_>>()?;

        // The copies on each primary are taught by one thread. That thread has its own connections to all the
        // primaries, so that it can follow a key which moves.
        let all_primaries = primaries.twin();
        let results = primaries.each(|node| {
            let mut primaries = all_primaries.twin();
            let own = teachers.iter().filter(|teacher| node.owns(teacher.key));
            own.map(|teacher| teach(teacher, &history, &mut primaries, client)).collect::<Vec<_>>()
        });
        let (mut indexes, mut errors) = (Vec::new(), Vec::new());
        for result in results.into_iter().flatten() {
            match result {
                Ok(learned) => indexes.push(learned),
                Err(error) => errors.push(format!("{error:#}")),
            }
        }
        Ok(Learned { indexes, errors })
    }
}

/// Sends the whole history to the teacher's key.
fn teach(
    teacher: &Teacher,
    history: &History,
    primaries: &mut Primaries,
    client: &Client,
) -> Result<LearnedIndex> {
    let index = teacher.key;
    let total = history.events.len() - history.sessions.len();
    let stopped = |learned| format!("{index} has learned only about {learned} of {total} events");
    let mut task = client.observer.task(index.into());
    let (mut learned, mut strengthened) = (0, 0);
    let mut steps = replay(history, 0);
    while learned < total {
        require_not_cancelled(client.cancellation).with_context(|| stopped(learned))?;
        task.show(Activity::Learning, (learned * 100 / total) as u64);
        let mut batch = Batch::default();
        for step in steps.by_ref().take(STEPS_A_BATCH) {
            teacher.add(&step, &mut batch);
        }
        for answer in primaries.call_batch(&batch).with_context(|| stopped(learned))? {
            strengthened += answer.reply.and_then(reply::plain::<u64>).with_context(|| stopped(learned))?;
            learned += 1;
        }
    }
    let info = describe_live_index(index, primaries)?
        .ok_or_else(|| anyhow!("{index} has been removed meanwhile"))?;
    Ok(LearnedIndex { index: index.into(), learned, strengthened, rows: info.rows, bytes: info.bytes })
}
