//! The commands that read any ranked list.

mod ranks;
mod shared;
mod top;

pub use ranks::{around, many_ranks, rank};
pub use top::top;
