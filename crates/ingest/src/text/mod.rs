//! Cuts a file's text into blocks, records and cells.
//!
//! [`Blocks`] reads the parts in order as UTF-8, and hands out a *wave* at a time: enough blocks to keep all the parsing
//! threads busy. A [`Block`] holds text from only one part. [`Records`] walks through it, and [`cells`] through one
//! record. `foreign` recognises files that are not such text at all, such as Excel workbooks.
//!
//! A block must not end in the middle of a record, which may have several lines. Only the file's [`Dialect`] tells where
//! such a record ends, and the dialect is worked out from the first blocks. So those are cut at any line end, and their
//! cuts are moved afterwards.

mod block;
mod blocks;
mod cells;
mod foreign;
mod records;

pub use block::Block;
pub use blocks::{Blocks, claim_for_parsing};
pub use cells::{DOUBLE_COLON, cells};
pub use foreign::{one_json_document, require_no_document};
pub use records::{Dialect, Records, lines};
