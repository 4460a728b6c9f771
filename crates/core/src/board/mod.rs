//! Leaderboards: several columns, exact integers, first-to-reach ties, a cap, and trending scores.

mod edit;
mod leaderboard;
mod members;
mod ranking;
mod settings;
mod stored;
#[cfg(test)]
mod tests;
mod tree;

pub use leaderboard::{Board, Mode};
pub use ranking::Standings;
pub use settings::Settings;
