//! Packed indexes: immutable tables of rows, and the history of versions under one key.
//!
//! The live version is the source of truth, and row keys are a copy of it for clients that `GET`.

mod bits;
mod builder;
mod family;
mod interner;
mod list;
mod manifest;
mod names;
mod render;
mod row;
mod shard;
mod table;
#[cfg(test)]
mod tests;
mod value;

pub use builder::{Batch, Builder};
pub use family::{Family, Kind, NIGHTLY};
pub use interner::{Interner, Tag};
pub use list::RowList;
pub use manifest::{Manifest, Serial, Version};
pub use names::{LONGEST_ID, Word, short_word};
pub use render::Renderer;
pub use shard::{Shard, SlotRanges, without_shard_tag};
pub use table::{Table, free_large_tables_with};
pub use value::Index;
