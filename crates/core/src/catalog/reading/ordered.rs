//! A table as the ranked list that `BY` makes of it.

use super::by_id::{entry, visit_all};
use super::filter::Filter;
use super::runs::{Direction, Walk};
use crate::catalog::storage::{Column, Item, Key, Table};
use crate::expression::{Number, Value};
use crate::list::{
    End, Entry, Indexed, Prices, RankedList, Ranking, Score, ScoreRange, SortedList, Ties, Visit,
};
use crate::work::{Work, price};
use reco_base::error::{Result, fail, quoted};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

/// What it costs to walk to the next item.
const PRICE_OF_A_STEP: usize = 30;

/// The items that have a field, in the order of its values.
#[derive(Clone, Copy)]
struct Order<'a> {
    table: &'a Table,
    column: &'a Column,
    is_ascending: bool,
    work: &'a Work,
}

impl Order<'_> {
    fn direction(&self, from: End) -> Direction {
        let is_from_top = from == End::Top;
        Direction { values_rise: self.is_ascending == is_from_top, ids_rise: is_from_top }
    }

    fn walk(&self, from: End, skip: usize) -> Walk<'_> {
        Walk::new(self.column.number_blocks(), self.direction(from), skip)
    }

    /// A date scores its Unix time in milliseconds. An integer that a double would round keeps all its digits.
    #[inline]
    fn score_of(&self, key: Key) -> Score {
        match (self.column.value_of(key), key.number()) {
            (Value::Date(date), _) => Score::Float(date.unix_millis() as f64),
            (_, Number::Integer(integer)) if key.residual != 0 => Score::Int(integer),
            (_, number) => Score::Float(number.as_real()),
        }
    }

    fn find(&self, id: &[u8]) -> Option<(Key, Item)> {
        let item = self.table.ids().find(id)?;
        Some((self.column.key(item)?, item))
    }

    /// Counts the items whose scores are low. `is_low` must be true up to some score, and false from there on.
    fn count_low(&self, is_low: impl Fn(&Score) -> bool) -> usize {
        self.column
            .number_blocks()
            .iter()
            .map(|block| block.count_low(|key| is_low(&self.score_of(key))))
            .sum()
    }

    fn position_from_top(&self, key: Key, item: Item) -> usize {
        let (direction, blocks) = (self.direction(End::Top), self.column.number_blocks());
        let (earlier, later) = blocks.split_at(item.segment as usize);
        // The ties in earlier segments have lower ids, so there the count goes on to just past the key.
        let past = key.moved(if self.is_ascending { 1 } else { -1 });
        let own_ties = &later[0].order()[later[0].positions_of(&(key..=key))];
        earlier.iter().map(|block| direction.count_before(block, past)).sum::<usize>()
            + later.iter().map(|block| direction.count_before(block, key)).sum::<usize>()
            + own_ties.partition_point(|&slot| slot < item.slot)
    }
}

/// The ranked list of `BY`: highest first or lowest first, ties by id, and without the items that lack the field.
pub struct Ordered<'a> {
    order: Order<'a>,
    passing: Option<PassingInOrder<'a>>,
}

impl<'a> Ordered<'a> {
    /// `filter` is the call's `FILTER`, if that is over any catalogue. Fails unless the field has an order.
    pub fn new(
        table: &'a Table,
        field: &[u8],
        is_ascending: bool,
        filter: Option<&'a Filter<'a>>,
        work: &'a Work,
    ) -> Result<Self> {
        let column = &table.columns()[table.require_field(field)?];
        if column.has_texts() {
            let field_type = column.field.field_type.name();
            fail!(
                "BY needs a number, a date or a boolean, and the field {} is a {field_type}",
                quoted(field)
            );
        }
        let order = Order { table, column, is_ascending, work };
        let passing =
            filter.filter(|filter| filter.is_over(table)).map(|filter| PassingInOrder { order, filter });
        Ok(Self { order, passing })
    }
}

impl RankedList for Ordered<'_> {
    fn len(&self) -> Result<usize> {
        Ok(self.order.column.len())
    }

    fn scan<'a>(&'a self, from: End, skip: usize, visit: Visit<Entry<'a>>) -> Result<()> {
        let order = &self.order;
        visit_all(
            order.walk(from, skip).map(|(key, item)| entry(order.table, item, order.score_of(key))),
            visit,
        )
    }

    fn higher_is_better(&self) -> bool {
        !self.order.is_ascending
    }

    fn sorted(&self) -> Option<&dyn SortedList> {
        Some(self)
    }

    fn prefiltered(&self) -> Option<&dyn RankedList> {
        Some(self.passing.as_ref()?)
    }
}

/// The key of the number that a score shows. It lets scores be compared exactly.
fn key_of(score: &Score) -> Key {
    match *score {
        Score::Int(integer) => Key::of(Number::Integer(integer)),
        _ => Key::of_real(score.first_column().unwrap_or_default()),
    }
}

