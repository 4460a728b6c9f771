//! A `FILTER` over a table, which can test an id and can also find all the items that pass.
//!
//! Finding them is dear if many pass, and a page is then soon filled by testing a list's first entries. So the filter
//! is *narrowed* in steps, which a reader takes only when testing would cost as much:
//!
//! 1. At first it knows how many items have each text, as the dictionaries count those.
//! 2. It counts the items in each range of numbers, which takes a search in every segment.
//! 3. It goes through the fewest candidates that it has found, and keeps those that pass.

use super::fields::{CatalogFields, PRICE_OF_A_VALUE};
use super::plan::{Plan, Test};
use crate::catalog::storage::{Item, Table};
use crate::expression::{Expression, Fields, Rule};
use crate::list::{IdList, Indexed, Listing, Membership, Narrowing};
use crate::work::price;
use reco_base::error::Result;
use smallvec::SmallVec;
use std::cell::OnceCell;

/// The `FILTER` of one call whose `ATTRS` is a catalogue.
pub struct Filter<'a> {
    fields: &'a CatalogFields<'a>,
    rule: Rule<'a>,
    plan: Plan<'a>,
    /// True if the plan has no undecided part, so that the rule need not be evaluated.
    is_decided: bool,
    /// What the plan's tests cost for one item.
    price_of_tests: usize,
    /// The items that pass, in no order.
    passing: OnceCell<Vec<Item>>,
}

impl<'a> Filter<'a> {
    /// The table must not be blank.
    pub fn new(expression: Expression<'a>, fields: &'a CatalogFields<'a>) -> Result<Self> {
        let (rule, table) = (Rule::new("FILTER", expression, fields)?, fields.table);
        let column_of = |field: usize| &table.columns()[rule.binding.numbers[field]];
        let plan = Plan::of(&rule.expression.condition(), &column_of, fields.now);
        let (mut is_decided, mut price_of_tests) = (true, PRICE_OF_A_VALUE);
        plan.each_test(&mut |test| match test {
            Some(test) => price_of_tests += test.price(),
            None => is_decided = false,
        });
        Ok(Self { fields, rule, plan, is_decided, price_of_tests, passing: OnceCell::new() })
    }

    pub(super) fn is_over(&self, table: &Table) -> bool {
        std::ptr::eq(self.fields.table, table)
    }

    /// The least that [`Self::passes`] costs.
    pub(super) fn price_of_an_item(&self) -> usize {
        self.price_of_tests
    }

    /// The further price of an evaluation when the items come from all over the table, so that their values are not in
    /// the processor's cache.
    pub(super) fn price_of_scattered_values(&self) -> usize {
        let values = if self.is_decided { 0 } else { self.rule.binding.numbers.len() };
        values * price::reach(self.fields.table.len())
    }

    #[inline]
    pub(super) fn passes(&self, item: Item) -> Result<bool> {
        self.fields.work.spend(self.price_of_tests)?;
        if !self.plan.passes(item) {
            return Ok(false);
        }
        if self.is_decided { Ok(true) } else { self.evaluate(item) }
    }

    #[inline(never)]
    fn evaluate(&self, item: Item) -> Result<bool> {
        self.fields.work.spend(PRICE_OF_A_VALUE * self.rule.binding.numbers.len())?;
        self.rule.is_true_for(&self.fields.values(item, &self.rule.binding))
    }

    /// The tests that give the fewest candidates, as far as is known. `None` if all items are candidates.
    fn narrowest_tests(&self) -> Option<SmallVec<[&Test<'a>; 4]>> {
        self.plan.most_passing().filter(|&most| most < self.fields.table.len())?;
        let mut tests = SmallVec::new();
        self.plan.each_narrowest_test(&mut |test| tests.push(test));
        Some(tests)
    }

    fn most_passing(&self) -> usize {
        self.plan.most_passing().unwrap_or(usize::MAX).min(self.fields.table.len())
    }

    fn price_of_searching(&self) -> usize {
        let segments = self.fields.table.ids().nominal_segments();
        self.narrowest_tests().into_iter().flatten().map(|test| test.price_of_searching(segments)).sum()
    }

    fn price_of_listing(&self) -> usize {
        let evaluation = if self.is_decided { 0 } else { self.rule.least_price_of_evaluating() };
        self.price_of_searching() + self.most_passing() * (self.price_of_tests + evaluation)
    }

