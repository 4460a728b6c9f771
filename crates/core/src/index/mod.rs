//! Packed indexes: immutable tables of rows, and the history of versions under one key.
//!
//! The live version is the source of truth, and row keys are a copy of it for clients that `GET`.

mod batch;
mod bits;
mod builder;
mod chunks;
mod description;
mod dictionary;
mod earlier_formats;
mod interner;
mod lists;
mod manifest;
mod render;
mod row;
mod shard;
mod table;
#[cfg(test)]
mod tests;
mod value;

pub use batch::Batch;
pub use builder::Builder;
pub use description::Description;
pub use dictionary::LONGEST_ID;
pub use interner::{Interner, Tag};
pub use manifest::{Manifest, Serial, Version};
pub use render::Renderer;
pub use shard::{Shard, SlotRanges, without_shard_tag};
pub use table::Table;
pub use value::{Index, State};
