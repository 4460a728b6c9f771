//! The last step of a blend: takes the offered items, best first, applies the caps and the offset, and puts the items
//! on the page among the pins.

use super::caps::Caps;
use super::items::Items;
use super::numbers::ItemNumber;
use super::request::{Blend, Pin};
use crate::list::USUAL_PAGE;
use reco_base::error::Result;
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// An item that is proposed for the page, with its score.
#[derive(Clone, Copy)]
pub struct Offer {
    pub item: ItemNumber,
    pub score: f64,
    /// The factor that `score` has been multiplied by, if the blend has one.
    pub factor: Option<f64>,
    /// The position in the blend of the one source that the score comes from. `None` if the score is merged from all
    /// the sources that are not fallbacks.
    pub source: Option<usize>,
}

/// What fills one place of the page: an item from the sources, or the id of a pin.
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

/// The page of a blend while it is being filled.
pub struct Selection<'a> {
    caps: Caps<'a>,
    /// The pins that have not been placed yet, by falling place, so the one that is due next is at the end.
    waiting_pins: Vec<Pin<'a>>,
    /// The ids of all the pins that pass the filters. An offer of one of them is ignored.
    pinned_ids: BTreeSet<&'a [u8]>,
    /// The next place to fill, counted from the start of the first page. Places before the offset count too.
    next_place: usize,
    /// The place at which the requested page starts, which is the call's offset.
    first_place: usize,
    /// The most items on the page.
    count: usize,
    page: Vec<Placed<'a>>,
    /// How many offers the caps have refused since they last admitted one.
    pub refusals_in_a_row: usize,
}

impl<'a> Selection<'a> {
    /// Starts an empty page, with the pins that pass the filters and are not banned seeds. It must be called after the
    /// seeds have been banned and before any list is read, as [`Items::is_banned`] requires.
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
            refusals_in_a_row: 0,
        };
        selection.place_due_pins();
        Ok(selection)
    }

    pub fn is_full(&self) -> bool {
        self.page.len() >= self.count
    }

    /// About how many more offers it takes to fill the page, if no cap refuses any.
    pub fn offers_needed(&self) -> usize {
        self.first_place.saturating_add(self.count).saturating_sub(self.next_place)
    }

    /// Gives an offered item the next place, unless it is pinned elsewhere or a cap refuses it.
    ///
    /// A pinned item is left out only here, after it has taken part in the merge. That way a pin does not change the
    /// order of the other items.
    pub fn consider(&mut self, offer: Offer, items: &Items) -> Result<()> {
        let id = items.id(offer.item);
        if self.pinned_ids.contains(id) {
            return Ok(());
        }
        if self.caps.admit(id)? {
            self.refusals_in_a_row = 0;
            self.place(Placed::Offered(offer));
            self.place_due_pins();
        } else {
            self.refusals_in_a_row += 1;
        }
        Ok(())
    }

    /// Fills the next place. Only a place within the requested page is kept.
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

    /// Finishes the page. Pins whose places the result was too short to reach are added at its end.
    pub fn into_page(mut self) -> Vec<Placed<'a>> {
        while let Some(pin) = self.waiting_pins.pop() {
            self.place(Placed::Pinned(pin.id));
        }
        self.page
    }
}