    /// The price of counting, if that is the next step. It is left out where there are few candidates anyway.
    fn price_of_counting(&self) -> Option<usize> {
        let (segments, mut price) = (self.fields.table.ids().nominal_segments(), 0);
        self.plan.each_test(&mut |test| price += test.map_or(0, |test| test.price_of_counting(segments)));
        (1..self.price_of_listing() / 8).contains(&price).then_some(price)
    }

    fn find_passing(&self) -> Result<Vec<Item>> {
        /// How many candidates are gathered before they are tested together.
        const BATCH: usize = 1024;
        let (ids, work) = (self.fields.table.ids(), self.fields.work);
        work.spend(self.price_of_searching() + self.most_passing() * self.price_of_tests)?;
        let tests = self.narrowest_tests();
        let only_test = tests.as_deref().filter(|tests| tests.len() == 1).map(|tests| tests[0]);
        let (mut passing, mut batch) = (Vec::new(), Vec::with_capacity(self.most_passing().min(2 * BATCH)));
        let segments = ids.segment_lens().len();
        for segment in 0..segments {
            self.add_candidates(segment, tests.as_deref(), &mut batch);
            if batch.len() < BATCH && segment + 1 < segments {
                continue;
            }
            self.plan.retain(&mut batch, only_test);
            if self.is_decided {
                passing.append(&mut batch);
                continue;
            }
            for item in batch.drain(..) {
                if self.evaluate(item)? {
                    passing.push(item);
                }
            }
        }
        Ok(passing)
    }

    /// Adds the items of a segment that pass any of the tests, or all its items if `tests` is `None`.
    fn add_candidates(&self, segment: usize, tests: Option<&[&Test<'a>]>, candidates: &mut Vec<Item>) {
        let item = |slot| Item { segment: segment as u32, slot };
        let slots_of = |test: &&Test<'a>| test.column.slots_with(segment, &test.wanted).iter().copied();
        match tests {
            None => candidates.extend((0..self.fields.table.ids().segment_len(segment) as u16).map(item)),
            Some([only]) => candidates.extend(slots_of(only).map(item)),
            Some(several) => {
                let mut slots: Vec<_> = several.iter().flat_map(slots_of).collect();
                slots.sort_unstable();
                slots.dedup();
                candidates.extend(slots.into_iter().map(item));
            }
        }
    }

    /// Takes all the steps that are left, and gives the items that pass, in no order.
    pub(super) fn passing_items(&self) -> Result<&[Item]> {
        loop {
            match self.passing.get() {
                Some(items) => return Ok(items),
                None => self.narrow()?,
            }
        }
    }
}

impl Indexed for Filter<'_> {
    fn next_step(&self) -> Option<Narrowing> {
        if self.passing.get().is_some() {
            return None;
        }
        let price = self.price_of_counting().unwrap_or_else(|| self.price_of_listing());
        Some(Narrowing { price, most_passing: self.most_passing() })
    }

    fn narrow(&self) -> Result<()> {
        if let Some(price) = self.price_of_counting() {
            self.fields.work.spend(price)?;
            self.plan.each_test(&mut |test| _ = test.map(Test::count));
        } else {
            let passing = self.find_passing()?;
            self.passing.get_or_init(|| passing);
        }
        Ok(())
    }

    fn prefetch(&self, ids: &[&[u8]]) {
        self.rule.prefetch(ids);
    }
}

impl Membership for Filter<'_> {
    #[inline]
    fn contains(&self, id: &[u8]) -> Result<bool> {
        self.fields.work.spend(self.fields.least_price())?;
        self.fields.table.ids().find(id).map_or(Ok(false), |item| self.passes(item))
    }

    fn least_price(&self, probes: usize) -> usize {
        probes.saturating_mul(self.fields.least_price())
    }

    fn listing(&self) -> Option<&dyn Listing> {
        self.passing.get().map(|_| self as &dyn Listing)
    }

    fn indexed(&self) -> Option<&dyn Indexed> {
        Some(self)
    }
}

impl Listing for Filter<'_> {
    fn len(&self) -> usize {
        self.passing.get().map_or(0, Vec::len)
    }

    fn ids(&self) -> Result<IdList> {
        Ok(self.passing_items()?.iter().map(|&item| self.fields.table.ids().id(item)).collect())
    }
}
