//! What `learn` and `eval` share: a file of events, replayed against the server.

mod file;
mod replay;

pub use file::{EventsFile, file_report, say_what_was_read};
pub use replay::{BATCH, Step, Teacher, replay};
