//! The blend: read the sources, filter, score, merge, apply the factor, fall back, read on, cap and pin.
//!
//! The result is as if filters ran first, but each step is pulled from the page backwards, so an
//! item is probed only once it could reach the page, and a fallback is read only if it is needed.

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

pub use request::{
    Blend, DEFAULT_COUNT, Factor, GroupCap, GroupNames, Groups, LazyList, Lists, MOST_SEEDS, Merge, Page,
    Pin, Reason, Recommendation, Seeds, Source,
};
