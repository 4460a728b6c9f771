//! `RRF`. An item's place in a source depends on how many better items pass the filters, and probing them
//! is the whole cost. So a source is filtered from its top only as far as the best item in doubt demands.

use super::items::{ItemNumber, Items};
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
/// A descent goes on by a share of its depth, or by this many places. Probes are cheaper together.
const LEAST_STEP: usize = 4;

/// How far down one source the places are known.
struct Descent<'a> {
    scored: &'a Scored,
    order: BestFirst,
    /// Each candidate's place among those that pass, from 1; 0 if it has none yet.
    places: Vec<u32>,
    placed: usize,
    probed: usize,
}

impl Descent<'_> {
    fn share(&self, place: usize) -> f64 {
        self.scored.weight / (RRF_CONSTANT + place) as f64
    }

    /// The most that a candidate with no place yet can get.
    fn best_share_left(&self) -> f64 {
        self.share(self.placed + 1).max(0.0)
    }

    fn is_over(&self) -> bool {
        self.probed == self.places.len()
    }
}

/// An item as one source's candidate.
#[derive(Clone, Copy)]
struct Link {
    descent: u32,
    candidate: u32,
    /// The same item in a later source.
    next: u32,
}

/// The most that an item's total can be.
struct Estimate {
    total: f64,
    /// Of the sources in which it has no place yet, the one with the most at stake. `None` if it is exact.
    in_doubt: Option<usize>,
}

pub struct Fusion<'a> {
    descents: Vec<Descent<'a>>,
    /// By item.
    first_links: Vec<u32>,
    links: Vec<Link>,
    /// By estimates that may have fallen since. An item of several sources is here from the start, and an
    /// item of one from when it has its place.
    queue: BinaryHeap<Reverse<u128>>,
}

impl<'a> Fusion<'a> {
    pub fn new(sources: &'a [Scored], items: &mut Items, offers_needed: usize) -> Result<Self> {
        let descent = |scored: &'a Scored| Descent {
            scored,
            order: scored.order(),
            places: vec![0; scored.candidates.len()],
            placed: 0,
            probed: 0,
        };
        let mut fusion = Self {
            descents: sources.iter().map(descent).collect(),
            first_links: vec![NO_LINK; items.len()],
            links: Vec::with_capacity(sources.iter().map(|source| source.candidates.len()).sum()),
            queue: BinaryHeap::new(),
        };
        let shared = fusion.link_items();
        for descent in 0..sources.len() {
            fusion.descend(descent, offers_needed.div_ceil(sources.len()), items)?;
        }
        let estimates: Vec<_> = shared
            .into_iter()
            .map(|item| Reverse(sort_key(item as usize, fusion.estimate(item).total)))
            .collect();
        fusion.queue.extend(estimates);
        Ok(fusion)
    }

    /// Gives the items that several sources have.
    fn link_items(&mut self) -> Vec<ItemNumber> {
        let mut shared = Vec::new();
        for (descent, Descent { scored, .. }) in self.descents.iter().enumerate().rev() {
            for (candidate, &(item, _)) in (0..).zip(&scored.candidates) {
                let next = std::mem::replace(&mut self.first_links[item as usize], self.links.len() as u32);
                self.links.push(Link { descent: descent as u32, candidate, next });
                if next != NO_LINK && self.links[next as usize].next == NO_LINK {
                    shared.push(item);
                }
            }
        }
        shared
    }

    fn estimate(&self, item: ItemNumber) -> Estimate {
        let mut estimate = Estimate { total: 0.0, in_doubt: None };
        let mut most_at_stake = f64::NEG_INFINITY;
        let mut next = self.first_links[item as usize];
        while let Some(link) = self.links.get(next as usize) {
            let descent = &self.descents[link.descent as usize];
            match descent.places[link.candidate as usize] {
                0 => {
                    let share = descent.best_share_left();
                    estimate.total += share;
                    if share > most_at_stake {
                        (most_at_stake, estimate.in_doubt) = (share, Some(link.descent as usize));
                    }
                }
                place => estimate.total += descent.share(place as usize),
            }
            next = link.next;
        }
        estimate
    }

    /// Probes the next `count` candidates of a source.
    fn descend(&mut self, number: usize, count: usize, items: &mut Items) -> Result<()> {
        let descent = &mut self.descents[number];
        let candidates = &descent.scored.candidates;
        let next: SmallVec<[usize; 32]> = descent.order.by_ref().take(count).collect();
        descent.probed += next.len();
        items.probe_together(next.iter().map(|&at| candidates[at].0))?;
        for at in next {
            let item = candidates[at].0;
            if !items.passes(item)? {
                continue;
            }
            descent.placed += 1;
            descent.places[at] = descent.placed as u32;
            let is_only_here = self.links[self.first_links[item as usize] as usize].next == NO_LINK;
            if is_only_here {
                // A sum starts from 0, which also turns a share of -0 into 0.
                self.queue.push(Reverse(sort_key(item as usize, 0.0 + descent.share(descent.placed))));
            }
        }
        Ok(())
    }

    fn descend_a_step(&mut self, number: usize, items: &mut Items) -> Result<()> {
        let probed = self.descents[number].probed;
        // Without probes to save, few long steps are the quickest.
        let step = if items.has_filters() { probed / 8 } else { 2 * probed };
        self.descend(number, step.max(LEAST_STEP), items)
    }

    /// The source whose next candidate would get the most, and how much.
    fn best_frontier(&self) -> Option<(usize, f64)> {
        let open = self.descents.iter().enumerate().filter(|(_, descent)| !descent.is_over());
        open.map(|(number, descent)| (number, descent.best_share_left())).max_by(|a, b| a.1.total_cmp(&b.1))
    }
}

impl Candidates for Fusion<'_> {
    fn next(&mut self, items: &mut Items) -> Result<Option<Candidate>> {
        loop {
            let Some(&Reverse(key)) = self.queue.peek() else {
                let Some((source, _)) = self.best_frontier() else { return Ok(None) };
                self.descend_a_step(source, items)?;
                continue;
            };
            let item = key as ItemNumber;
            let Estimate { total, in_doubt } = self.estimate(item);
            let fresh_key = sort_key(item as usize, total);
            if fresh_key != key {
                self.queue.pop();
                self.queue.push(Reverse(fresh_key));
            } else if let Some((source, _)) = self.best_frontier().filter(|&(_, share)| share >= total) {
                self.descend_a_step(source, items)?;
            } else if !items.passes(item)? {
                self.queue.pop();
            } else if let Some(source) = in_doubt {
                self.descend_a_step(source, items)?;
            } else {
                self.queue.pop();
                let offer = Offer { item, score: total, factor: None, source: None };
                return Ok(Some(Candidate { offer, read_as: item as usize }));
            }
        }
    }
}
