//! Remembers the ids that have been removed from a live index on purpose.
//!
//! Shoppers still have such an id in their histories, and would bring it back as a seed of their next event. So it is
//! *kept out*: ignored as a seed, until an event has it as its item.

use hashbrown::HashMap;
use std::collections::BTreeMap;
use xxhash_rust::xxh3::xxh3_64;

/// The hash by which an id is remembered, in eight bytes however long the id is. Fingerprints are saved, so the hash
/// function must never change.
pub type Fingerprint = u64;

pub fn fingerprint(id: &[u8]) -> Fingerprint {
    xxh3_64(id)
}

/// A bounded set of the ids that are kept out, in the order of their removal.
#[derive(Clone, Default)]
pub struct KeptOut {
    /// The key of each fingerprint in `oldest_first`.
    places: HashMap<Fingerprint, u64, ahash::RandomState>,
    /// The fingerprints, under numbers that rise with each removal.
    oldest_first: BTreeMap<u64, Fingerprint>,
}

impl KeptOut {
    #[inline]
    pub fn has(&self, id: &[u8]) -> bool {
        !self.places.is_empty() && self.places.contains_key(&fingerprint(id))
    }

    /// Keeps an id out, as the most recently removed. If that makes more than `most` ids, the oldest is forgotten.
    pub fn add(&mut self, fingerprint: Fingerprint, most: usize) {
        let place = self.oldest_first.last_key_value().map_or(0, |(last, _)| last + 1);
        if let Some(former) = self.places.insert(fingerprint, place) {
            self.oldest_first.remove(&former);
        }
        self.oldest_first.insert(place, fingerprint);
        if self.places.len() > most
            && let Some((_, oldest)) = self.oldest_first.pop_first()
        {
            self.places.remove(&oldest);
        }
    }

    /// Stops keeping this id out, if it was kept out.
    #[inline]
    pub fn let_in(&mut self, id: &[u8]) {
        if !self.places.is_empty()
            && let Some(place) = self.places.remove(&fingerprint(id))
        {
            self.oldest_first.remove(&place);
        }
    }

    pub fn oldest_first(&self) -> impl Iterator<Item = Fingerprint> {
        self.oldest_first.values().copied()
    }

    pub fn bytes(&self) -> usize {
        // A tree that is filled in order leaves its nodes half empty.
        self.places.allocation_size() + 2 * self.oldest_first.len() * size_of::<(u64, Fingerprint)>()
    }
}
