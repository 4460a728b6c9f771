//! Shops and their shoppers, for `RECO.TRACK` and `RECO.PAGE`.
//!
//! A [`Shop`], in `value`, is a `definition` with the `counts` of its pages and experiments. Each `shopper` is a value
//! of its own.
//!
//! - **An event.** `tracking` turns it into a [`Change`], which holds all that the definition has to say about it. The
//!   [`Shopper`] records the change and answers with its [`Effects`]: which ids are new and within the daily limits,
//!   and what else the visit had. From those follow the lessons for each live index, and the shop's new counts. A
//!   replica is sent the change, and needs neither the definition nor the catalogue.
//! - **A page.** The definition holds each [`Recipe`] as a parsed query with blanks. `filling` puts a call's items and
//!   parameters in, and the shopper's histories as `listed_ids`. What results is run as `RECO.RECOMMEND` is.

mod counts;
mod definition;
mod filling;
mod listed_ids;
mod shopper;
#[cfg(test)]
mod tests;
mod tracking;
mod value;

pub use counts::{DayCounts, Experiment, PageCounts, Served};
pub use definition::{
    Arm, Counter, Definition, Design, Learner, Limits, PageDefinition, Reading, Recipe, RestRule, SHOWN,
    Setting, Span, at_place, key_in_shop,
};
pub use filling::{Filled, PageOptions};
pub use listed_ids::ListedIds;
pub use shopper::{Change, Effects, Shopper, Trial};
pub use tracking::{MOST_TRACKED_IDS, Track};
pub use value::Shop;
