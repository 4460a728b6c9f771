//! Reads the sample as lines of a key, perhaps a name, and a list.
//!
//! `splitters` lists the ways in which the lines could be split, by delimiter and by the list's column, and tries each
//! on the sample. The one that reads the most rows wins. `keys` tells it which column has the key. `reading` holds the
//! winner as a [`ListReading`], and rates how sure it is that the lists are real, so that `detect` can weigh it against
//! the reading as columns. If the lists are chosen, `headings` decides which of the first lines to skip.
//!
//! The rating is needed because nearly any line can be split somehow. `11⇥21:0.9,22:0.8` surely has a list, but
//! `11⇥Mug, blue` may have either two ids or one.

mod headings;
mod keys;
mod reading;
mod splitters;

pub use keys::has_dimension_keys;
pub use reading::{Evidence, ListReading};
