//! After a restart or a failover, the primary finishes the row keys that a job had left half written.
//!
//! A job that had not switched yet is not resumed: its file is gone, and readers have the old version whole.

use super::maintain::finish_publishing;
use crate::jobs::cluster::Ownership;
use crate::jobs::runner::{Job, refusal_to_write, require_room, submit};
use crate::types::{IndexType, index_keys};
use reco_base::error::quoted;
use reco_core::index::State;
use reco_server::{Context, Flag, Keyspace, Locked, OwnedText, Text, User};
use std::time::{Duration, Instant};

/// How often it looks whether the server takes writes again.
const PAUSE: Duration = Duration::from_millis(100);

struct Unfinished {
    /// The data or the server's role has changed, so all indexes are to be looked at.
    needs_search: bool,
    /// Each index that cannot be finished yet, with its database.
    waiting: Vec<(i32, OwnedText)>,
    next_try: Option<Instant>,
}

static UNFINISHED: Locked<Unfinished> =
    Locked::new(Unfinished { needs_search: false, waiting: Vec::new(), next_try: None });

/// The search waits for a tick, by which time the server has settled in its role.
pub fn plan_resumption(context: &Context) {
    UNFINISHED.with(context, |unfinished| unfinished.needs_search = true);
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

/// Called in each tick.
pub fn resume_unfinished(keyspace: &mut Keyspace) {
    let now = Instant::now();
    let (needs_search, next_try) = UNFINISHED
        .with(keyspace, |unfinished| (std::mem::take(&mut unfinished.needs_search), unfinished.next_try));
    match next_try {
        _ if needs_search => {}
        Some(time) if time <= now => {}
        Some(time) => return reco_server::wake_at(keyspace, time),
        None => return,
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
            submit(keyspace, job, finish_publishing, |_| {});
        } else {
            waiting.push((db, name));
        }
    }
    let next_try = if waiting.is_empty() { None } else { Some(now + PAUSE) };
    UNFINISHED
        .with(keyspace, |unfinished| *unfinished = Unfinished { needs_search: false, waiting, next_try });
    if let Some(time) = next_try {
        reco_server::wake_at(keyspace, time);
    }
}
