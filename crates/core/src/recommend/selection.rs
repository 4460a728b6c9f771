//! The last step of a blend: takes offers, best first, and puts them on the page among the pins.

use super::caps::Caps;
use super::items::Items;
use super::numbers::ItemNumber;
use super::request::{Blend, Pin};
use crate::list::USUAL_PAGE;
use reco_base::error::Result;
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// An item that a merge or a fallback offers.
#[derive(Clone, Copy)]
pub struct Offer {
    pub item: ItemNumber,
    pub score: f64,
    /// What the score has been multiplied by.
    pub factor: Option<f64>,
    /// The source of its score, if there is only one.
    pub source: Option<usize>,
}

pub enum Placed<'a> {
    Offered(Offer),
    Pinned(&'a [u8]),
}

impl Placed<'_> {
    pub fn item(&self) -> Option<ItemNumber> {
        match self {
            Self::Offered(offer) => Some(offer.item),
            Self::Pinned(_) => None,
        }
    }
}

pub struct Selection<'a> {
    caps: Caps<'a>,
    /// The last is due first.
    waiting_pins: Vec<Pin<'a>>,
    pinned_ids: BTreeSet<&'a [u8]>,
    /// Counted from the start of the first page.
    next_place: usize,
    first_place: usize,
    count: usize,
    page: Vec<Placed<'a>>,
}

impl<'a> Selection<'a> {
    /// Comes after the seeds are banned, and before any list is read.
    pub fn new(blend: &'a Blend, items: &Items) -> Result<Self> {
        let mut waiting_pins = Vec::new();
        for pin in &blend.pins {
            if !items.is_banned(pin.id) && blend.filters.passes(pin.id)? {
                waiting_pins.push(*pin);
            }
        }
        waiting_pins.sort_unstable_by_key(|pin| Reverse(pin.place));
        let mut selection = Self {
            caps: Caps::new(blend.caps),
            pinned_ids: waiting_pins.iter().map(|pin| pin.id).collect(),
            waiting_pins,
            next_place: 0,
            first_place: blend.offset,
            count: blend.count,
            page: Vec::with_capacity(blend.count.min(USUAL_PAGE)),
        };
        selection.place_due_pins();
        Ok(selection)
    }

    pub fn is_full(&self) -> bool {
        self.page.len() >= self.count
    }

    /// About the fewest offers that can fill the page.
    pub fn offers_needed(&self) -> usize {
        self.first_place.saturating_add(self.count).saturating_sub(self.next_place)
    }

    /// A pinned item has taken part in the merge, so that a pin leaves the others in their order.
    pub fn consider(&mut self, offer: Offer, items: &Items) -> Result<()> {
        let id = items.id(offer.item);
        if !self.pinned_ids.contains(id) && self.caps.admit(id)? {
            self.place(Placed::Offered(offer));
            self.place_due_pins();
        }
        Ok(())
    }

    fn place(&mut self, placed: Placed<'a>) {
        if self.next_place >= self.first_place && !self.is_full() {
            self.page.push(placed);
        }
        self.next_place += 1;
    }

    fn place_due_pins(&mut self) {
        while let Some(pin) = self.waiting_pins.pop_if(|pin| pin.place == self.next_place) {
            self.place(Placed::Pinned(pin.id));
        }
    }

    /// Pins whose places were never reached come last.
    pub fn into_page(mut self) -> Vec<Placed<'a>> {
        while let Some(pin) = self.waiting_pins.pop() {
            self.place(Placed::Pinned(pin.id));
        }
        self.page
    }
}
