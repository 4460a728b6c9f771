//! The last step of a blend: takes offers, best first, and keeps those that land on the page.

use super::items::{ItemNumber, Items};
use super::request::{Blend, GroupCap};
use ahash::AHashMap;

/// An item that a merge or a fallback offers.
pub struct Offer {
    pub item: ItemNumber,
    pub score: f64,
    /// The source of its score, if there is only one.
    pub source: Option<usize>,
}

pub struct Selection<'a> {
    group_cap: Option<GroupCap<'a>>,
    group_sizes: AHashMap<Vec<u8>, usize>,
    to_skip: usize,
    count: usize,
    pub page: Vec<Offer>,
}

impl<'a> Selection<'a> {
    pub fn new(blend: &Blend<'a>) -> Self {
        Self {
            group_cap: blend.group_cap,
            group_sizes: AHashMap::new(),
            to_skip: blend.offset,
            count: blend.count,
            page: Vec::new(),
        }
    }

    pub fn is_full(&self) -> bool {
        self.page.len() >= self.count
    }

    /// The fewest offers that can fill the page.
    pub fn offers_needed(&self) -> usize {
        (self.count - self.page.len()).saturating_add(self.to_skip)
    }

    pub fn consider(&mut self, offer: Offer, items: &Items) {
        if let Some(cap) = self.group_cap
            && let Some(group) = cap.groups.group_of(items.id(offer.item))
        {
            let size = self.group_sizes.entry(group).or_default();
            *size += 1;
            if *size > cap.most {
                return;
            }
        }
        if self.to_skip == 0 { self.page.push(offer) } else { self.to_skip -= 1 }
    }
}
