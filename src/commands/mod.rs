//! The commands. Each handler parses all its arguments, calls a model or starts a job, and replies.

mod apply;
mod attributes;
mod board;
mod feed;
mod filters;
mod indexes;
mod info;
mod lists;
mod recommend;
mod table;

pub use table::TABLE;
