//! The hash tags under which the copies of an index are kept.

use reco_base::slot::{SLOTS, slot_of};
use std::collections::BTreeMap;
use std::sync::Arc;

const MOST_COPIES: usize = 1024;

/// The hash tags of an index that is kept in several whole copies. The key of each copy is a tag and then the index
/// key, so the copies lie in slots that are spread evenly over a cluster.
#[derive(Clone, Debug)]
pub struct Copies {
    tags: Arc<[String]>,
}

impl Copies {
    /// Reads the number of copies, and works out their tags.
    pub fn parse(count: &str) -> Result<Self, String> {
        match count.parse() {
            Ok(count @ 1..=MOST_COPIES) => Ok(Self::new(count)),
            _ => Err(format!("expected a number from 1 to {MOST_COPIES}")),
        }
    }

    /// Divides the slots into `count` equal ranges, and takes for each range the least number whose tag hashes to
    /// the slot in its middle. Users' keys contain these tags, so this rule can never change.
    fn new(count: usize) -> Self {
        let middle = |place: usize| ((2 * place + 1) * usize::from(SLOTS) / (2 * count)) as u16;
        let mut missing: BTreeMap<_, _> = (0..count).map(|place| (middle(place), place)).collect();
        let mut tags = vec![String::new(); count];
        let mut number = 0;
        while !missing.is_empty() {
            let tag = format!("{{{number}}}");
            if let Some(place) = missing.remove(&slot_of(tag.as_bytes())) {
                tags[place] = tag;
            }
            number += 1;
        }
        Self { tags: tags.into() }
    }

    /// The tags with their braces, such as `{42}`, in the order of their slots.
    pub fn tags(&self) -> &[String] {
        &self.tags
    }

    /// Splits the key of a copy into its tag and its index key. Returns `None` for a key that starts with none of
    /// the tags.
    pub fn split<'k>(&self, key: &'k str) -> Option<(&'k str, &'k str)> {
        let tag = self.tags.iter().find(|tag| key.starts_with(tag.as_str()))?;
        Some(key.split_at(tag.len()))
    }

    /// The index key of a copy, whatever the number of copies. Returns `None` if the key starts with no number in
    /// braces.
    pub(crate) fn untagged(key: &str) -> Option<&str> {
        let (number, index_key) = key.strip_prefix('{')?.split_once('}')?;
        number.parse::<u32>().is_ok().then_some(index_key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_are_spread_evenly_over_the_slots() {
        for count in [1, 2, 3, 7, 100, MOST_COPIES] {
            let slots: Vec<_> =
                Copies::new(count).tags.iter().map(|tag| usize::from(slot_of(tag.as_bytes()))).collect();
            assert_eq!(
                slots,
                (0..count).map(|place| (2 * place + 1) * 16384 / (2 * count)).collect::<Vec<_>>()
            );
        }
    }
}
