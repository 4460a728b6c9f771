//! Finishes the row keys that a job left half written when the server restarted or failed over. The primary looks for
//! indexes whose manifest is still marked as publishing, and starts a repair of each.
//!
//! A job that had not switched versions yet is not resumed. Its file may be gone, and readers still have the whole of
//! the old version.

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

/// How long to wait before looking again whether a repair that could not start can do so.
const PAUSE: Duration = Duration::from_millis(100);
/// The first and the longest pause before a repair that lacked memory is tried again. The pause doubles each time.
const PAUSES_FOR_MEMORY: RangeInclusive<Duration> = Duration::from_secs(1)..=Duration::from_secs(300);

/// What is left to do about indexes that may be half published.
struct Unfinished {
    /// True if all indexes are to be looked at, because the data or the server's role has changed.
    needs_search: bool,
    /// The database and the key of each index whose repair has been put off.
    waiting: Vec<(i32, OwnedText)>,
    /// When to look at the waiting indexes again.
    next_try: Option<Instant>,
    /// How long to wait after the next repair that fails for lack of memory.
    pause_for_memory: Duration,
}

static UNFINISHED: Locked<Unfinished> = Locked::new(Unfinished {
    needs_search: false,
    waiting: Vec::new(),
    next_try: None,
    pause_for_memory: *PAUSES_FOR_MEMORY.start(),
});

/// Arranges a search for half-published indexes. The search takes place in the next tick, by which time the server has
/// settled in its role.
pub fn plan_resumption(context: &Context) {
    UNFINISHED.with(context, |unfinished| {
        unfinished.needs_search = true;
        unfinished.pause_for_memory = *PAUSES_FOR_MEMORY.start();
    });
    reco_server::wake();
}

/// Returns true if the key holds an index whose row keys were left unfinished, and on which no job is at work. A
/// renamed or copied index does not count, since it has no row keys of its own.
fn is_half_published(keyspace: &mut Keyspace, name: &Text) -> bool {
    keyspace.inspect(name).value::<IndexType>().is_some_and(|index| {
        let manifest = index.manifest();
        let is_abandoned = index.state(false, Instant::now()) == State::Interrupted;
        is_abandoned && manifest.publishing && manifest.is_at_home(name.bytes())
    })
}

/// Returns true if a repair of this index could start and write now. The repair is held back until then because a job's
/// waits are limited, while a restarted node may wait any length of time for its cluster or its replicas.
fn can_start(keyspace: &Keyspace, name: &Text) -> bool {
    keyspace.serves(name)
        && refusal_to_write(keyspace, name).is_none()
        && !Ownership::is_resharding(keyspace)
        && require_room(keyspace, 1).is_ok()
}

/// Repairs a half-published index. If that fails for lack of memory, it arranges another try after a pause.
async fn finish_or_put_off(job: &Job) -> Result<Status> {
    let outcome = finish_publishing(job).await;
    if outcome.as_ref().is_err_and(|error| error.code == Code::Oom) {
        reco_server::with_tick_keyspace(|context| {
            UNFINISHED.with(context, |unfinished| {
                let pause = unfinished.pause_for_memory;
                unfinished.waiting.push((job.db, job.key.retain()));
                unfinished.next_try = Some(Instant::now() + pause);
                unfinished.pause_for_memory = (2 * pause).min(*PAUSES_FOR_MEMORY.end());
            })
        });
    }
    outcome
}

/// Starts a repair of each half-published index that can be repaired now, and arranges to try the others again. It is
/// called in each tick, and does nothing unless a search has been planned or another try is due. A replica repairs
/// nothing.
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
