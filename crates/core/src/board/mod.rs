//! Leaderboards: several columns, exact integers, first-to-reach ties, a cap, and trending scores.

mod bulk;
mod combine;
mod edit;
mod flat;
mod leaderboard;
mod members;
mod order;
mod ranking;
mod settings;
mod shape;
mod stored;
#[cfg(test)]
mod tests;
mod totals;
mod tree;
mod weighing;

pub use combine::{Aggregate, Combination, Scores};
pub use leaderboard::{Board, Mode, Only};
pub use ranking::Standings;
pub use settings::Settings;
