//! A Redis set as a filter.
//!
//! The module API cannot probe a set, so each probe is a command. Copying a member costs less than that, so
//! a set is copied once it has been probed as often as it has members.

use ahash::AHashSet;
use reco_base::error::Result;
use reco_core::list::{Listing, Membership};
use reco_server::{OwnedText, SISMEMBER, SMISMEMBER, SharedKey, Text};
use std::cell::{Cell, OnceCell};

/// Most pages need fewer probes than this.
const LEAST_PROBES: usize = 32;

pub struct SetKey<'a> {
    key: SharedKey<'a>,
    probes_before_copy: Cell<usize>,
    copy: OnceCell<AHashSet<Vec<u8>>>,
}

impl<'a> SetKey<'a> {
    pub fn new(key: SharedKey<'a>) -> Self {
        Self { probes_before_copy: Cell::new(key.len().max(LEAST_PROBES)), copy: OnceCell::new(), key }
    }

    /// `None` if these probes are still to be commands.
    fn copy_for(&self, probes: usize) -> Option<&AHashSet<Vec<u8>>> {
        let left = self.probes_before_copy.get();
        if left > 0 {
            self.probes_before_copy.set(left.saturating_sub(probes));
            return None;
        }
        Some(self.copy.get_or_init(|| names_in(&self.key).into_iter().collect()))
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
