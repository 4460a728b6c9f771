//! Applies the caps of `PERGROUP` and `PERFIELD`, which limit how many items of one group a result may have.

use super::request::{GroupCap, GroupNames};
use ahash::AHashMap;
use reco_base::error::Result;
use smallvec::SmallVec;

/// The caps of one blend, with how full each of their groups is so far.
pub struct Caps<'a> {
    caps: &'a [GroupCap<'a>],
    /// For each cap, in the same order: the number of admitted items in each group, by the group's name.
    sizes: Vec<AHashMap<Vec<u8>, usize>>,
}

impl<'a> Caps<'a> {
    pub fn new(caps: &'a [GroupCap<'a>]) -> Self {
        Self { caps, sizes: caps.iter().map(|_| AHashMap::new()).collect() }
    }

    /// Admits an item if none of its groups is full under any cap, and otherwise gives the position of the cap that
    /// refuses it. An admitted item is counted in all its groups, and a refused one in none.
    #[inline]
    pub fn admit(&mut self, id: &[u8]) -> Result<Option<usize>> {
        let mut groups_by_cap = SmallVec::<[GroupNames; 2]>::new();
        for (cap, sizes) in self.caps.iter().zip(&self.sizes) {
            let groups = cap.groups.groups_of(id)?;
            if groups.iter().any(|group| sizes.get(group).copied().unwrap_or(0) >= cap.most) {
                return Ok(Some(groups_by_cap.len()));
            }
            groups_by_cap.push(groups);
        }
        for (groups, sizes) in groups_by_cap.into_iter().zip(&mut self.sizes) {
            for group in groups {
                *sizes.entry(group).or_default() += 1;
            }
        }
        Ok(None)
    }
}
