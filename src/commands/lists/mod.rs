//! The commands that read any ranked list: a row key, a row of an index, a sorted set or a board.
//!
//! `top` reads a page, `ranks` finds members and their neighbours, and `count` counts entries. Each parses its
//! arguments, opens its filters, and has `shared` lend it the list that the call names. The reading itself is in
//! `reco_core::list`. `plain_top` is a short path for the most frequent forms of `RECO.TOPN`.

mod count;
mod plain_top;
mod ranks;
mod shared;
mod top;

pub use count::count;
pub use ranks::{around, many_ranks, rank};
pub use top::top;
