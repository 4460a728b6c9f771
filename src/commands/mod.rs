//! The commands. Each handler parses all its arguments, calls a model or starts a job, and replies.

mod apply;
mod board;
mod bounds;
mod creation;
mod feed;
mod indexes;
mod info;
mod lists;
mod live;
mod recommend;
mod table;
mod write;

pub use recommend::pages_cut_short;
pub use table::TABLE;
