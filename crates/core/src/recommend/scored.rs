//! One source, read and scored.

use super::items::{Items, MOST_ENTRIES, USUAL_LIST_LEN};
use super::numbers::ItemNumber;
use super::offering::{Candidate, Candidates};
use super::order::{BestFirst, or_zero};
use super::request::{Blend, Lists, Merge, Reason, Seeds, Source};
use super::selection::Offer;
use crate::list::{End, QuickId, RankedList, RowHead, Rows, Score, go_on_if};
use reco_base::error::Result;

pub struct Scored {
    pub source: usize,
    pub weight: f64,
    /// In the order in which the source first gave them, and not yet filtered.
    pub candidates: Vec<(ItemNumber, f64)>,
    /// What `NORMALIZE` has divided the scores by.
    pub divisor: Option<f64>,
    /// A list was not seen to end.
    pub may_have_more: bool,
}

impl Merge {
    #[inline]
    pub(super) fn combine(self, so_far: f64, next: f64) -> f64 {
        if self == Self::Max { so_far.max(next) } else { or_zero(so_far + next) }
    }
}

/// What an entry without a score counts: 1, 1/2, 1/3 and so on down its list.
#[inline]
fn score_of_position(position: usize) -> f64 {
    1.0 / (position + 1) as f64
}

/// Where lower is better, as in a race, scores cannot be added to those of other lists.
#[inline]
pub fn score_of_entry(score: &Score, position: usize, higher_is_better: bool) -> f64 {
    match score.first_column() {
        Some(score) if higher_is_better => score,
        _ => score_of_position(position),
    }
}

/// As many entries of a row as go through each step together. Each has a bit in a mask.
const RUN: usize = u32::BITS as usize;

/// Adds up the entries of one source's lists.
pub struct Summation<'a, 'b> {
    items: &'a mut Items<'b>,
    merge: Merge,
    normalizes: bool,
    source: &'a Source<'a>,
    min_score: f64,
    number: usize,
    first_list: u32,
    candidates: Vec<(ItemNumber, f64)>,
}

impl<'a, 'b> Summation<'a, 'b> {
    /// For the blend's source with this number.
    pub fn new(blend: &'a Blend, number: usize, items: &'a mut Items<'b>) -> Self {
        let source = &blend.sources[number];
        Self {
            first_list: items.start_list(),
            items,
            merge: blend.merge,
            normalizes: blend.normalize,
            source,
            min_score: source.min_score,
            number,
            candidates: Vec::with_capacity(USUAL_LIST_LEN * source.list_count()),
        }
    }

    #[inline(always)]
    fn add_entry(&mut self, id: QuickId, score: f64, seed: Option<usize>, boost: f64) {
        if score >= self.min_score {
            let item = self.items.numbers.number_of(id);
            self.add_items(&[item], &[score], seed, boost);
        }
    }

    fn add_head(&mut self, head: &RowHead, seed: usize, boost: f64) {
        let has_floor = self.min_score > f64::NEG_INFINITY;
        if !has_floor && head.scores.len() == head.ids.len() {
            let runs = head.ids.chunks(RUN).zip(head.scores.chunks(RUN));
            return runs.for_each(|(ids, scores)| self.add_run(ids, scores, seed, boost));
        }
        let (mut ids, mut scores, mut len) = ([QuickId::Short(0); RUN], [0.0; RUN], 0);
        for (position, &id) in head.ids.iter().enumerate() {
            let score = head.scores.get(position).copied().unwrap_or_else(|| score_of_position(position));
            if score >= self.min_score {
                (ids[len], scores[len]) = (id, score);
                len += 1;
            }
            if len == RUN {
                self.add_run(&ids, &scores, seed, boost);
                len = 0;
            }
        }
        self.add_run(&ids[..len], &scores[..len], seed, boost);
    }

    fn add_run(&mut self, ids: &[QuickId], scores: &[f64], seed: usize, boost: f64) {
        let items = &mut [0; RUN][..ids.len()];
        self.items.numbers.number_each(ids, items);
        self.add_items(items, scores, Some(seed), boost);
    }

    /// For a list that is read on. An item that has been offered before is passed over.
    pub fn add_new_entry(&mut self, id: QuickId, score: f64, seed: Option<usize>, boost: f64) {
        self.items.count_entry_within_limit();
        if score >= self.min_score {
            let item = self.items.numbers.number_of(id);
            if !self.items.is_settled(item) {
                self.add_items(&[item], &[score], seed, boost);
            }
        }
    }

    pub fn entries_left(&self) -> usize {
        self.items.entries_left()
    }

