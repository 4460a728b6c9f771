//! One source, read and scored.

use super::items::{ItemNumber, Items, Sighting};
use super::order::BestFirst;
use super::{Blend, Lists, Merge, Reason, Seed, Source};
use crate::error::Result;
use crate::list::{End, RankedList, go_on_if};

const SEEDS_AT_ONCE: usize = 24;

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
struct Reader<'a, 'b> {
    items: &'a mut Items<'b>,
    merge: Merge,
    source: usize,
    first_list: u32,
    candidates: Vec<(ItemNumber, f64)>,
}

impl Reader<'_, '_> {
    #[inline(always)]
    fn count(&mut self, item: ItemNumber, at: usize, score: Option<f64>, seed: Option<usize>, boost: f64) {
        let score = score.unwrap_or_else(|| 1.0 / (at + 1) as f64);
        let (reason, boosted) = (Reason { source: self.source, seed, score }, or_zero(boost * score));
        match self.items.sight(item, reason, self.first_list, self.candidates.len()) {
            Sighting::First => self.candidates.push((item, boosted)),
            Sighting::Again(at) => self.candidates[at].1 = self.merge.combine(self.candidates[at].1, boosted),
            Sighting::RepeatInList => {}
        }
    }

    fn read_list(&mut self, list: &dyn RankedList, depth: usize) -> Result<()> {
        let (is_usable, mut read) = (list.higher_is_better(), 0);
        self.items.start_list();
        list.scan(End::Top, 0, &mut |entry| {
            self.items.make_room(1)?;
            let item = self.items.number_of(&entry.id);
            self.count(item, read, entry.score.first_column().filter(|_| is_usable), None, 1.0);
            read += 1;
            go_on_if(read < depth)
        })
    }

    fn read_rows(&mut self, lists: &dyn Lists, seeds: &[Seed], depth: usize) -> Result<()> {
        let (mut ids, mut scores) = (Vec::with_capacity(64), Vec::with_capacity(64));
        for (batch, seeds) in seeds.chunks(SEEDS_AT_ONCE).enumerate() {
            let rows = lists.rows(seeds);
            for (place, (row, (_, boost))) in rows.iter().zip(seeds).enumerate() {
                let (Some(row), seed) = (row, batch * SEEDS_AT_ONCE + place) else { continue };
                self.items.make_room(row.len()?.min(depth))?;
                self.items.start_list();
                row.unpack(depth, &mut ids, &mut scores);
                if let Some(Some(next)) = rows.get(place + 1) {
                    next.warm(depth.min(64));
                }
                for (at, id) in ids.iter().enumerate() {
                    let item = match id.short() {
                        Some(word) => self.items.number_of_short(word),
                        None => self.items.number_of(row.text(at)),
                    };
                    self.count(item, at, scores.get(at).copied(), Some(seed), *boost);
                }
            }
        }
        Ok(())
    }
}

impl Scored {
    pub fn read(blend: &Blend, source: usize, items: &mut Items) -> Result<Self> {
        let Source { lists, seeds, weight, depth } = blend.sources[source];
        let candidates = Vec::with_capacity(32 * seeds.map_or(1, <[_]>::len));
        let mut reader =
            Reader { first_list: items.next_list(), items, merge: blend.merge, source, candidates };
        match seeds {
            Some(seeds) => reader.read_rows(lists, seeds, depth)?,
            None => lists.only(&mut |list| reader.read_list(list, depth))?,
        }
        let mut scored = Self { source, weight, candidates: reader.candidates };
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
