//! A second implementation of a live index, by brute force, for the real one to be compared with. It names items by
//! their ids, sorts a row after each change, and removes an item from every row at once.

use crate::decay::Moment;
use crate::live::Settings;
use crate::live::borrowing::{
    HEAD_LEN, LEAST_VIEWS_OF_A_LENDER, MOST_LENDERS, events_between_loans, share_borrowed,
};
use crate::live::learning::{BACKWARDS, BY_DISTANCE, REVISIT, correction_for};
use crate::live::row::{LEAST_WEIGHT, MOST_CORRECTION, SETTLED_LEN, WEAR};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone)]
struct Pair {
    id: String,
    evidence: f32,
    grade: f32,
}

#[derive(Clone, Default)]
struct Row {
    pairs: Vec<Pair>,
    doublings: i64,
    views: f32,
    unit: f32,
    least_lender: f32,
    events_until_loans: u8,
    newcomers_while_full: usize,
}

/// A live index that is slow and plainly right.
pub struct Model {
    settings: Settings,
    rows: BTreeMap<String, Row>,
    oldest_first: Vec<String>,
    /// The ids that are kept out, in the order of their removal.
    kept_out: Vec<String>,
    /// The names of the rare cases that the events have reached, so that a test can check that it covered them all.
    pub reached: BTreeSet<&'static str>,
}

fn weight_of(pair: &Pair, unit: f32) -> f32 {
    pair.evidence + pair.grade * pair.grade * unit
}

impl Row {
    fn sort(&mut self) {
        self.pairs.sort_by(|one, other| weight_of(other, self.unit).total_cmp(&weight_of(one, self.unit)));
    }

    fn views_at(&self, moment: Moment) -> f32 {
        (self.views / moment.factor() as f32).max(1.0)
    }

    fn own(&self) -> Vec<Pair> {
        self.pairs.iter().filter(|pair| pair.evidence > 0.0).cloned().collect()
    }
}

fn evidence_of(pairs: &[Pair]) -> f32 {
    pairs.iter().map(|pair| pair.evidence).sum()
}

