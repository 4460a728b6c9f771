//! `RECO.RECOMMEND` as the manual's steps, one after another, with nothing lazy.

use serde_json::{Value, json};
use std::collections::{HashMap, HashSet};

pub type List = Vec<(String, Option<f64>)>;

/// A source with its lists already fetched.
pub struct Source {
    pub key: String,
    pub is_fallback: bool,
    /// Each with its seed and its boost.
    pub lists: Vec<(Option<String>, f64, List)>,
    pub weight: f64,
    pub depth: usize,
    pub reads_on: bool,
    pub min_score: f64,
    pub kept_seeds: Option<f64>,
    pub is_decayed: bool,
    /// It has `OF`.
    pub names_the_page: bool,
    /// A sorted set or a board, in whose tail only the ids of `AMONG` are read.
    pub is_sorted: bool,
}

pub type OfId<'a, T> = Box<dyn Fn(&str) -> T + 'a>;
/// What gives an id's groups, and the most of one group.
pub type Cap<'a> = (OfId<'a, Vec<String>>, usize);

pub struct Model<'a> {
    pub sources: Vec<Source>,
    pub merge: &'a str,
    pub normalize: bool,
    pub filters: Vec<OfId<'a, bool>>,
    pub among: Option<OfId<'a, bool>>,
    pub factor: Option<OfId<'a, f64>>,
    pub caps: Vec<Cap<'a>>,
    pub pins: Vec<(usize, String)>,
}

#[derive(Clone)]
struct Item {
    id: String,
    score: f64,
    factor: f64,
    from: Vec<Value>,
}

/// Equal scores keep their order.
fn sorted(mut items: Vec<Item>) -> Vec<Item> {
    items.sort_by(|a, b| b.score.partial_cmp(&a.score).unwrap());
    items
}

struct Entry<'a> {
    id: &'a str,
    stored: f64,
    /// From 1.
    place: f64,
}

/// Those before the source's depth, or those past it.
fn entries_of<'a>(list: &'a List, source: &Source, is_tail: bool) -> Vec<Entry<'a>> {
    let entry = |((id, score), place): (&'a (String, Option<f64>), u32)| {
        let place = f64::from(place);
        Entry { id, stored: score.unwrap_or(1.0 / place), place }
    };
    let all = list.iter().zip(1..).map(entry);
    if is_tail { all.skip(source.depth).collect() } else { all.take(source.depth).collect() }
}

