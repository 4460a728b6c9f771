//! The names of the networks that need upkeep, and when. A name stands for that key in every database, so
//! `MOVE` and `SWAPDB` lose none.

use ahash::AHashMap;
use reco_core::feed::Network;
use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// Expiries are put off by up to this, so that an idle network replicates few of them.
const LEAST_MILLIS_BETWEEN_EXPIRIES: i64 = 1000;
/// Bounds how long a deleted name stays, and how long a change of the clock goes unnoticed.
const LONGEST_WAIT_MILLIS: i64 = 60_000;

pub type Name = Arc<[u8]>;

#[derive(Default)]
struct Agenda {
    times: AHashMap<Name, Instant>,
    in_order: BTreeSet<(Instant, Name)>,
}

/// Only taken under the server's lock, so never held at a fork.
fn agenda() -> MutexGuard<'static, Agenda> {
    static AGENDA: LazyLock<Mutex<Agenda>> = LazyLock::new(Mutex::default);
    AGENDA.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `None` if the network needs no upkeep until it is next used.
fn wait_before_upkeep(network: &Network) -> Option<Duration> {
    if network.is_reclaiming() {
        return Some(Duration::ZERO);
    }
    let (expiry, renewal) = (network.next_expiry(), network.cache().renewal());
    if expiry.is_none() && renewal.is_none() {
        return None;
    }
    let now = reco_server::unix_millis();
    let until_expiry = expiry.map_or(i64::MAX, |time| (time - now).max(LEAST_MILLIS_BETWEEN_EXPIRIES));
    let until_renewal = renewal.map_or(i64::MAX, |time| time - now);
    Some(Duration::from_millis(until_expiry.min(until_renewal).clamp(0, LONGEST_WAIT_MILLIS) as u64))
}

/// Sees to it that the network under this name gets its upkeep in time.
pub fn book_upkeep(key: &[u8], network: &Network) {
    let Some(wait) = wait_before_upkeep(network) else { return };
    let time = Instant::now() + wait;
    let mut agenda = agenda();
    let name = match agenda.times.get_key_value(key) {
        Some((_, &booked)) if booked <= time => return,
        Some((name, &booked)) => {
            let later = (booked, name.clone());
            agenda.in_order.remove(&later);
            later.1
        }
        None => key.into(),
    };
    if agenda.in_order.first().is_none_or(|&(first, _)| time < first) {
        reco_server::wake();
    }
    agenda.times.insert(name.clone(), time);
    agenda.in_order.insert((time, name));
}

pub(super) fn is_booked(key: &[u8]) -> bool {
    agenda().times.contains_key(key)
}

pub fn next_upkeep() -> Option<Instant> {
    agenda().in_order.first().map(|&(time, _)| time)
}

/// Takes off the agenda the name that has been due the longest.
pub fn take_due_name(now: Instant) -> Option<Name> {
    let mut agenda = agenda();
    if agenda.in_order.first()?.0 > now {
        return None;
    }
    let (_, name) = agenda.in_order.pop_first()?;
    agenda.times.remove(&name);
    Some(name)
}
