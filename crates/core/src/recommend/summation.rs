//! Reads the lists of one source, and adds up what their entries count for each item.

use super::items::{Items, USUAL_LIST_LEN};
use super::numbers::ItemNumber;
use super::order::or_zero;
use super::request::{Blend, Lists, Merge, Reason, Seeds, Source};
use super::scale::{Scale, score_of_position, stored_score};
use super::scored::Scored;
use crate::list::{End, QuickId, RankedList, RowHead, Rows, go_on_if};
use reco_base::error::{Result, fail};

/// The most entries of a row that go through each step together. Each has one bit in a `u32` mask.
const RUN: usize = u32::BITS as usize;

/// Reads the source at position `number` in the blend, down to the source's depth, and gives its candidates.
pub fn read_source(blend: &Blend, number: usize, items: &mut Items) -> Result<Scored> {
    let mut summation = Summation::new(blend, number, Scale::AsStored, items);
    let may_have_more = summation.read(blend.needs_positive_scores(), |summation| {
        let mut may_have_more = false;
        match &blend.sources[number].lists {
            Lists::One(list) => list.read_list(&mut |list| {
                may_have_more = summation.add_list(list)?;
                Ok(())
            })?,
            Lists::OfSeeds(rows, seeds) => may_have_more = summation.add_rows(*rows, seeds)?,
        }
        Ok(may_have_more)
    })?;
    summation.finish(may_have_more, None)
}

/// The running totals of one source's items, while its lists are being read.
pub struct Summation<'a, 'b> {
    items: &'a mut Items<'b>,
    merge: Merge,
    normalizes: bool,
    source: &'a Source<'a>,
    min_score: f64,
    /// The position of the source in the blend.
    number: usize,
    /// The list number at which this summation began. An item that was last seen in an earlier list is new to it.
    first_list: u32,
    /// How the scores of the list that is being read are converted.
    scale: Scale,
    has_read_a_negative: bool,
    /// True if the first negative score must end this pass, so that the source can be read again and scored by
    /// position.
    stops_at_a_negative: bool,
    /// Each item with its total so far, in the order in which the items were first read.
    candidates: Vec<(ItemNumber, f64)>,
}

impl<'a, 'b> Summation<'a, 'b> {
    /// Starts a summation for the source at position `number` in the blend.
    pub fn new(blend: &'a Blend, number: usize, scale: Scale, items: &'a mut Items<'b>) -> Self {
        let source = &blend.sources[number];
        Self {
            first_list: items.start_list(),
            items,
            merge: blend.merge,
            normalizes: blend.normalize,
            source,
            min_score: source.min_score,
            number,
            scale,
            has_read_a_negative: false,
            stops_at_a_negative: false,
            candidates: Vec::with_capacity(USUAL_LIST_LEN * source.list_count()),
        }
    }

    /// Runs `add_entries`, and gives its result. If that meets a negative score although positive ones are needed, all
    /// that it has added is forgotten, and it runs again with every entry scored by its position. Finding out in this
    /// way lets a source without negative scores be read only once.
    pub fn read<T>(
        &mut self,
        needs_positive_scores: bool,
        mut add_entries: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let start = self.items.bookmark();
        self.stops_at_a_negative = needs_positive_scores && self.scale != Scale::ByPlace;
        let outcome = add_entries(self);
        if !self.has_stopped() {
            return outcome;
        }
        self.items.go_back_to(start);
        self.first_list = self.items.start_list();
        self.candidates.clear();
        (self.scale, self.stops_at_a_negative) = (Scale::ByPlace, false);
        add_entries(self)
    }

    /// True if this pass has met a negative score and will be repeated, so that reading further is of no use.
    fn has_stopped(&self) -> bool {
        self.stops_at_a_negative && self.has_read_a_negative
    }

    /// Gives what an entry counts after scaling, or `None` if its stored score is below the source's `MINSCORE`. It
    /// also notes a negative score.
    #[inline(always)]
    fn counted(&mut self, stored: f64, position: usize) -> Option<f64> {
        if stored < self.min_score {
            return None;
        }
        self.has_read_a_negative |= stored < 0.0;
        Some(self.scale.apply(stored, position))
    }

    #[inline(always)]
    fn add_entry(&mut self, id: QuickId, score: f64, seed: Option<usize>, boost: f64) {
        let item = self.items.numbers.number_of(id);
        self.add_items(&[item], &[score], seed, boost);
    }

    /// Adds one entry from past the source's depth, unless its item has been offered before or is known not to pass.
    /// Gives false if the entry's score is below the source's `MINSCORE`.
    pub fn add_new_entry(&mut self, id: QuickId, stored: f64, position: usize, boost: f64) -> bool {
        let Some(score) = self.counted(stored, position) else { return false };
        let item = self.items.numbers.number_of(id);
        if !self.items.is_settled(item) {
            let seed = self.source.seeds().first().map(|_| 0);
            self.add_items(&[item], &[score], seed, boost);
        }
        true
    }

    /// Adds the entries of a single list, down to the source's depth. Gives true if the list reached that depth, and so
    /// may have more.
    fn add_list(&mut self, list: &dyn RankedList) -> Result<bool> {
        let (depth, higher_is_better) = (self.source.depth, list.higher_is_better());
        let mut position = 0;
        list.scan(End::Top, 0, &mut |entry| {
            self.items.count_entries(1)?;
            if let Some(score) =
                self.counted(stored_score(&entry.score, position, higher_is_better), position)
            {
                self.add_entry(QuickId::new(&entry.id), score, None, 1.0);
            }
            position += 1;
            go_on_if(position < depth && !self.has_stopped())
        })?;
        Ok(position == depth)
    }

