//! A Redis set as a filter.
//!
//! The module API cannot probe a set, so each probe is a command. Copying a member costs less than that, so
//! a set is copied before its probes have cost more than the copy does.

use super::copied_set::CopiedSet;
use reco_base::error::Result;
use reco_core::list::{Listing, Membership};
use reco_server::{OwnedText, SISMEMBER, SMISMEMBER, SharedKey, Text, is_redis_before};
use std::cell::{Cell, OnceCell};

/// Most pages need fewer probes than this.
const LEAST_PROBES: usize = 32;
/// From Redis 7.2 on, a set of up to this many is by default a list, which each probe has to search.
const LONGEST_PACKED: usize = 128;

pub struct SetKey<'a> {
    key: SharedKey<'a>,
    probes_before_copy: Cell<usize>,
    copy: OnceCell<CopiedSet>,
}

impl<'a> SetKey<'a> {
    pub fn new(key: SharedKey<'a>) -> Self {
        let is_packed = key.len() <= LONGEST_PACKED && !is_redis_before(7, 2);
        let probes = if is_packed { LEAST_PROBES } else { key.len().max(LEAST_PROBES) };
        Self { probes_before_copy: Cell::new(probes), copy: OnceCell::new(), key }
    }

    /// `None` if these probes are still to be commands.
    fn copy_for(&self, probes: usize) -> Option<&CopiedSet> {
        let left = self.probes_before_copy.get();
        self.probes_before_copy.set(left.saturating_sub(probes));
        if probes <= left {
            return None;
        }
        Some(self.copy.get_or_init(|| CopiedSet::of(&self.key)))
    }
}

/// A set's members, or a hash's fields.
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
