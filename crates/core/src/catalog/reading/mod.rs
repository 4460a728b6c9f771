//! A table in each of the roles in which a read can name it.
//!
//! | file | role |
//! |---|---|
//! | `fields` | `ATTRS`: the values of an item, for any rule |
//! | `filter` | a `FILTER` that can list the items which pass, by the `plan` that it makes of the expression |
//! | `ordered` | the ranked list of `BY`, which `runs` merges from the blocks |
//! | `alike` | the index of `ALIKE` |
//! | `by_id` | all the items, for `RECO.COUNT` |
//! | `json` | whole items, for `GET`, `WITHATTRS` and `RECO.SCAN` |
//!
//! Segments are cut differently on a replica, so no price depends on where they end.

mod alike;
mod by_id;
mod fields;
mod filter;
mod json;
mod ordered;
mod plan;
mod runs;

pub use alike::Alike;
pub use by_id::ById;
pub use fields::CatalogFields;
pub use filter::Filter;
pub use json::{json_of, scan};
pub use ordered::Ordered;
