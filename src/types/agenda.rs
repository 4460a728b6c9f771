//! The *agenda*: the names of the keys that need upkeep, and when each is due. To *book* a key is to put it on the
//! agenda.
//!
//! A name stands for the key of that name in every database, so a value is still found after `MOVE` or `SWAPDB`.

use super::model::Hooks;
use ahash::AHashMap;
use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// No upkeep is booked further ahead than this. That bounds how long the name of a deleted key is kept, and how long
/// a change of the clock goes unnoticed.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// A key's name, which the agenda's two collections share without copying it.
pub type Name = Arc<[u8]>;

/// The bookings, held twice so that they can be found both by name and by time.
#[derive(Default)]
struct Agenda {
    /// When each name is due.
    times: AHashMap<Name, Instant>,
    /// The same bookings, earliest first.
    in_order: BTreeSet<(Instant, Name)>,
}

/// Locks the agenda. The mutex is only taken under the server's lock, so it is never held when the server forks.
fn agenda() -> MutexGuard<'static, Agenda> {
    static AGENDA: LazyLock<Mutex<Agenda>> = LazyLock::new(Mutex::default);
    AGENDA.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Books the key for the time at which its value next needs upkeep, if it needs any. If the key is already booked for
/// an earlier time, that booking stands.
#[inline]
pub fn book_upkeep(key: &[u8], value: &(impl Hooks + ?Sized)) {
    if let Some(wait) = value.wait_before_upkeep() {
        book(key, Instant::now() + wait.min(LONGEST_WAIT));
    }
}

/// Books the key for `time`, unless it is already booked for that time or an earlier one.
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
    // Each tick sets an alarm for the earliest booking. So a booking that is earlier still needs a tick, to set that
    // alarm again.
    if agenda.in_order.first().is_none_or(|&(first, _)| time < first) {
        reco_server::wake();
    }
    agenda.times.insert(name.clone(), time);
    agenda.in_order.insert((time, name));
}

/// Returns true if a key of this name is on the agenda.
pub(super) fn is_booked(key: &[u8]) -> bool {
    agenda().times.contains_key(key)
}

/// Returns the time of the earliest booking, or `None` if the agenda is empty.
pub fn next_upkeep() -> Option<Instant> {
    agenda().in_order.first().map(|&(time, _)| time)
}

/// Takes the name that has been due the longest off the agenda, and returns it. Returns `None` if no name is due yet.
pub fn take_due_name(now: Instant) -> Option<Name> {
    let mut agenda = agenda();
    if agenda.in_order.first()?.0 > now {
        return None;
    }
    let (_, name) = agenda.in_order.pop_first()?;
    agenda.times.remove(&name);
    Some(name)
}
