//! Lets a Redis set serve as a filter.
//!
//! The module API cannot probe a set, so each probe is a call of `SISMEMBER`. Copying one member costs less than one
//! such call. So a set is probed by commands at first, and is copied once the probes are about to cost more than the
//! copy would.

use super::copied_set::CopiedSet;
use reco_base::error::Result;
use reco_core::list::{IdList, Listing, Membership};
use reco_core::work::{Work, price};
use reco_server::{OwnedText, SISMEMBER, SMISMEMBER, SharedKey, Text};
use std::cell::{Cell, OnceCell};

/// The fewest probes that are made by commands before a set is copied. Most pages need fewer than this.
const LEAST_PROBES: usize = 32;

/// An open Redis set, as a filter.
pub struct SetKey<'a> {
    key: SharedKey<'a>,
    len: usize,
    work: &'a Work,
    /// How many more probes may be made by commands.
    probes_before_copy: Cell<usize>,
    copy: OnceCell<CopiedSet>,
}

fn price_of_asking(len: usize) -> usize {
    price::COMMAND + price::key_probe(len)
}

fn price_of_copying(len: usize) -> usize {
    price::listing(len) + len * price::own_probe(len)
}

impl<'a> SetKey<'a> {
    pub fn new(key: SharedKey<'a>, work: &'a Work) -> Self {
        let len = key.len();
        let probes = (price_of_copying(len) / price_of_asking(len)).max(LEAST_PROBES);
        Self { key, len, work, probes_before_copy: Cell::new(probes), copy: OnceCell::new() }
    }

    /// Pays for this many probes, and gives the copy of the set if they should use it. The copy is made when it is first
    /// needed. `None` means that these probes should still be commands.
    fn pay_for(&self, probes: usize) -> Result<Option<&CopiedSet>> {
        if let Some(left) = self.probes_before_copy.get().checked_sub(probes) {
            self.probes_before_copy.set(left);
            return self.work.spend(probes * price_of_asking(self.len)).map(|()| None);
        }
        self.probes_before_copy.set(0);
        self.work.spend(self.price_with_copy(probes))?;
        Ok(Some(self.copy.get_or_init(|| CopiedSet::of(names_in(&self.key)))))
    }

    fn price_with_copy(&self, probes: usize) -> usize {
        probes * price::own_probe(self.len)
            + if self.copy.get().is_none() { price_of_copying(self.len) } else { 0 }
    }
}

/// Copies the members of a set, or the field names of a hash.
pub fn names_in(key: &SharedKey) -> IdList {
    let mut names = IdList::with_room_for(key.len());
    key.each_name(&mut |name| names.push(name));
    names
}

impl Listing for SetKey<'_> {
    fn len(&self) -> usize {
        self.len
    }

    fn ids(&self) -> Result<IdList> {
        Ok(names_in(&self.key))
    }

    fn native_key(&self) -> Option<&[u8]> {
        Some(self.key.name.bytes())
    }
}

impl Membership for SetKey<'_> {
    fn listing(&self) -> Option<&dyn Listing> {
        Some(self)
    }

    fn least_price(&self, probes: usize) -> usize {
        let asked = probes.min(self.probes_before_copy.get());
        asked * price_of_asking(self.len)
            + if asked < probes { self.price_with_copy(probes - asked) } else { 0 }
    }

    fn contains(&self, id: &[u8]) -> Result<bool> {
        match self.pay_for(1)? {
            Some(members) => Ok(members.contains(id)),
            None => Ok(self.key.ask(&SISMEMBER, &[&OwnedText::new(id)])?.integer() == Some(1)),
        }
    }

    fn contains_each(&self, ids: &[&[u8]]) -> Result<Vec<bool>> {
        if ids.is_empty() || !SMISMEMBER.is_present() {
            return ids.iter().map(|id| self.contains(id)).collect();
        }
        if let Some(members) = self.pay_for(ids.len())? {
            return Ok(ids.iter().map(|id| members.contains(id)).collect());
        }
        let members: Vec<_> = ids.iter().map(OwnedText::new).collect();
        let members: Vec<&Text> = members.iter().map(|member| &**member).collect();
        let answers = self.key.ask(&SMISMEMBER, &members)?;
        Ok(answers.elements().map(|answer| answer.integer() == Some(1)).collect())
    }
}
