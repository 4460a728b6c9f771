//! The pieces that pages are made of. They turn values into HTML, and never ask a server anything.
//!
//! | file | makes |
//! |---|---|
//! | `layout` | the whole document around a page, and the frames of its sections |
//! | `cards` | items, with their names and pictures |
//! | `tables`, `charts`, `forms` | those |
//! | `notice` | errors, empty states, and the progress of long work |
//! | `words` | numbers and times |
//!
//! The policy of `guard` allows no style attribute and no inline script. So charts are SVG with plain attributes, and
//! all else is in `assets/console.css`. An element with an `id` and `data-refresh="SECONDS"` is kept up to date by
//! `assets/console.js`.

mod cards;
pub mod charts;
pub mod forms;
mod layout;
pub mod notice;
pub mod tables;
pub mod words;

pub use cards::{Cards, labelled_score};
pub use layout::{Tone, View, badge, document, facts, heading, section};