impl Model<'_> {
    fn passes(&self, id: &str) -> bool {
        let has_seed = |source: &&Source| source.lists.iter().any(|list| list.0.as_deref() == Some(id));
        let (keeping, dropping): (Vec<_>, Vec<_>) =
            self.sources.iter().filter(has_seed).partition(|source| source.kept_seeds.is_some());
        let is_dropped_seed = dropping.iter().any(|source| source.names_the_page || keeping.is_empty());
        !is_dropped_seed && self.filters.iter().all(|passes| passes(id))
    }

    fn add(&self, items: &mut Vec<Item>, new: Item) {
        let Some(item) = items.iter_mut().find(|item| item.id == new.id) else { return items.push(new) };
        item.score = if self.merge == "MAX" { item.score.max(new.score) } else { item.score + new.score };
        item.from.extend(new.from);
    }

    /// Whether the entries before a source's depth, or those past it, have a negative score that counts.
    fn reads_a_negative(&self, source: &Source, is_tail: bool) -> bool {
        let among = self.among.as_ref().filter(|_| is_tail && source.is_sorted);
        let entries = source.lists.iter().flat_map(|(.., list)| entries_of(list, source, is_tail));
        let mut read = entries.filter(|entry| among.is_none_or(|is_among| is_among(entry.id)));
        read.any(|entry| entry.stored < 0.0 && entry.stored >= source.min_score)
    }

    pub fn counts_by_place(&self, source: &Source, is_tail: bool) -> bool {
        let lists: usize = self.sources.iter().map(|source| source.lists.len()).sum();
        let of_head = self.reads_a_negative(source, false) && (lists > 1 || self.factor.is_some());
        of_head || (is_tail && self.factor.is_some() && self.reads_a_negative(source, true))
    }

    /// In the order in which they are first read.
    fn read(&self, source: &Source, is_tail: bool) -> Vec<Item> {
        let mut items = Vec::new();
        let by_place = self.counts_by_place(source, is_tail);
        let is_scaled = source.is_decayed && !self.reads_a_negative(source, false);
        for (seed, boost, list) in &source.lists {
            let best = entries_of(list, source, false).iter().map(|entry| entry.stored).reduce(f64::max);
            let counted = |stored: f64, place: f64| match best {
                _ if by_place => 1.0 / place,
                Some(best) if is_scaled && best > 0.0 => stored / best,
                _ => stored,
            };
            let mut entries = Vec::new();
            if let (Some(seed), Some(best), Some(weight)) = (seed, best, source.kept_seeds)
                && weight > 0.0
                && !is_tail
            {
                let weighted = |best: f64| if best < 0.0 { best / weight } else { best * weight };
                entries.push((&seed[..], best.min(weighted(best)), weighted(counted(best, 1.0))));
            }
            for Entry { id, stored, place } in entries_of(list, source, is_tail) {
                entries.push((id, stored, counted(stored, place)));
            }
            let mut seen = HashSet::new();
            for (id, stored, score) in entries {
                if stored >= source.min_score && self.passes(id) && seen.insert(id) {
                    let from = vec![json!([source.key, seed, score])];
                    self.add(&mut items, Item { id: id.into(), score: boost * score, factor: 1.0, from });
                }
            }
        }
        items
    }

    fn divisor(&self, items: &[Item]) -> Option<f64> {
        let finite = items.iter().map(|item| item.score).filter(|score| score.is_finite());
        finite.reduce(f64::max).filter(|&best| best > 0.0 && self.normalize)
    }

    fn normalized(mut items: Vec<Item>, divisor: Option<f64>) -> Vec<Item> {
        items.iter_mut().for_each(|item| item.score /= divisor.unwrap_or(1.0));
        items
    }

    fn by_product(&self, mut items: Vec<Item>) -> Vec<Item> {
        for item in &mut items {
            item.factor = self.factor.as_ref().map_or(1.0, |factor| factor(&item.id));
            item.score *= item.factor;
        }
        sorted(items)
    }

    fn merged(&self, sources: &[(&Source, Vec<Item>)]) -> Vec<Item> {
        let mut items: Vec<Item> = Vec::new();
        if self.merge == "INTERLEAVE" {
            let mut queues: Vec<_> = sources.iter().map(|(_, own)| sorted(own.clone()).into_iter()).collect();
            while queues.iter().any(|queue| queue.len() > 0) {
                for ((source, _), queue) in sources.iter().zip(&mut queues) {
                    let is_new = |item: &Item| items.iter().all(|other| other.id != item.id);
                    let turn: Vec<_> = queue.filter(is_new).take(source.weight as usize).collect();
                    items.extend(turn);
                }
            }
            return items;
        }
        for (source, own) in sources {
            let ranking = sorted(own.clone());
            for item in own {
                let place = 1 + ranking.iter().position(|other| other.id == item.id).unwrap();
                let score = if self.merge == "RRF" {
                    source.weight / (60 + place) as f64
                } else {
                    source.weight * item.score
                };
                self.add(&mut items, Item { score, ..item.clone() });
            }
        }
        self.by_product(items)
    }

    /// Also gives the ids that come from past a source's depth.
    fn ranking(&self) -> (Vec<Item>, HashSet<String>) {
        let heads: Vec<_> = self.sources.iter().map(|source| self.read(source, false)).collect();
        let divisors: Vec<_> = heads.iter().map(|head| self.divisor(head)).collect();
        let heads = heads.into_iter().zip(&divisors).map(|(head, &divisor)| Self::normalized(head, divisor));
        let (fallbacks, merged): (Vec<_>, Vec<_>) =
            self.sources.iter().zip(heads).partition(|(source, _)| source.is_fallback);

        let mut ranking = self.merged(&merged);
        let only_new = |mut items: Vec<Item>, ranking: &[Item]| {
            items.retain(|item| ranking.iter().all(|other| other.id != item.id));
            items
        };
        for (_, head) in fallbacks {
            ranking.extend(self.by_product(only_new(head, &ranking)));
        }
        let before_tails = ranking.len();
        for (source, divisor) in self.sources.iter().zip(divisors).filter(|(source, _)| source.reads_on) {
            let tail = only_new(self.read(source, true), &ranking);
            let divisor = divisor.or(self.divisor(&tail));
            ranking.extend(self.by_product(Self::normalized(tail, divisor)));
        }
        let of_tails = ranking[before_tails..].iter().map(|item| item.id.clone()).collect();
        (ranking, of_tails)
    }

    /// Every item as `EXPLAIN` gives it, and whether it was reached by reading on.
    pub fn explained(&self) -> Vec<(Value, bool)> {
        let (mut ranking, of_tails) = self.ranking();
        let mut pins: Vec<_> = self.pins.iter().filter(|(_, id)| self.passes(id)).collect();
        pins.sort();
        ranking.retain(|item| pins.iter().all(|(_, id)| *id != item.id));

        let mut sizes = HashMap::new();
        ranking.retain(|item| {
            let mut groups = Vec::new();
            for (cap, (groups_of, most)) in self.caps.iter().enumerate() {
                groups.extend(groups_of(&item.id).into_iter().map(|group| ((cap, group), *most)));
            }
            let fits = groups.iter().all(|(group, most)| sizes.get(group).unwrap_or(&0) < most);
            for (group, _) in groups.into_iter().filter(|_| fits) {
                *sizes.entry(group).or_default() += 1;
            }
            fits
        });

        let explain = |id: &str, item: Option<&Item>| {
            let from = item.map_or(Vec::new(), |item| item.from.clone());
            let mut fields = json!({"id": id, "score": item.map(|item| item.score), "from": from});
            if self.factor.is_some() {
                fields["factor"] = json!(item.map(|item| item.factor));
            }
            if !self.pins.is_empty() {
                fields["pinned"] = json!(i32::from(item.is_none()));
            }
            fields
        };
        let mut page: Vec<_> =
            ranking.iter().map(|item| (explain(&item.id, Some(item)), of_tails.contains(&item.id))).collect();
        for (place, id) in pins {
            page.insert(page.len().min(*place), (explain(id, None), false));
        }
        page
    }
}
