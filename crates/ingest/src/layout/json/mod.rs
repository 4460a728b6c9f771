//! Works out which fields of a file of JSON Lines hold the key, the ids and the scores.
//!
//! Each line of the sample is tried as a model for the file, in three steps:
//!
//! 1. `outline` reduces the line to its shape: its fields in written order, and the type of each.
//! 2. `paths` names the fields of the key, the ids and the scores, from `COLUMNS` or else from their order.
//! 3. `picking` follows those paths through the outline, and makes the `Pick` that tells the line parser what to take.
//!
//! For `{"user":11,"recs":[{"id":21,"rating":0.9}]}`, the paths are `user` and `recs`, and the pick takes an id and a
//! score from each element of `recs`.
//!
//! `reading` runs these steps, and keeps the result that reads the most lines of the sample. So one odd or empty line
//! at the top does not decide the layout.

mod outline;
mod paths;
mod picking;
mod reading;

pub use outline::fields_in_written_order;
pub use reading::{is_json_lines, json_layout};
