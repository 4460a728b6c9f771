//! The nine nightly indexes, and any other index that is named as they are.
//!
//! A [`Preset`] is a [`Kind`] and a name, and everything else follows from the two. The i2i preset `swing` is
//! loaded from a file such as `i2i_swing_20260101.txt` into the index key `reco:i2i:swing`, and its row keys start
//! with `item:similar:swing:`.
//!
//! `dates` finds the date in a file's name, and `day` picks all the files of one date from the names in a
//! directory. The module and the client both pick files through `day`, so they find the same ones.

mod dates;
mod day;
mod kind;
mod preset;

pub use dates::{date_in, is_date, time_label, today};
pub use day::{Day, FilesOfDay, Wanted, files_of_day};
pub use kind::Kind;
pub use preset::{KeyParts, Preset};
