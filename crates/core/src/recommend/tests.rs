//! Checks how few items a blend looks up. The server's tests compare its answers with a model.

use super::{Blend, Factor, LazyList, Lists, Merge, Source};
use crate::list::{Filters, JsonList, Membership, ReadList};
use crate::work::Work;
use reco_base::error::Result;
use std::cell::Cell;
use std::ops::{Range, RangeInclusive};

/// A list of the ids in a range, without scores, so a blend scores them 1, 1/2, 1/3 and so on.
struct Ids(Range<usize>);

impl LazyList for Ids {
    fn read_list(&self, read: ReadList) -> Result<()> {
        read(&JsonList(format!("{:?}", self.0.clone().collect::<Vec<_>>()).as_bytes()))
    }
}

/// A filter or a factor that counts how often it is asked. As a filter, it drops the ids that end in 7.
#[derive(Default)]
struct Counting {
    look_ups: Cell<usize>,
    bounds: Option<RangeInclusive<f64>>,
}

impl Membership for &Counting {
    fn contains(&self, id: &[u8]) -> Result<bool> {
        self.look_ups.set(self.look_ups.get() + 1);
        Ok(!id.ends_with(b"7"))
    }

    fn least_price(&self, _: usize) -> usize {
        0
    }
}

impl Factor for Counting {
    fn of(&self, _: &[u8]) -> Result<f64> {
        self.look_ups.set(self.look_ups.get() + 1);
        Ok(1.0)
    }

    fn bounds(&self) -> Option<RangeInclusive<f64>> {
        self.bounds.clone()
    }
}

/// Blends the lists into a page of ten, and gives how many ids the filter was asked about.
fn probes(lists: &[Ids], merge: Merge, factor: Option<&dyn Factor>) -> usize {
    let filter = Counting::default();
    let work = Work::unlimited();
    let mut filters = Filters::new(&work);
    filters.require(&filter, true);
    let source = |list| Source {
        lists: Lists::One(list),
        is_fallback: false,
        weight: 1.0,
        depth: 200,
        reads_on: true,
        min_score: f64::NEG_INFINITY,
        kept_seeds: None,
        names_the_page: false,
    };
    let blend = Blend {
        sources: lists.iter().map(|list| source(list as &dyn LazyList)).collect(),
        merge,
        normalize: false,
        filters: &filters,
        factor,
        caps: &[],
        pins: Vec::new(),
        resting: None,
        offset: 0,
        count: 10,
        explain: false,
    };
    assert_eq!(blend.run().unwrap().items.len(), 10);
    filter.look_ups.get()
}

#[test]
fn a_factor_with_bounds_is_computed_only_for_the_items_that_it_could_lift_to_the_page() {
    for (bounds, expected) in [(Some(0.5..=2.0), 22), (Some(-1.0..=2.0), 200), (None, 200)] {
        let factor = Counting { bounds, ..Counting::default() };
        assert_eq!(probes(&[Ids(0..900)], Merge::Sum, Some(&factor)), 11);
        assert_eq!(factor.look_ups.get(), expected);
    }
}

#[test]
fn fusion_filters_a_source_only_as_far_as_a_shared_item_demands() {
    assert!(probes(&[Ids(0..200), Ids(200..400)], Merge::Rrf, None) < 20);
    // The item 199 is first in one list, and last in the other.
    let with_a_shared_item = probes(&[Ids(0..200), Ids(199..399)], Merge::Rrf, None);
    assert!((200..215).contains(&with_a_shared_item), "{with_a_shared_item}");
}
