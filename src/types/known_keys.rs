//! Remembers the key names under which indexes, catalogues, networks and shops have been seen, so that listing them
//! needs no scan of the keyspace.
//!
//! A value's *identity* is a weak reference that stays alive exactly as long as that value does. It tells when a name
//! can be forgotten.

use super::model::Listed;
use reco_server::OwnedText;
use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::{Mutex, MutexGuard, PoisonError, Weak};

/// The names under which values of one kind have been seen.
#[derive(Default)]
struct KnownKeys {
    /// Each name, with the identities of the values that were seen under it. A name is kept while any of those
    /// values exists, in whichever database and under whichever name.
    names: BTreeMap<Box<[u8]>, Vec<Weak<()>>>,
    /// The name after which the search for unused names goes on.
    last_checked: Box<[u8]>,
}

/// Returns true if the value that has this identity has not been freed yet.
pub(super) fn exists(identity: &Weak<()>) -> bool {
    identity.strong_count() > 0
}

/// Adds an identity to a list, unless it is there already. It also removes the identities of values that have been
/// freed.
pub(super) fn remember(identities: &mut Vec<Weak<()>>, identity: Weak<()>) {
    identities.retain(|other| exists(other) && !other.ptr_eq(&identity));
    identities.push(identity);
}

impl KnownKeys {
    /// Looks at the next name in turn, and forgets it if its values have all been freed.
    fn check_next_name(&mut self) {
        let later = (Bound::Excluded(&*self.last_checked), Bound::Unbounded);
        let next = self.names.range::<[u8], _>(later).next().or(self.names.first_key_value());
        let Some((name, identities)) = next else { return };
        let is_used = identities.iter().any(exists);
        self.last_checked = name.clone();
        if !is_used {
            self.names.remove(&self.last_checked);
        }
    }
}

/// Locks the names of each kind. The mutex is only taken under the server's lock, so it is never held when the server
/// forks.
fn known_keys() -> MutexGuard<'static, BTreeMap<Listed, KnownKeys>> {
    static KNOWN: Mutex<BTreeMap<Listed, KnownKeys>> = Mutex::new(BTreeMap::new());
    KNOWN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Remembers that this key holds the value of this kind that has this identity.
pub(super) fn note_name(kind: Listed, key: &[u8], identity: Weak<()>) {
    /// With several checks for each new name, unused names cannot pile up, and no call has to look at them all.
    const NAMES_CHECKED: usize = 3;
    let mut known = known_keys();
    let known = known.entry(kind).or_default();
    remember(known.names.entry(key.into()).or_default(), identity);
    (0..NAMES_CHECKED).for_each(|_| known.check_next_name());
}

/// Returns true if a listed value has been seen under this name, and the name has not been forgotten.
pub(super) fn is_known_name(key: &[u8]) -> bool {
    known_keys().values().any(|known| known.names.contains_key(key))
}

/// Returns all the remembered names of one kind, in byte order. A name may belong to another database, or its value may
/// have been renamed since.
pub(super) fn known_names(kind: Listed) -> Vec<OwnedText> {
    let mut known = known_keys();
    let names = &mut known.entry(kind).or_default().names;
    names.retain(|_, identities| identities.iter().any(exists));
    names.keys().map(OwnedText::new).collect()
}
