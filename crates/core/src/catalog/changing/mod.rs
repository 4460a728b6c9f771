//! Changes to a table, by commands and by loads.
//!
//! Every change is a list of [`Edit`]s, which `edit` checks and applies, and which `commands` makes from the arguments
//! of `SET` and `INCR`.
//!
//! A load takes a while, and its file is older than any write made meanwhile. So the load counts as having come first:
//! a `journal` notes those writes, and they are made again on top of the file's values. `reload` has what a full load
//! checks and carries over, and `patch` turns a file into edits of the live table.

mod commands;
mod edit;
mod journal;
mod patch;
mod reload;

pub use edit::Edit;
pub use journal::Journal;
pub use patch::Patch;
pub use reload::{carried_edits, fields_to_keep, require_same_fields};
