//! Works out an index file's *layout* from the table of its first records: which columns hold the key, the ids and the
//! scores, and in what form.
//!
//! `detect` asks three sources for the columns' [`Roles`](roles::Roles), and takes the first answer:
//!
//! | source | goes by | example |
//! |---|---|---|
//! | `chosen` | the options `COLUMNS` and `ROW` | `COLUMNS 3,1,2` |
//! | `named`, `series` | the names in the header | `score,item_id,user_id`, `user,rec1,rec2` |
//! | `guessed`, `fields`, `spaced` | the order of the columns and their values | `11,21,0.9`, `11 Green tea 21:0.9` |
//!
//! `scores` finds the scores that belong to a column of ids, and `sheet` and `syntax` tell what a column's values look
//! like. `content` then turns the roles into the format by which every record is parsed.
//!
//! Where the user's meaning is in doubt, the file is refused with a message that names the option to add. Some doubts
//! only the whole file can settle, and the layout then carries a *proviso* that is checked at the end. For example,
//! `11,21,3` is either a pair with the score 3, or a row with the ids 21 and 3. It is read as a pair, provided that
//! some key turns out to repeat, as the keys of pairs do.

mod chosen;
mod content;
mod decided;
mod detect;
mod fields;
mod guessed;
mod matrix;
mod named;
mod roles;
mod scores;
mod series;
mod sheet;
mod spaced;
mod syntax;

pub use decided::Layout;
pub use detect::detect;
