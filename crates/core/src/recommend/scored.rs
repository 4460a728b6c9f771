//! One source, read and scored.

use super::items::{ItemNumber, Items, MOST_ENTRIES, Sighting, USUAL_LIST_LEN};
use super::order::BestFirst;
use super::request::{Blend, Lists, Merge, Reason, Seeds};
use crate::list::{End, QuickId, RankedList, Rows, go_on_if};
use reco_base::error::Result;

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

/// Adds up the entries of one source's lists.
struct Summation<'a, 'b> {
    items: &'a mut Items<'b>,
    merge: Merge,
    source: usize,
    first_list: u32,
    candidates: Vec<(ItemNumber, f64)>,
}

/// What an entry without a score counts: 1, 1/2, 1/3 and so on down its list.
#[inline]
fn score_of_position(position: usize) -> f64 {
    1.0 / (position + 1) as f64
}

impl Summation<'_, '_> {
    #[inline(always)]
    fn add_entry(&mut self, id: QuickId, score: f64, seed: Option<usize>, boost: f64) {
        let item = self.items.number_of(id);
        let reason = Reason { source: self.source, seed, score };
        let boosted = or_zero(boost * score);
        match self.items.sight(item, reason, self.first_list, self.candidates.len()) {
            Sighting::First => self.candidates.push((item, boosted)),
            Sighting::Again(at) => self.candidates[at].1 = self.merge.combine(self.candidates[at].1, boosted),
            Sighting::RepeatInList => {}
        }
    }

    fn add_list(&mut self, list: &dyn RankedList, depth: usize) -> Result<()> {
        // Where lower is better, as in a race, scores cannot be added to those of other lists.
        let uses_scores = list.higher_is_better();
        let mut position = 0;
        self.items.start_list();
        list.scan(End::Top, 0, &mut |entry| {
            self.items.count_entries(1)?;
            let score = match entry.score.first_column() {
                Some(score) if uses_scores => score,
                _ => score_of_position(position),
            };
            self.add_entry(QuickId::new(&entry.id), score, None, 1.0);
            position += 1;
            go_on_if(position < depth)
        })
    }

    fn add_rows(&mut self, rows: &dyn Rows, seeds: &Seeds, depth: usize) -> Result<()> {
        // One entry past the limit is enough to refuse the call.
        let depth = depth.min(MOST_ENTRIES + 1);
        rows.read_heads(&seeds.ids, depth, &mut |seed, head| {
            self.items.count_entries(head.ids.len())?;
            self.items.start_list();
            let boost = seeds.boosts[seed];
            for (position, &id) in head.ids.iter().enumerate() {
                let score = head.scores.get(position).copied().unwrap_or_else(|| score_of_position(position));
                self.add_entry(id, score, Some(seed), boost);
            }
            Ok(())
        })
    }
}

impl Scored {
    /// Reads the blend's source with this number.
    pub fn read(blend: &Blend, number: usize, items: &mut Items) -> Result<Self> {
        let source = &blend.sources[number];
        let mut summation = Summation {
            first_list: items.next_list(),
            items,
            merge: blend.merge,
            source: number,
            candidates: Vec::with_capacity(USUAL_LIST_LEN * source.list_count()),
        };
        match &source.lists {
            Lists::One(list) => list.read_list(&mut |list| summation.add_list(list, source.depth))?,
            Lists::OfSeeds(rows, seeds) => summation.add_rows(*rows, seeds, source.depth)?,
        }
        let mut scored = Self { source: number, weight: source.weight, candidates: summation.candidates };
        if blend.normalize {
            scored.normalize(items)?;
        }
        Ok(scored)
    }

    /// Places in `candidates`, best first.
    pub fn order(&self) -> BestFirst {
        BestFirst::new(self.candidates.iter().map(|&(_, score)| score).enumerate())
    }

    /// Divides the scores by the best one that passes, if that is positive.
    fn normalize(&mut self, items: &mut Items) -> Result<()> {
        for at in self.order() {
            let (item, best) = self.candidates[at];
            if best <= 0.0 {
                break;
            }
            if items.passes(item)? {
                for (_, score) in &mut self.candidates {
                    *score = or_zero(*score / best);
                }
                break;
            }
        }
        Ok(())
    }
}
