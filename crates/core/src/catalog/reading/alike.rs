//! A table as the index that `ALIKE` makes of it. An item's row is the other items that share values with it.
//!
//! A row is worked out from its top, in one *pass* for each of the seed's values, rarest first. A pass goes through
//! the items that have its value and no rarer one, in the order of their ids. None of them can score more than an item
//! that also has all the commoner values, so such an item is given out at once, and the others wait. A page therefore
//! seldom needs more than the start of the first pass.

use super::by_id::{entry, visit_all};
use super::plan::Test;
use crate::catalog::storage::{Column, Item, Table};
use crate::list::{End, Entry, RankedList, ReadList, Rows, Score, Visit, go_on_if};
use crate::work::{Work, price};
use reco_base::error::{Result, fail};
use reco_base::number::{from_word, to_word};
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const MOST_FIELDS: usize = 16;
/// What it costs to put an item among those that wait, and to take it out again.
const PRICE_OF_WAITING: usize = 15;
/// About how many items are taken at a time, so that the waits for their values overlap.
const BATCH: usize = 32;

/// The index of `ALIKE`.
pub struct Alike<'a> {
    table: &'a Table,
    columns: SmallVec<[&'a Column; 4]>,
    work: &'a Work,
}

impl<'a> Alike<'a> {
    /// `fields` are the names of the fields to compare, with commas between them.
    pub fn new(table: &'a Table, fields: &[u8], work: &'a Work) -> Result<Self> {
        let mut columns = SmallVec::<[&Column; 4]>::new();
        for (count, name) in fields.split(|&byte| byte == b',').enumerate() {
            if count == MOST_FIELDS {
                fail!("ALIKE may name at most {MOST_FIELDS} fields");
            }
            let column = &table.columns()[table.require_field(name)?];
            if !columns.iter().any(|&earlier| std::ptr::eq(earlier, column)) {
                columns.push(column);
            }
        }
        Ok(Self { table, columns, work })
    }
}

impl Rows for Alike<'_> {
    fn read_row(&self, id: &[u8], read: ReadList) -> Result<bool> {
        let Self { table, work, .. } = *self;
        let Some(seed) = table.ids().find(id) else { return Ok(false) };
        let mut values = Vec::new();
        for &column in &self.columns {
            for wanted in column.wanting_values_of(seed) {
                let test = Test::new(column, wanted);
                work.spend(price::SORTING + test.price_of_counting(table.ids().nominal_segments()))?;
                let holders = test.count();
                if holders > 1 {
                    values.push((test, libm::log1p(table.len() as f64 / holders as f64)));
                }
            }
        }
        values.sort_by(|(_, one), (_, other)| other.total_cmp(one));
        read(&Row { table, seed, values, work })?;
        Ok(true)
    }
}

/// The row of one item.
struct Row<'a> {
    table: &'a Table,
    seed: Item,
    /// A test for each of the seed's values that others share, with what sharing it scores. The rarest is first. Scores
    /// are always added in this order, so that equal sums are rounded alike.
    values: Vec<(Test<'a>, f64)>,
    work: &'a Work,
}

/// A scored item, in a form that sorts by rising score and then by falling id.
type Rated = (u64, Reverse<Item>);

impl Row<'_> {
    /// Gives `visit` the items with their scores, best first, until it breaks off.
    fn each(&self, visit: Visit<(Item, f64)>) -> Result<()> {
        let ids = self.table.ids();
        let price_of_an_item =
            PRICE_OF_WAITING + self.values.iter().map(|(test, _)| test.price()).sum::<usize>();
        let mut waiting = BinaryHeap::<Rated>::new();
        // Gives out all that wait and are better than `limit`, and tells whether the visitor has broken off.
        let release = |waiting: &mut BinaryHeap<Rated>, limit: Rated, visit: Visit<(Item, f64)>| {
            while let Some(&(score, Reverse(item))) = waiting.peek().filter(|&&best| best > limit) {
                waiting.pop();
                if visit((item, from_word(score)))?.is_break() {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        for (pass, (own, weight)) in self.values.iter().enumerate() {
            let (rarer, commoner) = (&self.values[..pass], &self.values[pass + 1..]);
            let best = commoner.iter().fold(*weight, |sum, (_, weight)| sum + weight);
            if release(&mut waiting, (to_word(best), Reverse(Item::default())), visit)? {
                return Ok(());
            }
            self.work.spend(own.price_of_searching(ids.nominal_segments()))?;
            let mut later = Vec::new();
            let mut holders = (0..ids.segment_lens().len()).flat_map(|segment| {
                let slots = own.column.slots_with(segment, &own.wanted);
                slots.chunks(BATCH).map(move |slots| (segment as u32, slots))
            });
            let mut batch = Vec::with_capacity(2 * BATCH);
            loop {
                while batch.len() < BATCH
                    && let Some((segment, slots)) = holders.next()
                {
                    batch.extend(slots.iter().map(|&slot| Item { segment, slot }));
                }
                if batch.is_empty() {
                    break;
                }
                for (test, _) in rarer.iter().chain(commoner) {
                    batch.iter().for_each(|&item| test.column.prefetch(item));
                }
                for item in batch.drain(..) {
                    self.work.spend(price_of_an_item)?;
                    if item == self.seed || rarer.iter().any(|(test, _)| test.passes(item)) {
                        continue;
                    }
                    let shared = commoner.iter().filter(|(test, _)| test.passes(item));
                    let score = shared.fold(*weight, |sum, (_, weight)| sum + weight);
                    let rated = (to_word(score), Reverse(item));
                    if score < best {
                        later.push(rated);
                    } else if release(&mut waiting, rated, visit)? || visit((item, score))?.is_break() {
                        return Ok(());
                    }
                }
            }
            waiting.append(&mut later.into());
        }
        release(&mut waiting, Rated::default(), visit).map(drop)
    }
}

impl RankedList for Row<'_> {
    fn len(&self) -> Result<usize> {
        let mut len = 0;
        self.each(&mut |_| {
            len += 1;
            go_on_if(true)
        })?;
        Ok(len)
    }

    fn scan<'a>(&'a self, from: End, skip: usize, visit: Visit<Entry<'a>>) -> Result<()> {
        let scored = |(item, score)| entry(self.table, item, Score::Float(score));
        let (mut passed, mut all) = (0, Vec::new());
        self.each(&mut |next| {
            // The price is that of taking an item from among those that wait.
            self.work.spend(4 * PRICE_OF_WAITING)?;
            passed += 1;
            match from {
                End::Top if passed > skip => return visit(scored(next)),
                End::Top => {}
                End::Bottom => all.push(next),
            }
            go_on_if(true)
        })?;
        visit_all(all.into_iter().rev().skip(skip).map(scored), visit)
    }
}
