//! What `learn` and `eval` share: a file of events, replayed against the server.

mod file;
mod replay;

pub use file::{EventsFile, file_report};
pub use replay::{BATCH, Step, Teacher, replay};
