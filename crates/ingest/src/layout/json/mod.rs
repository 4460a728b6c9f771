//! JSON Lines: which fields hold the key, the ids and the scores.

mod outline;
mod paths;
mod picking;
mod reading;

pub use outline::fields_in_written_order;
pub use reading::{is_json_lines, json_layout};
