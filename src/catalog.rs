//! The names under which indexes have been seen, so that listing them scans no keyspace.

use crate::index::Index;
use crate::server::{Context, Flag, OwnedText, Text};
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError, Weak};

/// A name stays while any value seen under it lives, in whichever database or under whichever name.
struct Catalog {
    names: BTreeMap<Box<[u8]>, Vec<Weak<()>>>,
    len_when_pruned: usize,
}

impl Catalog {
    fn prune(&mut self) {
        self.names.retain(|_, values| values.iter().any(|value| value.strong_count() > 0));
        self.len_when_pruned = self.names.len();
    }
}

/// Only taken under the server's lock, so never held at a fork.
fn catalog() -> MutexGuard<'static, Catalog> {
    static CATALOG: Mutex<Catalog> = Mutex::new(Catalog { names: BTreeMap::new(), len_when_pruned: 0 });
    CATALOG.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn note(key: &[u8], index: &Index) {
    let mut catalog = catalog();
    let values = catalog.names.entry(key.into()).or_default();
    values.retain(|value| value.strong_count() > 0 && !value.ptr_eq(&index.identity()));
    values.push(index.identity());
    if catalog.names.len() > 2 * catalog.len_when_pruned + 16 {
        catalog.prune();
    }
}

pub fn note_rename(context: &Context, key: &Text) {
    if let Some(index) = context.inspect(key).value::<Index>() {
        note(key.bytes(), index);
    }
}

/// The index keys of the selected database, in order.
pub fn index_keys(context: &Context) -> Vec<OwnedText> {
    catalog().prune();
    let mut names: Vec<_> = catalog().names.keys().map(OwnedText::new).collect();
    // A cluster's transaction or script may be bound to one slot, and would look for the others in it.
    if !(context.is(Flag::Cluster) && (context.is(Flag::InMulti) || context.is(Flag::InScript))) {
        names.retain(|name| context.inspect(name).value::<Index>().is_some());
    }
    names
}
