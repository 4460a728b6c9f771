//! A shopper: what they did, what they were shown, and the experiments that they have entered.
//!
//! A shop has millions of shoppers, so each is one run of bytes, in the `sections` that it is also stored as:
//!
//! - The `log` has an entry for each event on each item, newest first, with its `id` packed. `acting` changes it,
//!   through `log_writer`, and `visit` finds an event's seeds in it.
//! - `impressions` has a fingerprint for each recent impression, and the items that rest.
//! - `trials` has the experiments.
//!
//! `value` has the [`Shopper`]. It is written only by a [`Change`], which `change` also turns into a record for
//! replicas, and by `merging`.
//!
//! The log alone answers all that the limits ask. An entry that leaves the history stays for a while as a *hidden* one:
//!
//! ```text
//! 10:07  view    101                         the history of `view` is 101, 102
//! 10:06  basket  102  hidden                 an UNDO
//! 10:05  basket  102  hidden, counted        putting it back in the basket today counts nothing
//! 10:02  view    102  counted
//! 10:00  view    101  hidden, counted        so the view at 10:07 did not count, and this one is known if sent again
//! ```
//!
//! Three of the day's events have counted, and the visit began at 10:00.

mod acting;
mod change;
mod id;
mod impressions;
mod log;
mod log_writer;
mod merging;
mod sections;
mod trials;
mod value;
mod visit;

pub use change::{Action, Change, Effects, Happening, TrackedId};
pub(super) use id::Id;
pub use trials::Trial;
pub use value::Shopper;
