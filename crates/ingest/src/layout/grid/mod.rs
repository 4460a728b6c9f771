//! Reads the sample as a table of columns, and decides what the columns hold. This is how pairs and wide files get
//! their layout, and so does any delimited file whose columns the user names.
//!
//! `sheet` finds the delimiter and cuts the sample into a [`Grid`], with `header` to tell titles and column names from
//! data. Then either `chosen` looks up the columns that `COLUMNS` names, or `guessed` works out their meaning from
//! their names and values. `cell` has small tests on single cells, and `matrix` recognises tables of numbers that hold
//! no ids at all.
//!
//! An integer can be an id or a score, so `guessed` also goes by the shape of the file. Pairs repeat their keys, while
//! a wide file has each key once and often has rows of different lengths:
//!
//! ```text
//! pairs, with integer scores     wide, with an id in each column
//! 11,21,5                        11,21,22,23
//! 11,22,3                        12,21,24
//! ```

mod cell;
mod chosen;
mod guessed;
mod header;
mod matrix;
mod sheet;

pub use chosen::chosen_layout;
pub use guessed::Guess;
pub use sheet::Grid;
