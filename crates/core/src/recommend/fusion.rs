//! Merges sources by reciprocal rank fusion, `MERGE RRF`.
//!
//! Each source gives an item a *share* of weight / (60 + place), and the item's total is the sum of its shares. The
//! *place* counts from 1, and only the items that pass the filters take one. So an item's place is known only once all
//! the better items of that source have been probed, and those probes are nearly the whole cost.
//!
//! The merge therefore goes down each source only as far as it must. Where an item has no place yet, it is assumed to
//! get the source's next place, which gives an *estimate* that its total cannot exceed. The item with the best estimate
//! is released once it has all its places, and no candidate further down any source could beat it. Until then the merge
//! descends in the sources that leave it in doubt.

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

/// The number that is added to each place, so that the first few places do not outweigh all the others.
const RRF_CONSTANT: usize = 60;
/// Marks the end of an item's chain of links.
const NO_LINK: u32 = u32::MAX;
/// The fewest candidates that one step down a source probes, because probes are cheaper together.
const LEAST_STEP: usize = 4;
/// The least number of outdated estimates that are renewed one at a time, before the whole queue is renewed at once.
const LEAST_RENEWALS: usize = 4;
/// How many places beyond the page's needs are given out at the start, if there are no filters to probe. At about this
/// depth, an item that is in two sources stops beating the items that are in one.
const FIRST_STEP_WITHOUT_FILTERS: usize = 100;
/// The number of items in several sources at which renewing their estimates costs as much as the probes of a step. From
/// here on, each step doubles the depth.
const MANY_SHARED: usize = 128;

/// The progress of the merge down one source, from its best candidate towards its worst.
struct Descent<'a> {
    scored: &'a Scored,
    /// The candidates that have not been probed yet, best first.
    order: BestFirst,
    /// The position in `Fusion::links` of the link of this source's first candidate. The links of its other candidates
    /// follow in order.
    first_link: usize,
    /// The number of probed candidates that passed the filters, and so took a place.
    placed: usize,
    /// The number of candidates that have been probed.
    probed: usize,
    /// The largest share that a candidate without a place can still get from this source.
    best_share_left: f64,
}

impl Descent<'_> {
    /// The share that this source gives for a place, which counts from 1 among the candidates that pass.
    fn share(&self, place: usize) -> f64 {
        self.scored.weight / (RRF_CONSTANT + place) as f64
    }

    fn is_over(&self) -> bool {
        self.probed == self.scored.candidates.len()
    }
}

/// One item as a candidate of one source. The links of an item form a chain, in the order of the sources.
#[derive(Clone, Copy)]
struct Link {
    source: u8,
    /// True once the item has been probed in this source, has passed, and so has its `share`.
    is_placed: bool,
    /// The position in `Fusion::links` of the same item's link in a later source, or `NO_LINK`.
    next: u32,
    share: f64,
}

/// The candidates of several sources, in the order of their totals under reciprocal rank fusion.
pub struct Fusion<'a> {
    /// The progress down each source.
    descents: Vec<Descent<'a>>,
    /// By each item's number, the position in `links` at which its chain starts.
    first_links: Vec<u32>,
    links: Vec<Link>,
    /// The number of items that are in more than one source.
    shared: usize,
    /// The items that wait to be released, as sort keys with the best estimate first. An estimate may have fallen since
    /// its key was made. An item of several sources is here from the start, and an item of one source from when it has
    /// its place.
    queue: BinaryHeap<Reverse<u128>>,
}

impl<'a> Fusion<'a> {
    /// Starts the merge, and goes far enough down each source for about `offers_needed` items. There may be at most 256
    /// sources.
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

    /// Makes a link for each candidate of each source, and chains the links of each item. Gives the items that are in
    /// more than one source.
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

    /// Iterates over an item's links, in the order of the sources.
    fn links_of(&self, item: ItemNumber) -> impl Iterator<Item = &Link> {
        let link = |number: u32| self.links.get(number as usize);
        std::iter::successors(link(self.first_links[item as usize]), move |earlier| link(earlier.next))
    }

    /// An upper bound on the item's total. It is exact once the item has its place in every source that has it.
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

    /// Gives the queued item whose estimate is the best at present, and leaves it at the head of the queue. Outdated
    /// keys at the head are renewed one by one. If many are outdated, rebuilding the whole queue is quicker.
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

    /// Probes the next `count` candidates of a source, and gives places to those that pass.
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

    /// Goes one step further down a source. The step is between an eighth of the depth so far and all of it. Short
    /// steps save probes, and long steps save renewals of estimates, so steps are longer the more items are shared.
    fn descend_a_step(&mut self, source: usize, items: &mut Items) -> Result<()> {
        let probed = self.descents[source].probed;
        let step = if items.has_filters() {
            (probed * self.shared / MANY_SHARED).clamp(probed / 8, probed)
        } else {
            probed
        };
        self.descend(source, step.max(LEAST_STEP), items)
    }

    /// Goes one step down every source that has the item and has not placed it yet. Gives false if there is no such
    /// source, which means that the item's total is exact.
    fn descend_towards(&mut self, item: ItemNumber, items: &mut Items) -> Result<bool> {
        let in_doubt: SmallVec<[_; 32]> =
            self.links_of(item).filter(|link| !link.is_placed).map(|link| link.source).collect();
        for &source in &in_doubt {
            self.descend_a_step(source.into(), items)?;
        }
        Ok(!in_doubt.is_empty())
    }

    /// Among the sources that have candidates left, gives the one whose next place has the largest share, and that
    /// share.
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
                return Ok(Some(Candidate { offer, read_order: item as usize }));
            }
        }
    }
}
