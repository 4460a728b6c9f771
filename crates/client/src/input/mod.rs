//! Files on this host, turned into one stream of bytes that the module's reader can take.
//!
//! `listing` expands the paths that a user gives into files and pipes. `part` opens one of them, and tells from its
//! first bytes whether it is text, compressed text or Parquet. `source` writes all the parts of an index out as one
//! file, and `parquet` turns a Parquet part into JSON Lines on the way. `definition` reads a shop's definition.
//!
//! Nothing here parses rows. A load sends the bytes to the server, while a diff and the readers of events hand them
//! to `reco-ingest`, which is the code that the server uses too.

mod definition;
mod listing;
mod parquet;
mod part;
mod source;

pub(crate) use definition::read_definition;
pub(crate) use listing::{STANDARD_INPUT, name_of, names_in};
pub use parquet::is_catching_panics;
pub(crate) use source::{Effort, Source};
