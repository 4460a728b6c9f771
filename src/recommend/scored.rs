//! One source, read and scored.

use super::items::{ItemNumber, Items, Sighting};
use super::order::BestFirst;
use super::{Blend, Merge, Reason};
use crate::error::Result;
use crate::list::{End, go_on_if};

const SEEDS_WARMED: usize = 24;

pub struct Scored {
    pub source: usize,
    pub weight: f64,
    /// In the order in which the source first gave them, and not yet filtered.
    pub candidates: Vec<(ItemNumber, f64)>,
}

/// A NaN, as from infinity times 0, counts as 0.
#[inline]
pub fn or_zero(value: f64) -> f64 {
    if value.is_nan() { 0.0 } else { value }
}

impl Merge {
    #[inline]
    pub(super) fn combine(self, so_far: f64, next: f64) -> f64 {
        if self == Self::Max { so_far.max(next) } else { or_zero(so_far + next) }
    }
}

impl Scored {
    pub fn read(blend: &Blend, source: usize, items: &mut Items) -> Result<Self> {
        let super::Source { lists, seeds, weight, depth } = blend.sources[source];
        let (list_count, first_list) = (seeds.map_or(1, <[_]>::len), items.next_list());
        let mut candidates: Vec<(ItemNumber, f64)> = Vec::with_capacity(32 * list_count);
        for number in 0..list_count {
            let (seed, boost) =
                seeds.map_or((None, 1.0), |seeds| (Some(&seeds[number].0[..]), seeds[number].1));
            if let Some(seeds) = seeds.filter(|_| number.is_multiple_of(SEEDS_WARMED)) {
                lists.warm(&seeds[number..list_count.min(number + SEEDS_WARMED)]);
            }
            let mut position = 0;
            items.start_list();
            lists.open(seed, &mut |list| {
                let is_usable = list.higher_is_better();
                list.scan(End::Top, 0, &mut |entry| {
                    position += 1;
                    let score = entry
                        .score
                        .first_column()
                        .filter(|_| is_usable)
                        .unwrap_or_else(|| 1.0 / position as f64);
                    let (reason, boosted) =
                        (Reason { source, seed: seed.map(|_| number), score }, or_zero(boost * score));
                    match items.sight(&entry.id, reason, first_list, candidates.len())? {
                        (item, Sighting::First) => candidates.push((item, boosted)),
                        (_, Sighting::Again(at)) => {
                            candidates[at].1 = blend.merge.combine(candidates[at].1, boosted)
                        }
                        (_, Sighting::RepeatInList) => {}
                    }
                    go_on_if(position < depth)
                })
            })?;
        }
        let mut scored = Self { source, weight, candidates };
        if blend.normalize {
            scored.normalize(items)?;
        }
        Ok(scored)
    }

    /// Places in `candidates`, best first.
    pub fn order(&self) -> BestFirst {
        BestFirst::new(self.candidates.iter().map(|&(_, score)| score).enumerate())
    }

    fn normalize(&mut self, items: &mut Items) -> Result<()> {
        for (item, largest) in
            self.order().map(|at| self.candidates[at]).take_while(|&(_, score)| score > 0.0)
        {
            if items.passes(item)? {
                self.candidates.iter_mut().for_each(|(_, score)| *score = or_zero(*score / largest));
                break;
            }
        }
        Ok(())
    }
}
