//! The commands. Each handler parses all its arguments, calls a model or starts a job, and replies.

mod apply;
mod board;
mod feed;
mod feed_reads;
mod filters;
mod info;
mod jobs;
mod lists;
mod load;
mod read;
mod recommend;
mod sorted_set;
mod table;

pub use lists::describe;
pub use table::TABLE;
