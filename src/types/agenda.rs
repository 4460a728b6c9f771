//! The names of the keys that need upkeep, and when each is due. A name stands for that key in every database, so
//! that `MOVE` and `SWAPDB` lose none.

use super::model::Hooks;
use ahash::AHashMap;
use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// No upkeep is booked further ahead than this. That bounds how long the name of a deleted key is kept, and how long
/// a change of the clock goes unnoticed.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// A key's name, which the agenda's two collections share.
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

/// Makes sure that the value under this key gets its next upkeep in time. An earlier booking stands.
#[inline]
pub fn book_upkeep(key: &[u8], value: &(impl Hooks + ?Sized)) {
    if let Some(wait) = value.wait_before_upkeep() {
        book(key, Instant::now() + wait.min(LONGEST_WAIT));
    }
}

fn book(key: &[u8], time: Instant) {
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