impl Model {
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            rows: BTreeMap::new(),
            oldest_first: Vec::new(),
            kept_out: Vec::new(),
            reached: BTreeSet::new(),
        }
    }

    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    pub fn pair_count(&self) -> usize {
        self.rows.values().map(|row| row.pairs.len()).sum()
    }

    pub fn row(&self, id: &str) -> Vec<(String, f64)> {
        let Some(row) = self.rows.get(id) else { return Vec::new() };
        let weight = |pair| f64::from(weight_of(pair, row.unit));
        row.pairs.iter().map(|pair| (pair.id.clone(), weight(pair) / weight(&row.pairs[0]))).collect()
    }

    pub fn remove(&mut self, id: &str) -> bool {
        self.kept_out.retain(|other| other != id);
        self.kept_out.push(id.into());
        if self.kept_out.len() > self.settings.max_rows {
            self.reached.insert("a removed id is forgotten");
            self.kept_out.remove(0);
        }
        self.drop_item(id)
    }

    fn drop_item(&mut self, id: &str) -> bool {
        self.oldest_first.retain(|other| other != id);
        for row in self.rows.values_mut() {
            let Some(at) = row.pairs.iter().position(|pair| pair.id == id) else { continue };
            if row.pairs.remove(at).evidence >= row.least_lender && row.least_lender > 0.0 {
                self.reached.insert("a lender is removed");
                row.pairs = row.own().into_iter().map(|pair| Pair { grade: 0.0, ..pair }).collect();
                (row.unit, row.least_lender, row.events_until_loans) = (0.0, 0.0, 0);
                row.sort();
            }
        }
        self.rows.remove(id).is_some()
    }

    pub fn add(&mut self, item: &str, seeds: &[&str], weight: f32, at: i64) -> usize {
        self.kept_out.retain(|other| other != item);
        let seeds: Vec<_> =
            seeds.iter().copied().filter(|&seed| self.kept_out.iter().all(|out| out != seed)).collect();
        let is_first = |&(at, seed): &(usize, &&str)| !seeds[..at].contains(seed);
        let seeds: Vec<_> =
            seeds.iter().enumerate().filter(is_first).map(|(_, &seed)| seed).take(10).collect();
        let weight = if seeds.contains(&item) && weight <= 1.0 { REVISIT * weight } else { weight };
        let others = seeds.into_iter().enumerate().filter(|&(_, seed)| seed != item);
        let others: Vec<_> = others.take(self.settings.max_rows - 1).collect();
        if others.is_empty() {
            return 0;
        }
        let moment = self.settings.moment(at);
        self.admit(others.iter().map(|&(_, seed)| seed).chain([item]).collect());

        let item_unit = self.advance(item, moment);
        self.rows.get_mut(item).unwrap().views += item_unit;
        let mut strengthened = 0;
        for &(distance, seed) in &others {
            let seed_unit = self.advance(seed, moment);
            let correction =
                correction_for(self.rows[seed].views_at(moment), self.rows[item].views_at(moment));
            strengthened +=
                self.strengthen(seed, item, seed_unit * weight * BY_DISTANCE[distance], correction);
            let backwards = item_unit * weight * BY_DISTANCE[distance] * BACKWARDS;
            strengthened += self.strengthen(item, seed, backwards, 1.0 / correction);
        }
        self.borrow_if_due(item, moment);
        if let (0, seed) = others[0] {
            self.borrow_if_due(seed, moment);
        }
        strengthened
    }

    fn admit(&mut self, ids: Vec<&str>) {
        let (known, new): (Vec<_>, Vec<_>) = ids.into_iter().partition(|&id| self.rows.contains_key(id));
        for id in known.into_iter().chain(new) {
            if !self.rows.contains_key(id) && self.rows.len() == self.settings.max_rows {
                self.reached.insert("a row gives way");
                self.drop_item(&self.oldest_first[0].clone());
            }
            self.rows.entry(id.into()).or_default();
            self.oldest_first.retain(|other| other != id);
            self.oldest_first.push(id.into());
        }
    }

    fn advance(&mut self, id: &str, moment: Moment) -> f32 {
        let row = self.rows.get_mut(id).unwrap();
        let share = 0.5_f64.powi((moment.doublings() - row.doublings).clamp(0, 1000) as i32);
        let amounts = row.pairs.iter_mut().map(|pair| &mut pair.evidence);
        for amount in amounts.chain([&mut row.views, &mut row.unit, &mut row.least_lender]) {
            *amount = (f64::from(*amount) * share) as f32;
        }
        if share < 1.0
            && row.pairs.extract_if(.., |pair| weight_of(pair, row.unit) < LEAST_WEIGHT).count() > 0
        {
            self.reached.insert("a pair fades away");
        }
        row.sort();
        row.doublings = row.doublings.max(moment.doublings());
        moment.growth_since(row.doublings) as f32
    }

    fn strengthen(&mut self, id: &str, other: &str, amount: f32, correction: f32) -> usize {
        let row = self.rows.get_mut(id).unwrap();
        let factors = if row.pairs.len() >= SETTLED_LEN { [correction, MOST_CORRECTION] } else { [1.0; 2] };
        let [mut evidence, most_replaced] = factors.map(|factor| amount * factor);
        if evidence < LEAST_WEIGHT {
            return 0;
        }
        let known = row.pairs.iter().position(|pair| pair.id == other).map(|at| row.pairs.remove(at));
        let keep = self.settings.keep;
        if row.pairs.len() == keep {
            row.newcomers_while_full += 1;
            let worn = &mut row.pairs[keep - 1 - row.newcomers_while_full % keep.div_ceil(4)];
            if worn.evidence > evidence {
                worn.evidence -= WEAR * evidence;
            }
            row.sort();
            if row.pairs[keep - 1].evidence > most_replaced {
                self.reached.insert("a newcomer is turned away");
                return 0;
            }
            self.reached.insert("a newcomer replaces a pair");
            evidence = evidence.max(row.pairs.pop().unwrap().evidence);
        }
        let pair = known.unwrap_or(Pair { id: other.into(), evidence: 0.0, grade: 0.0 });
        row.pairs.insert(0, Pair { evidence: pair.evidence + evidence, ..pair });
        row.sort();
        1
    }

    fn borrow_if_due(&mut self, id: &str, moment: Moment) {
        let mut row = self.rows[id].clone();
        row.events_until_loans = row.events_until_loans.saturating_sub(1);
        if row.events_until_loans == 0 {
            row.events_until_loans = events_between_loans(row.views_at(moment));
            let loans = self.loans(id, &mut row, moment);
            self.take_loans(&mut row, &loans);
        }
        self.rows.insert(id.into(), row);
    }

    /// Works out the loans for the row of `id`. Each is given as a pair whose `evidence` is the amount of the loan.
    fn loans(&self, id: &str, row: &mut Row, moment: Moment) -> Vec<Pair> {
        let own = row.own();
        let mut by_evidence = own.clone();
        by_evidence.sort_by(|one, other| other.evidence.total_cmp(&one.evidence));
        let neighbours = &by_evidence[..own.len().min(MOST_LENDERS)];
        let total = share_borrowed(row.views_at(moment)) * evidence_of(&own);
        let (mut loans, mut lenders) = (Vec::<Pair>::new(), Vec::new());
        for neighbour in neighbours {
            let lender = &self.rows[&neighbour.id];
            if lender.pairs.len() < SETTLED_LEN || lender.views < LEAST_VIEWS_OF_A_LENDER {
                continue;
            }
            lenders.push(neighbour.evidence);
            let head = lender.pairs.iter().take(HEAD_LEN);
            let lent: Vec<_> = head.filter(|pair| pair.evidence > 0.0 && pair.id != id).cloned().collect();
            for pair in &lent {
                let part = total * (neighbour.evidence / evidence_of(neighbours));
                let amount = part * (pair.evidence / evidence_of(&lent));
                match loans.iter_mut().find(|loan| loan.id == pair.id) {
                    Some(loan) => loan.evidence += amount,
                    None => loans.push(Pair { evidence: amount, ..pair.clone() }),
                }
            }
        }
        row.least_lender = lenders.into_iter().reduce(f32::min).unwrap_or(0.0);
        loans
    }

    fn take_loans(&mut self, row: &mut Row, loans: &[Pair]) {
        let unit = loans.iter().map(|loan| loan.evidence).fold(LEAST_WEIGHT, f32::max) / 961.0;
        let grade_of = |id: &String| {
            let amount = loans.iter().find(|loan| loan.id == *id).map_or(0.0, |loan| loan.evidence);
            ((amount / unit).sqrt() + 0.5).floor()
        };
        let own = row.own();
        let borrowed = loans.iter().filter(|loan| own.iter().all(|pair| pair.id != loan.id));
        let all = own.iter().cloned().chain(borrowed.map(|loan| Pair { evidence: 0.0, ..loan.clone() }));
        row.pairs = all.map(|pair| Pair { grade: grade_of(&pair.id), ..pair }).collect();
        row.unit = unit;
        row.sort();

        let mut room = self.settings.keep - own.len();
        for pair in std::mem::take(&mut row.pairs) {
            if pair.evidence > 0.0 {
                row.pairs.push(pair);
            } else if pair.grade > 0.0 && room > 0 && row.pairs.len() < HEAD_LEN {
                self.reached.insert("a pair is borrowed");
                room -= 1;
                row.pairs.push(pair);
            }
        }
    }
}
