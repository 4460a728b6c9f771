//! The nine nightly indexes, and any other that is named as they are.

mod dates;
mod day;
mod kind;
mod preset;

pub use dates::{date_in, is_date, time_label, today};
pub use day::{Day, FilesOfDay, Wanted, files_of_day};
pub use kind::Kind;
pub use preset::{KeyParts, Preset};
