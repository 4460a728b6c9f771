//! `RRF`. An item's place in a source depends on how many better items pass the filters, and probing them
//! is the whole cost. So a source is filtered from its top only as far as the best item in doubt demands.

use super::items::Items;
use super::numbers::ItemNumber;
use super::offering::{Candidate, Candidates};
use super::order::{BestFirst, sort_key};
use super::scored::Scored;
use super::selection::Offer;
use reco_base::error::Result;
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const RRF_CONSTANT: usize = 60;
const NO_LINK: u32 = u32::MAX;
/// Probes are cheaper together.
const LEAST_STEP: usize = 4;
/// Estimates that are renewed one at a time, however short the queue, before all are renewed together.
const LEAST_RENEWALS: usize = 4;
/// About where an item of two sources stops beating those of one.
const FIRST_STEP_WITHOUT_FILTERS: usize = 100;
/// With this many items in several sources, estimating them again costs as much as a step's probes.
const MANY_SHARED: usize = 128;

/// How far down one source the places are known.
struct Descent<'a> {
    scored: &'a Scored,
    order: BestFirst,
    /// That of its first candidate. The others follow.
    first_link: usize,
    placed: usize,
    probed: usize,
    /// The most that a candidate with no place yet can get.
    best_share_left: f64,
}

impl Descent<'_> {
    /// For a place among those that pass, from 1.
    fn share(&self, place: usize) -> f64 {
        self.scored.weight / (RRF_CONSTANT + place) as f64
    }

    fn is_over(&self) -> bool {
        self.probed == self.scored.candidates.len()
    }
}

/// An item as one source's candidate.
#[derive(Clone, Copy)]
struct Link {
    source: u8,
    is_placed: bool,
    /// The same item in a later source.
    next: u32,
    share: f64,
}

pub struct Fusion<'a> {
    descents: Vec<Descent<'a>>,
    /// By item.
    first_links: Vec<u32>,
    links: Vec<Link>,
    /// How many items are in several sources.
    shared: usize,
    /// By estimates that may have fallen since. An item of several sources is here from the start, and an
    /// item of one from when it has its place.
    queue: BinaryHeap<Reverse<u128>>,
}

