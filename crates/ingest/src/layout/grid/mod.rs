//! Lines as columns of single values: pairs, an id in each column, and whatever `COLUMNS` picks.

mod cell;
mod chosen;
mod guessed;
mod header;
mod matrix;
mod sheet;

pub use chosen::chosen_layout;
pub use guessed::Guess;
pub use sheet::Grid;
