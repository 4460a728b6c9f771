//! The ids that have been removed on purpose. Shoppers still have them in their histories, and would bring them
//! back as seeds.

use hashbrown::HashMap;
use std::collections::BTreeMap;
use xxhash_rust::xxh3::xxh3_64;

/// An id as it is remembered, in the same few bytes however long it is. It is stored, so it must never change.
pub type Fingerprint = u64;

pub fn fingerprint(id: &[u8]) -> Fingerprint {
    xxh3_64(id)
}

#[derive(Clone, Default)]
pub struct KeptOut {
    /// Each one's place in `oldest_first`.
    places: HashMap<Fingerprint, u64, ahash::RandomState>,
    oldest_first: BTreeMap<u64, Fingerprint>,
}

impl KeptOut {
    #[inline]
    pub fn has(&self, id: &[u8]) -> bool {
        !self.places.is_empty() && self.places.contains_key(&fingerprint(id))
    }

    /// Makes it the newest. Beyond `most`, the oldest is forgotten.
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
