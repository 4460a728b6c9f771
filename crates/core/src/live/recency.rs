//! Orders the items of a live index by when an event last named them, so that a full index can drop the idlest.

use super::pair::ItemNumber;
use crate::collections::Slab;
use reco_base::mover::Mover;

/// Stands for no item, at either end of the list.
const NONE: ItemNumber = ItemNumber::MAX;

/// The two neighbours of one item in the list.
#[derive(Clone, Copy)]
struct Links {
    older: ItemNumber,
    newer: ItemNumber,
}

/// A doubly linked list of the items, from the one that has gone longest without an event to the one named last.
#[derive(Clone)]
pub struct Recency {
    links: Slab<Links>,
    oldest: ItemNumber,
    newest: ItemNumber,
}

impl Default for Recency {
    fn default() -> Self {
        Self { links: Slab::default(), oldest: NONE, newest: NONE }
    }
}

impl Recency {
    pub fn oldest_first(&self) -> impl Iterator<Item = ItemNumber> {
        let linked = |item| if item == NONE { None } else { Some(item) };
        std::iter::successors(linked(self.oldest), move |&item| linked(self.links[item].newer))
    }

    /// Adds an item that is not in the list, as the newest.
    #[inline]
    pub fn push(&mut self, item: ItemNumber) {
        self.links.set_or_push(item, Links { older: self.newest, newer: NONE });
        match std::mem::replace(&mut self.newest, item) {
            NONE => self.oldest = item,
            before => self.links[before].newer = item,
        }
    }

    #[inline]
    pub fn remove(&mut self, item: ItemNumber) {
        let Links { older, newer } = self.links[item];
        match older {
            NONE => self.oldest = newer,
            _ => self.links[older].newer = newer,
        }
        match newer {
            NONE => self.newest = older,
            _ => self.links[newer].older = older,
        }
    }

    /// Moves an item that is in the list to the newest end.
    #[inline]
    pub fn renew(&mut self, item: ItemNumber) {
        self.remove(item);
        self.push(item);
    }

    pub fn defragment(&mut self, step: u32, mover: &mut impl Mover) {
        self.links.defragment(step, mover);
    }

    pub fn bytes(&self) -> usize {
        self.links.bytes()
    }
}