impl SortedList for Ordered<'_> {
    fn find(&self, member: &[u8], from: End) -> Result<Option<(usize, Score)>> {
        let order = &self.order;
        Ok(order.find(member).map(|(key, item)| {
            let position = order.position_from_top(key, item);
            (if from == End::Top { position } else { order.column.len() - 1 - position }, order.score_of(key))
        }))
    }

    fn tied_rank(&self, _: usize, score: &Score, ranking: Ranking) -> Result<usize> {
        let (order, wanted) = (&self.order, key_of(score));
        if ranking.ties != Ties::Dense {
            return Ok(match order.direction(ranking.from).values_rise {
                true => order.count_low(|other| key_of(other) < wanted),
                false => order.column.len() - order.count_low(|other| key_of(other) <= wanted),
            });
        }
        let (mut walk, mut rank, mut last) = (order.walk(ranking.from, 0), 0, None);
        while let Some((key, len)) = walk.start_run()
            && let shown = key_of(&order.score_of(key))
            && shown != wanted
        {
            order.work.spend(len * PRICE_OF_A_STEP)?;
            rank += usize::from(last.replace(shown) != Some(shown));
        }
        Ok(rank)
    }

    fn score(&self, member: &[u8]) -> Result<Option<Score>> {
        Ok(self.order.find(member).map(|(key, _)| self.order.score_of(key)))
    }

    fn sort_key(&self, member: &[u8]) -> Result<Option<(u128, Score)>> {
        let order = &self.order;
        Ok(order
            .find(member)
            .map(|(key, item)| (order.direction(End::Top).place(key, item), order.score_of(key))))
    }

    fn prices(&self) -> Prices {
        let ids = self.order.table.ids();
        let score = price::own_probe(ids.len());
        Prices {
            next: PRICE_OF_A_STEP + 20,
            score,
            sort_key: score,
            rank: score + 200 * ids.nominal_segments(),
        }
    }

    fn positions_of(&self, scores: ScoreRange) -> Result<Range<usize>> {
        let (order, len) = (&self.order, self.order.column.len());
        let start = order.count_low(|score| !scores.is_high_enough(score));
        let end = order.count_low(|score| scores.is_low_enough(score)).max(start);
        Ok(if order.is_ascending { start..end } else { len - end..len - start })
    }
}

/// The part of an [`Ordered`] that passes a filter over the same table. It tests items without looking their ids up.
struct PassingInOrder<'a> {
    order: Order<'a>,
    filter: &'a Filter<'a>,
}

impl PassingInOrder<'_> {
    /// Gives the filter's items that come after the place `last`, in order. It sorts only as many as are taken.
    fn after(&self, direction: Direction, last: Option<u128>) -> Result<impl Iterator<Item = Item>> {
        /// The loop prefetches the key of the item that it will reach after this many more.
        const PREFETCHED: usize = 16;
        let items = self.filter.passing_items()?;
        self.order.work.spend(items.len() * PRICE_OF_A_STEP)?;
        let column = self.order.column;
        let mut places = Vec::with_capacity(items.len());
        for (at, &item) in items.iter().enumerate() {
            if let Some(&later) = items.get(at + PREFETCHED) {
                column.prefetch(later);
            }
            let place = column.key(item).map(|key| direction.place(key, item));
            if let Some(place) = place.filter(|&place| Some(place) > last) {
                places.push(Reverse(place));
            }
        }
        let mut heap = BinaryHeap::from(places);
        Ok(std::iter::from_fn(move || Some(direction.item_at(heap.pop()?.0))))
    }
}

impl RankedList for PassingInOrder<'_> {
    fn len(&self) -> Result<usize> {
        Ok(self.filter.passing_items()?.iter().filter(|&&item| self.order.column.key(item).is_some()).count())
    }

    /// Walks the order and tests each item, for as long as that costs less than narrowing the filter would.
    fn scan<'a>(&'a self, from: End, mut skip: usize, visit: Visit<Entry<'a>>) -> Result<()> {
        /// About how many entries a reader takes.
        const ENTRIES_TAKEN: usize = 32;
        let Self { order, filter } = self;
        let (direction, work) = (order.direction(from), order.work);
        let price_of_a_step = PRICE_OF_A_STEP + filter.price_of_scattered_values();
        let price_of_each = price_of_a_step + filter.price_of_an_item();
        let (mut walk, mut last) = (None, None);
        while let Some(step) = filter.next_step() {
            let is_affordable = step.price <= work.left() / 2;
            let trial = if is_affordable { step.price / price_of_each } else { usize::MAX };
            let is_promising = ENTRIES_TAKEN * order.table.len() / step.most_passing.max(1) < trial;
            let items_to_test = if is_promising { trial } else { 0 };
            for _ in 0..items_to_test {
                let Some((key, item)) = walk.get_or_insert_with(|| order.walk(from, 0)).next() else {
                    return Ok(());
                };
                work.spend(price_of_a_step)?;
                last = Some(direction.place(key, item));
                if !filter.passes(item)? {
                    continue;
                }
                if skip > 0 {
                    skip -= 1;
                } else if visit(entry(order.table, item, order.score_of(key)))?.is_break() {
                    return Ok(());
                }
            }
            filter.narrow()?;
        }
        let scored = |item| {
            entry(order.table, item, order.column.key(item).map_or(Score::None, |key| order.score_of(key)))
        };
        visit_all(self.after(direction, last)?.skip(skip).map(scored), visit)
    }
}
