//! The blend: read the sources, filter, score, merge, fall back, vary.
//!
//! The result is as if filters ran first, but each step is pulled from the page backwards, so an
//! item is probed only once it could reach the page, and a fallback is read only if it is needed.

mod blend;
mod items;
mod merge;
mod order;
mod request;
mod scored;
mod selection;

pub use request::{Blend, GroupCap, Groups, LazyList, Lists, Merge, Reason, Recommendation, Seeds, Source};
