//! The flags that several subcommands share, and their translation into the library's options.
//!
//! [`Common`] belongs to every subcommand, includes the flags of `connection`, and makes the library's `Client`.
//! [`ReadingFlags`] says how an index file is read, and [`EventsFlags`] how a file of events is. `values` parses the
//! values that more than one flag takes.

mod common;
mod connection;
mod events;
mod reading;
pub mod values;

pub use common::Common;
pub use connection::{password_in, require_no_stray_url};
pub use events::EventsFlags;
pub use reading::ReadingFlags;