impl<'a> Fusion<'a> {
    /// Takes at most 256 sources.
    pub fn new(sources: &'a [Scored], items: &mut Items, offers_needed: usize) -> Result<Self> {
        let descent = |scored: &'a Scored| Descent {
            scored,
            order: scored.order(),
            first_link: 0,
            placed: 0,
            probed: 0,
            best_share_left: 0.0,
        };
        let mut fusion = Self {
            descents: sources.iter().map(descent).collect(),
            first_links: vec![NO_LINK; items.len()],
            links: Vec::with_capacity(sources.iter().map(|source| source.candidates.len()).sum()),
            shared: 0,
            queue: BinaryHeap::new(),
        };
        let shared = fusion.link_items();
        fusion.shared = shared.len();
        let depth = if items.has_filters() {
            offers_needed.div_ceil(sources.len())
        } else {
            offers_needed.saturating_add(FIRST_STEP_WITHOUT_FILTERS)
        };
        for source in 0..sources.len() {
            fusion.descend(source, depth, items)?;
        }
        let mut keys = std::mem::take(&mut fusion.queue).into_vec();
        keys.extend(shared.into_iter().map(|item| fusion.key_of(item)));
        fusion.queue = keys.into();
        Ok(fusion)
    }

    /// Gives the items that several sources have.
    fn link_items(&mut self) -> Vec<ItemNumber> {
        let mut shared = Vec::new();
        for (source, descent) in self.descents.iter_mut().enumerate().rev() {
            descent.first_link = self.links.len();
            for &(item, _) in &descent.scored.candidates {
                let next = std::mem::replace(&mut self.first_links[item as usize], self.links.len() as u32);
                self.links.push(Link { source: source as u8, is_placed: false, next, share: 0.0 });
                if next != NO_LINK && self.links[next as usize].next == NO_LINK {
                    shared.push(item);
                }
            }
        }
        shared
    }

    /// In the order of the sources.
    fn links_of(&self, item: ItemNumber) -> impl Iterator<Item = &Link> {
        let link = |number: u32| self.links.get(number as usize);
        std::iter::successors(link(self.first_links[item as usize]), move |earlier| link(earlier.next))
    }

    /// The most that the item's total can be. It is exact once the item has all its places.
    #[inline]
    fn estimate(&self, item: ItemNumber) -> f64 {
        let mut total = 0.0;
        for link in self.links_of(item) {
            let best_share_left = self.descents[usize::from(link.source)].best_share_left;
            total += if link.is_placed { link.share } else { best_share_left };
        }
        total
    }

    fn key_of(&self, item: ItemNumber) -> Reverse<u128> {
        Reverse(sort_key(item as usize, self.estimate(item)))
    }

    /// The item with the best estimate as it is now. Where many have fallen, one pass over all is quickest.
    fn best_item(&mut self) -> Option<ItemNumber> {
        for _ in 0..LEAST_RENEWALS + self.queue.len() / 16 {
            let queued = *self.queue.peek()?;
            let fresh = self.key_of(queued.0 as ItemNumber);
            if fresh == queued {
                return Some(queued.0 as ItemNumber);
            }
            *self.queue.peek_mut()? = fresh;
        }
        self.queue = self.queue.iter().map(|queued| self.key_of(queued.0 as ItemNumber)).collect();
        self.queue.peek().map(|best| best.0 as ItemNumber)
    }

    /// Probes the next `count` candidates of a source.
    fn descend(&mut self, source: usize, count: usize, items: &mut Items) -> Result<()> {
        let descent = &mut self.descents[source];
        let candidates = &descent.scored.candidates;
        descent.order.sort_ahead(count);
        let next: SmallVec<[usize; 32]> = descent.order.by_ref().take(count).collect();
        descent.probed += next.len();
        items.probe_together(next.iter().map(|&at| candidates[at].0))?;
        for at in next {
            let item = candidates[at].0;
            if !items.passes(item)? {
                continue;
            }
            descent.placed += 1;
            let number = descent.first_link + at;
            let link = &mut self.links[number];
            (link.is_placed, link.share) = (true, descent.share(descent.placed));
            let is_only_here = link.next == NO_LINK && self.first_links[item as usize] as usize == number;
            if is_only_here {
                self.queue.push(Reverse(sort_key(item as usize, link.share)));
            }
        }
        descent.best_share_left = descent.share(descent.placed + 1).max(0.0);
        Ok(())
    }

    /// A step is from an eighth of the depth so far to all of it. Short ones save probes, and long ones
    /// estimates.
    fn descend_a_step(&mut self, source: usize, items: &mut Items) -> Result<()> {
        let probed = self.descents[source].probed;
        let step = if items.has_filters() {
            (probed * self.shared / MANY_SHARED).clamp(probed / 8, probed)
        } else {
            probed
        };
        self.descend(source, step.max(LEAST_STEP), items)
    }

    /// Steps on in all the sources where the item has no place yet. Gives false if there is none.
    fn descend_towards(&mut self, item: ItemNumber, items: &mut Items) -> Result<bool> {
        let in_doubt: SmallVec<[_; 32]> =
            self.links_of(item).filter(|link| !link.is_placed).map(|link| link.source).collect();
        for &source in &in_doubt {
            self.descend_a_step(source.into(), items)?;
        }
        Ok(!in_doubt.is_empty())
    }

    /// The source whose next candidate would get the most, and how much.
    fn best_frontier(&self) -> Option<(usize, f64)> {
        let open = self.descents.iter().enumerate().filter(|(_, descent)| !descent.is_over());
        open.map(|(source, descent)| (source, descent.best_share_left)).max_by(|a, b| a.1.total_cmp(&b.1))
    }
}

impl Candidates for Fusion<'_> {
    fn next(&mut self, items: &mut Items) -> Result<Option<Candidate>> {
        loop {
            let Some(item) = self.best_item() else {
                let Some((source, _)) = self.best_frontier() else { return Ok(None) };
                self.descend_a_step(source, items)?;
                continue;
            };
            let total = self.estimate(item);
            if let Some((source, _)) = self.best_frontier().filter(|&(_, share)| share >= total) {
                self.descend_a_step(source, items)?;
            } else if !items.passes(item)? {
                self.queue.pop();
            } else if !self.descend_towards(item, items)? {
                self.queue.pop();
                let offer = Offer { item, score: total, factor: None, source: None };
                return Ok(Some(Candidate { offer, read_as: item as usize }));
            }
        }
    }
}
