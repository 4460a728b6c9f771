//! After a restart or a failover, the primary finishes the row keys that a job had left half written.
//!
//! A job that had not switched yet is not resumed: its file is gone, and readers have the old version whole.

use super::maintain::finish_publishing;
use crate::jobs::cluster::Ownership;
use crate::jobs::runner::{Job, refusal_to_write, require_room, submit};
use crate::types::{IndexType, index_keys};
use reco_base::error::{Code, Result, quoted};
use reco_core::index::State;
use reco_protocol::reports::Status;
use reco_server::{Context, Flag, Keyspace, Locked, OwnedText, Text, User};
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

/// How often it looks whether the server takes writes again.
const PAUSE: Duration = Duration::from_millis(100);
/// A repair that lacks memory is tried again after a pause, which doubles between these two.
const PAUSES_FOR_MEMORY: RangeInclusive<Duration> = Duration::from_secs(1)..=Duration::from_secs(300);

struct Unfinished {
    /// The data or the server's role has changed, so all indexes are to be looked at.
    needs_search: bool,
    /// Each index that cannot be finished yet, with its database.
    waiting: Vec<(i32, OwnedText)>,
    next_try: Option<Instant>,
    pause_for_memory: Duration,
}

static UNFINISHED: Locked<Unfinished> = Locked::new(Unfinished {
    needs_search: false,
    waiting: Vec::new(),
    next_try: None,
    pause_for_memory: *PAUSES_FOR_MEMORY.start(),
});

/// The search waits for a tick, by which time the server has settled in its role.
pub fn plan_resumption(context: &Context) {
    UNFINISHED.with(context, |unfinished| {
        unfinished.needs_search = true;
        unfinished.pause_for_memory = *PAUSES_FOR_MEMORY.start();
    });
    reco_server::wake();
}

fn is_half_published(keyspace: &mut Keyspace, name: &Text) -> bool {
    keyspace.inspect(name).value::<IndexType>().is_some_and(|index| {
        let manifest = index.manifest();
        let is_abandoned = index.state(false, Instant::now()) == State::Interrupted;
        is_abandoned && manifest.publishing && manifest.is_at_home(name.bytes())
    })
}

/// A job's own waits are limited, while a restarted node can wait any time for its cluster or its replicas.
fn can_start(keyspace: &Keyspace, name: &Text) -> bool {
    keyspace.serves(name)
        && refusal_to_write(keyspace, name).is_none()
        && !Ownership::is_resharding(keyspace)
        && require_room(keyspace, 1).is_ok()
}

async fn finish_or_put_off(job: &Job) -> Result<Status> {
    let outcome = finish_publishing(job).await;
    if outcome.as_ref().is_err_and(|error| error.code == Code::Oom) {
        reco_server::with_tick_keyspace(|context| {
            UNFINISHED.with(context, |unfinished| {
                let pause = unfinished.pause_for_memory;
                unfinished.waiting.push((job.db, OwnedText::new(job.index_key())));
                unfinished.next_try = Some(Instant::now() + pause);
                unfinished.pause_for_memory = (2 * pause).min(*PAUSES_FOR_MEMORY.end());
            })
        });
    }
    outcome
}

/// Called in each tick.
pub fn resume_unfinished(keyspace: &mut Keyspace) {
    let now = Instant::now();
    let (needs_search, next_try) = UNFINISHED
        .with(keyspace, |unfinished| (std::mem::take(&mut unfinished.needs_search), unfinished.next_try));
    if !needs_search {
        let Some(time) = next_try else { return };
        if time > now {
            return reco_server::wake_at(keyspace, time);
        }
    }
    let mut indexes = UNFINISHED.with(keyspace, |unfinished| std::mem::take(&mut unfinished.waiting));
    if keyspace.is(Flag::Replica) {
        indexes.clear();
    } else if needs_search {
        indexes.clear();
        keyspace.in_each_db(|keyspace| {
            let db = keyspace.db();
            indexes.extend(index_keys(keyspace).into_iter().map(|name| (db, name)));
        });
    }

    let mut waiting = Vec::new();
    for (db, name) in indexes {
        keyspace.select_db(db);
        if !is_half_published(keyspace, &name) {
            continue;
        }
        if can_start(keyspace, &name) {
            let subject = format!("the repair of {}", quoted(name.bytes()));
            let job = Job::new(keyspace, "RECO.VERIFY", subject, name.bytes(), User::the_module());
            submit(keyspace, job, finish_or_put_off, |_| {});
        } else {
            waiting.push((db, name));
        }
    }
    let next_try = if waiting.is_empty() { None } else { Some(now + PAUSE) };
    UNFINISHED.with(keyspace, |unfinished| (unfinished.waiting, unfinished.next_try) = (waiting, next_try));
    if let Some(time) = next_try {
        reco_server::wake_at(keyspace, time);
    }
}
