//! Lets a Redis set serve as a filter.
//!
//! The module API cannot probe a set, so each probe is a call of `SISMEMBER`. Copying one member costs less than one
//! such call. So a set is probed by commands at first, and is copied once the probes are about to cost more than the
//! copy would.

use super::copied_set::CopiedSet;
use reco_base::error::Result;
use reco_core::list::{Listing, Membership};
use reco_server::{OwnedText, SISMEMBER, SMISMEMBER, SharedKey, Text, is_redis_before};
use std::cell::{Cell, OnceCell};

/// The fewest probes that are made by commands before a set is copied. Most pages need fewer than this.
const LEAST_PROBES: usize = 32;
/// The most members of a set that Redis 7.2 and later keep as a packed list by default. Each probe has to search such a
/// list, so the set is worth copying sooner.
const LONGEST_PACKED: usize = 128;

/// An open Redis set, as a filter.
pub struct SetKey<'a> {
    key: SharedKey<'a>,
    /// How many more probes may be made by commands.
    probes_before_copy: Cell<usize>,
    copy: OnceCell<CopiedSet>,
}

impl<'a> SetKey<'a> {
    pub fn new(key: SharedKey<'a>) -> Self {
        let is_packed = key.len() <= LONGEST_PACKED && !is_redis_before(7, 2);
        let probes = if is_packed { LEAST_PROBES } else { key.len().max(LEAST_PROBES) };
        Self { probes_before_copy: Cell::new(probes), copy: OnceCell::new(), key }
    }

    /// Counts `probes` more probes, and gives the copy of the set if they should use it. The copy is made when it is
    /// first needed. `None` means that these probes should still be commands.
    fn copy_for(&self, probes: usize) -> Option<&CopiedSet> {
        let left = self.probes_before_copy.get();
        self.probes_before_copy.set(left.saturating_sub(probes));
        if probes <= left {
            return None;
        }
        Some(self.copy.get_or_init(|| CopiedSet::of(&self.key)))
    }
}

/// Copies the members of a set, or the field names of a hash.
pub fn names_in(key: &SharedKey) -> Vec<Vec<u8>> {
    let mut names = Vec::with_capacity(key.len());
    key.each_name(&mut |name| names.push(name.to_vec()));
    names
}

impl Listing for SetKey<'_> {
    fn len(&self) -> usize {
        self.key.len()
    }

    fn ids(&self) -> Result<Vec<Vec<u8>>> {
        Ok(names_in(&self.key))
    }
}

impl Membership for SetKey<'_> {
    fn listing(&self) -> Option<&dyn Listing> {
        Some(self)
    }

    fn contains(&self, id: &[u8]) -> Result<bool> {
        match self.copy_for(1) {
            Some(members) => Ok(members.contains(id)),
            None => Ok(self.key.ask(&SISMEMBER, &[&OwnedText::new(id)])?.integer() == Some(1)),
        }
    }

    fn contains_each(&self, ids: &[&[u8]]) -> Result<Vec<bool>> {
        if ids.is_empty() || !SMISMEMBER.is_present() || self.copy_for(ids.len()).is_some() {
            return ids.iter().map(|id| self.contains(id)).collect();
        }
        let members: Vec<_> = ids.iter().map(OwnedText::new).collect();
        let members: Vec<&Text> = members.iter().map(|member| &**member).collect();
        let answers = self.key.ask(&SMISMEMBER, &members)?;
        Ok(answers.elements().map(|answer| answer.integer() == Some(1)).collect())
    }
}
