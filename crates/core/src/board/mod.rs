//! Boards: leaderboards that can have several score columns, exact integers, ties that go to whoever was first, a cap
//! on their size, scores that fade, or periods that roll over.
//!
//! A board turns each score into a *sort key*: a few 64-bit words, compared in order, of which the smaller is always
//! the better. The code that keeps members in order therefore knows nothing of doubles, directions or half-lives. Under
//! `TIES FIRST`, the key ends with one more word, a *sequence number* that rises with each write, so the member that
//! reached a score first sorts first. Members with equal keys are ordered by name.
//!
//! A member with its sort key is an *entry*, and its *position* counts from 0 at the best. A *run* is a stretch of
//! entries with equal scores. Ranks that treat ties alike come from counting runs:
//!
//! ```text
//! score        90  80  80  70
//! position      0   1   2   3
//! starts a run yes yes no  yes
//! dense rank    0   1   1   2     the number of the entry's run
//! shared rank   0   1   1   3     the position at which that run starts
//! ```
//!
//! The files, from the outside in:
//!
//! - `value` has what a key holds: one plain board, or a `periodic` board with one for each period.
//! - `leaderboard` has the [`Board`] and the rules for writing to it. `ranking` reads a board as a ranked list, and
//!   `stored` saves and loads it.
//! - `settings` turns scores into sort keys and back, and `shape` has the little that ordering needs to know of them.
//! - `order` keeps the entries sorted, in one of two forms. A small board is `flat`, in three vectors. A large one is a
//!   `tree`, which `edit` changes and `bulk` builds in one go, and whose names are in `members`.
//! - `combine` makes a board from other boards and sorted sets. `scores` reads each source, `weighing` converts its
//!   scores, and `totals` adds them up for each member.

mod bulk;
mod combine;
mod edit;
mod flat;
mod leaderboard;
mod members;
mod order;
mod periodic;
mod ranking;
mod scores;
mod settings;
mod shape;
mod stored;
#[cfg(test)]
mod tests;
mod totals;
mod tree;
mod value;
mod weighing;

pub use combine::{Aggregate, Combination};
pub use leaderboard::{Board, Mode, Only};
pub use periodic::{Calendar, Every, MOST_PERIODS, Periodic, Schedule, Shown, zone_named};
pub use ranking::Standings;
pub use scores::Scores;
pub use settings::Settings;
pub use value::AnyBoard;
