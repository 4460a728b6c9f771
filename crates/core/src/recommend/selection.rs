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
#[derive(Clone, Copy)]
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

/// What became of an item that came up for the page.
#[derive(Clone, Copy)]
pub enum Fate {
    /// It took this place, counted from the start of the first page.
    Place(usize),
    /// The cap at this position among the blend's refused it.
    Cap(usize),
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
    /// The id that a selection from [`Self::watching`] waits for.
    watched: Option<&'a [u8]>,
    /// The watched item and its fate, once it has come up.
    pub sighted: Option<(Placed<'a>, Fate)>,
}

impl<'a> Selection<'a> {
    /// Starts an empty page, with the pins that pass the filters and are not banned seeds. It must be called after the
    /// seeds have been banned and before any list is read, as [`Items::is_banned`] requires.
    pub fn new(blend: &'a Blend, items: &Items) -> Result<Self> {
        let page = Self { first_place: blend.offset, ..Self::plain(blend.count) };
        page.under_rules_of(blend, items)
    }

    /// Starts a selection that keeps no item, and counts as full once `id` has come up.
    pub fn watching(id: &'a [u8], blend: &'a Blend, items: &Items) -> Result<Self> {
        Self { first_place: usize::MAX, watched: Some(id), ..Self::plain(1) }.under_rules_of(blend, items)
    }

    /// Starts an empty page of `count` items, without caps, pins or an offset.
    #[inline]
    pub fn plain(count: usize) -> Self {
        Self {
            caps: Caps::new(&[]),
            waiting_pins: Vec::new(),
            pinned_ids: BTreeSet::new(),
            next_place: 0,
            first_place: 0,
            count,
            page: Vec::with_capacity(count.min(USUAL_PAGE)),
            refusals_in_a_row: 0,
            watched: None,
            sighted: None,
        }
    }

    #[inline]
    fn under_rules_of(mut self, blend: &'a Blend, items: &Items) -> Result<Self> {
        self.caps = Caps::new(blend.caps);
        for pin in &blend.pins {
            if !items.is_banned(pin.id) && blend.filters.passes(pin.id)? {
                self.waiting_pins.push(*pin);
                self.pinned_ids.insert(pin.id);
            }
        }
        self.waiting_pins.sort_unstable_by_key(|pin| Reverse(pin.place));
        self.place_due_pins();
        Ok(self)
    }

    /// The number of items on the page so far.
    pub fn len(&self) -> usize {
        self.page.len()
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
        if let Some(cap) = self.caps.admit(id)? {
            self.refusals_in_a_row += 1;
            self.note_if_watched(id, Placed::Offered(offer), Fate::Cap(cap));
        } else {
            self.refusals_in_a_row = 0;
            self.place(id, Placed::Offered(offer));
            self.place_due_pins();
        }
        Ok(())
    }

    #[inline]
    fn note_if_watched(&mut self, id: &[u8], item: Placed<'a>, fate: Fate) {
        if self.watched == Some(id) {
            self.sighted = Some((item, fate));
            self.count = 0;
        }
    }

    /// Fills the next place. Only a place within the requested page is kept.
    fn place(&mut self, id: &[u8], placed: Placed<'a>) {
        self.note_if_watched(id, placed, Fate::Place(self.next_place));
        if self.next_place >= self.first_place && !self.is_full() {
            self.page.push(placed);
        }
        self.next_place += 1;
    }

    fn place_due_pins(&mut self) {
        while let Some(pin) = self.waiting_pins.pop_if(|pin| pin.place == self.next_place) {
            self.place(pin.id, Placed::Pinned(pin.id));
        }
    }

    /// Finishes the page. Pins whose places the result was too short to reach are added at its end.
    pub fn finish(&mut self) -> &[Placed<'a>] {
        while let Some(pin) = self.waiting_pins.pop() {
            self.place(pin.id, Placed::Pinned(pin.id));
        }
        &self.page
    }
}
