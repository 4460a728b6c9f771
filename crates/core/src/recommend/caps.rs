//! `PERGROUP` and `PERFIELD`: how many items each group has so far.

use super::request::{GroupCap, GroupNames};
use ahash::AHashMap;
use reco_base::error::Result;
use smallvec::SmallVec;

pub struct Caps<'a> {
    caps: &'a [GroupCap<'a>],
    /// For each cap.
    sizes: Vec<AHashMap<Vec<u8>, usize>>,
}

impl<'a> Caps<'a> {
    pub fn new(caps: &'a [GroupCap<'a>]) -> Self {
        Self { caps, sizes: caps.iter().map(|_| AHashMap::new()).collect() }
    }

    /// Counts the item if it fits every cap. One that does not takes no room in any.
    #[inline]
    pub fn admit(&mut self, id: &[u8]) -> Result<bool> {
        let mut groups_by_cap = SmallVec::<[GroupNames; 2]>::new();
        for (cap, sizes) in self.caps.iter().zip(&self.sizes) {
            let groups = cap.groups.groups_of(id)?;
            if groups.iter().any(|group| sizes.get(group).copied().unwrap_or(0) >= cap.most) {
                return Ok(false);
            }
            groups_by_cap.push(groups);
        }
        for (groups, sizes) in groups_by_cap.into_iter().zip(&mut self.sizes) {
            for group in groups {
                *sizes.entry(group).or_default() += 1;
            }
        }
        Ok(true)
    }
}