    /// Adds the row of each seed, down to the source's depth, and under `KEEPSEEDS` the seed itself. Gives true if any
    /// row reached that depth, and so may have more.
    fn add_rows(&mut self, rows: &dyn Rows, seeds: &Seeds) -> Result<bool> {
        // One entry past the limit is enough to refuse the call.
        let depth = self.source.depth.min(self.items.filters.work().most_entries() + 1);
        let kept_seed_weight =
            self.source.kept_seeds.filter(|&weight| weight > 0.0 && rows.is_keyed_by_items());
        let mut has_reached_depth = false;
        rows.read_heads(&seeds.ids, depth, &mut |seed, head| {
            self.items.count_entries(head.ids.len())?;
            self.note_negatives(head);
            if self.has_stopped() {
                // An error is the only way to stop `read_heads` early. No caller sees it, since `read` starts again.
                fail!("the source has a negative score");
            }
            self.items.start_list();
            has_reached_depth |= head.ids.len() == depth;
            if seeds.are_decayed && !self.has_read_a_negative {
                self.scale = Scale::to_one(best_score(head));
            }
            let boost = seeds.boosts[seed];
            if let Some(weight) = kept_seed_weight.filter(|_| !rows.blocks(seeds.ids[seed])) {
                let best = best_score(head);
                if best.min(score_of_kept_seed(best, weight)) >= self.min_score {
                    let score = score_of_kept_seed(self.scale.apply(best, 0), weight);
                    self.add_entry(QuickId::new(seeds.ids[seed]), score, Some(seed), boost);
                }
            }
            self.add_head(head, seed, boost);
            Ok(())
        })?;
        Ok(has_reached_depth)
    }

    /// Notes whether the row has a negative score that `MINSCORE` lets through. The loop has no branch, so that the
    /// processor can test several scores at once.
    #[inline]
    fn note_negatives(&mut self, head: &RowHead) {
        let min_score = self.min_score;
        let is_negative = |score: f64| (score < 0.0) & (score >= min_score);
        self.has_read_a_negative |= head.scores.iter().fold(false, |any, &score| any | is_negative(score));
    }

    /// Adds the entries that were read from the row of the seed at position `seed`.
    fn add_head(&mut self, head: &RowHead, seed: usize, boost: f64) {
        let has_floor = self.min_score > f64::NEG_INFINITY;
        if has_floor || head.scores.len() != head.ids.len() {
            return self.add_head_entry_by_entry(head, seed, boost);
        }
        for (run, (ids, stored)) in head.ids.chunks(RUN).zip(head.scores.chunks(RUN)).enumerate() {
            if self.scale == Scale::AsStored {
                self.add_run(ids, stored, seed, boost);
                continue;
            }
            let scores = &mut [0.0; RUN][..stored.len()];
            for (at, (score, &stored)) in scores.iter_mut().zip(stored).enumerate() {
                *score = self.scale.apply(stored, run * RUN + at);
            }
            self.add_run(ids, scores, seed, boost);
        }
    }

    /// Does the work of `add_head` for a row without scores, or under a `MINSCORE` that may leave entries out.
    fn add_head_entry_by_entry(&mut self, head: &RowHead, seed: usize, boost: f64) {
        let (mut ids, mut scores, mut len) = ([QuickId::Short(0); RUN], [0.0; RUN], 0);
        for (position, &id) in head.ids.iter().enumerate() {
            let stored = head.scores.get(position).copied().unwrap_or_else(|| score_of_position(position));
            if let Some(score) = self.counted(stored, position) {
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

    /// Numbers and adds up to [`RUN`] entries of one row, whose scores have been scaled.
    fn add_run(&mut self, ids: &[QuickId], scores: &[f64], seed: usize, boost: f64) {
        let items = &mut [0; RUN][..ids.len()];
        self.items.numbers.number_each(ids, items);
        self.add_items(items, scores, Some(seed), boost);
    }

    /// Adds the scores of up to [`RUN`] entries of the current list to their items' totals, multiplied by `boost`. If
    /// an item is in the list more than once, only its first entry counts.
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

    /// Gives the source's candidates, with their scores normalised if the blend asks for that. When a list is read on,
    /// `divisor` is what its earlier entries were divided by, so that the later ones stay on the same scale.
    pub fn finish(self, may_have_more: bool, divisor: Option<f64>) -> Result<Scored> {
        let Self { number, source, candidates, scale, items, .. } = self;
        let mut scored =
            Scored { source: number, weight: source.weight, candidates, scale, divisor, may_have_more };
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

/// The score that `KEEPSEEDS weight` gives a seed in its own row, whose best score is `best`. A negative score is
/// divided by the weight, so that a weight above 1 always lifts the seed over its row.
fn score_of_kept_seed(best: f64, weight: f64) -> f64 {
    or_zero(if best < 0.0 { best / weight } else { best * weight })
}

/// The highest score among the entries that were read from a row, or 1 if the row has no scores.
fn best_score(head: &RowHead) -> f64 {
    let higher = |best: f64, score: f64| if score > best { score } else { best };
    head.scores.iter().copied().reduce(higher).unwrap_or(score_of_position(0))
}
