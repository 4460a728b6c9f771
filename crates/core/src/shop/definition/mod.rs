//! A shop's definition: its events, what they teach and count, and its pages.
//!
//! `reading` makes a [`Definition`] from JSON, and checks all that can be checked without the keys. It uses `table` to
//! take the settings one by one, so that each error names its place, as in `pages.home.arms.live.share`. `targets`
//! reads the live indexes and boards, `rules` the rules, and `pages` the pages with their experiments.
//!
//! `recipe` parses a recipe once, and joins its page's rules to it. `words` cuts its text into words, `slots` gives
//! each its meaning, and `surroundings` holds the recipe to the rest of the definition.

mod pages;
mod reading;
mod recipe;
mod rules;
mod slots;
mod surroundings;
mod table;
mod targets;
mod words;

pub use pages::{Arm, Design, PageDefinition};
pub use reading::{Definition, Limits, MOST_EVENTS, SHOWN, key_in_shop};
pub use recipe::{Reading, Recipe};
pub use rules::{RestRule, Setting};
pub use slots::Slot;
pub use table::at_place;
pub use targets::{Counter, Learner, Span};
pub(super) use words::ITEMS;