    /// Takes at most [`RUN`] entries of the current list. An item counts once in a list.
    #[inline(always)]
    fn add_items(&mut self, items: &[ItemNumber], scores: &[f64], seed: Option<usize>, boost: f64) {
        let Self { merge, first_list, number: source, .. } = *self;
        let (sightings, list) = self.items.sightings();
        let candidates = &mut self.candidates;
        let mut repeats = 0_u32;
        for (at, (&item, &score)) in items.iter().zip(scores).enumerate() {
            let sighting = &mut sightings[item as usize];
            let boosted = or_zero(boost * score);
            if sighting.list < first_list {
                sighting.candidate = candidates.len() as u32;
                candidates.push((item, boosted));
            } else if sighting.list < list {
                let (_, total) = &mut candidates[sighting.candidate as usize];
                *total = merge.combine(*total, boosted);
            } else {
                repeats |= 1 << at;
            }
            sighting.list = list;
        }
        let counted = (0..items.len()).filter(|at| repeats & (1 << at) == 0);
        self.items.note_reasons(counted.map(|at| (items[at], Reason { source, seed, score: scores[at] })));
    }

    /// Gives whether it was read to the source's depth.
    fn add_list(&mut self, list: &dyn RankedList) -> Result<bool> {
        let (depth, higher_is_better) = (self.source.depth, list.higher_is_better());
        let mut position = 0;
        list.scan(End::Top, 0, &mut |entry| {
            self.items.count_entries(1)?;
            let score = score_of_entry(&entry.score, position, higher_is_better);
            self.add_entry(QuickId::new(&entry.id), score, None, 1.0);
            position += 1;
            go_on_if(position < depth)
        })?;
        Ok(position == depth)
    }

    /// Gives whether any was read to the source's depth.
    fn add_rows(&mut self, rows: &dyn Rows, seeds: &Seeds) -> Result<bool> {
        // One entry past the limit is enough to refuse the call.
        let depth = self.source.depth.min(MOST_ENTRIES + 1);
        let own_weight = self.source.kept_seeds.filter(|&weight| weight > 0.0 && rows.is_keyed_by_items());
        let mut has_reached_depth = false;
        rows.read_heads(&seeds.ids, depth, &mut |seed, head| {
            self.items.count_entries(head.ids.len())?;
            self.items.start_list();
            has_reached_depth |= head.ids.len() == depth;
            let boost = seeds.boosts[seed];
            if let Some(weight) = own_weight {
                let score = or_zero(weight * best_score(head));
                self.add_entry(QuickId::new(seeds.ids[seed]), score, Some(seed), boost);
            }
            self.add_head(head, seed, boost);
            Ok(())
        })?;
        Ok(has_reached_depth)
    }

    /// `divisor` is that of the entries before these, if they had one.
    pub fn finish(self, may_have_more: bool, divisor: Option<f64>) -> Result<Scored> {
        let Self { number, source, candidates, items, .. } = self;
        let mut scored = Scored { source: number, weight: source.weight, candidates, divisor, may_have_more };
        if self.normalizes && divisor.is_none() {
            scored.divisor = scored.best_passing_score(items)?;
        }
        if let Some(divisor) = scored.divisor {
            for (_, score) in &mut scored.candidates {
                *score = or_zero(*score / divisor);
            }
        }
        Ok(scored)
    }
}

fn best_score(head: &RowHead) -> f64 {
    head.scores.iter().copied().reduce(f64::max).unwrap_or(score_of_position(0))
}

impl Scored {
    /// Reads the blend's source with this number.
    pub fn read(blend: &Blend, number: usize, items: &mut Items) -> Result<Self> {
        let mut summation = Summation::new(blend, number, items);
        let mut may_have_more = false;
        match &blend.sources[number].lists {
            Lists::One(list) => list.read_list(&mut |list| {
                may_have_more = summation.add_list(list)?;
                Ok(())
            })?,
            Lists::OfSeeds(rows, seeds) => may_have_more = summation.add_rows(*rows, seeds)?,
        }
        summation.finish(may_have_more, None)
    }

    /// Places in `candidates`, best first.
    pub fn order(&self) -> BestFirst {
        BestFirst::new(self.candidates.iter().map(|&(_, score)| score).collect())
    }

    pub fn best_first(&self) -> impl Candidates {
        OwnOrder { scored: self, order: self.order() }
    }

    /// `None` unless it is positive.
    fn best_passing_score(&self, items: &mut Items) -> Result<Option<f64>> {
        for at in self.order() {
            let (item, score) = self.candidates[at];
            if score <= 0.0 {
                break;
            }
            if items.passes(item)? {
                return Ok(Some(score));
            }
        }
        Ok(None)
    }
}

/// One source's candidates with their own scores, without its weight.
struct OwnOrder<'a> {
    scored: &'a Scored,
    order: BestFirst,
}

impl Candidates for OwnOrder<'_> {
    #[inline]
    fn next(&mut self, _: &mut Items) -> Result<Option<Candidate>> {
        let Some(at) = self.order.next() else { return Ok(None) };
        let (item, score) = self.scored.candidates[at];
        let offer = Offer { item, score, factor: None, source: Some(self.scored.source) };
        Ok(Some(Candidate { offer, read_as: at }))
    }
}
