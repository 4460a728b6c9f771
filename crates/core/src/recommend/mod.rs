//! Blends several ranked lists into one page, for `RECO.RECOMMEND`.
//!
//! `request` describes a [`Blend`], and `blend` runs it in these steps:
//!
//! 1. `summation` reads each source's lists, and adds up what their entries count for each item, as `scale` says. The
//!    result is the source's *candidates* with their scores, in `scored`.
//! 2. `merge`, or `fusion` for `RRF`, gives the candidates of all the merged sources, best first. `order` sorts only as
//!    many of them as are asked for.
//! 3. `offering` applies the factor and the filters, and *offers* each item that passes to the page.
//! 4. `selection` takes the offers, applies the `caps`, and puts the items on the page among the pins.
//! 5. While the page is short, each fallback source goes through steps 1, 3 and 4. After that, `reading_on` does the
//!    same with the entries past a source's depth.
//! 6. If it is still short, all of that is done again for the *resting* items, which the steps so far left out.
//!
//! `tracing` runs the same steps to find out what becomes of one item.
//!
//! All the steps name an item by a number, which `numbers` and `long_ids` give out. `items` remembers under that number
//! whether the item passes, and whether it has been offered.
//!
//! The result is the same as if the filters ran first. But the page pulls its items through the steps, one at a time,
//! so an item is probed only once it could reach the page. To fill a page of ten from 200 candidates, of which one in
//! the first eleven is filtered out, a sum probes eleven. A fallback is not read at all unless it is needed.

mod blend;
mod caps;
mod fusion;
mod items;
mod long_ids;
mod merge;
mod numbers;
mod offering;
mod order;
mod reading_on;
mod request;
mod scale;
mod scored;
mod selection;
mod summation;
#[cfg(test)]
mod tests;
mod tracing;

pub use request::{
    Blend, DEFAULT_COUNT, Factor, GroupCap, GroupNames, Groups, LazyList, Lists, MOST_SEEDS, Merge, Page,
    Pin, Reason, Recommendation, Seeds, Source,
};
pub use selection::Fate;
