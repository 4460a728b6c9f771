//! The commands that read any ranked list.

mod count;
mod plain_top;
mod ranks;
mod shared;
mod top;

pub use count::count;
pub use ranks::{around, many_ranks, rank};
pub use top::top;
