//! Packed indexes: immutable tables of rows, and the history of versions under one key.
//!
//! The current version is the source of truth, and row keys are a copy of it for clients that `GET`.

mod batch;
mod bits;
mod builder;
mod census;
mod change;
mod chunks;
mod description;
mod dictionary;
mod earlier_formats;
mod interner;
mod lists;
mod manifest;
mod numbering;
mod pair_log;
mod pairs;
mod render;
mod row;
mod scan;
mod shaping;
mod shard;
mod table;
#[cfg(test)]
mod tests;
mod value;
mod view;

pub use batch::Batch;
pub use builder::{Builder, Built};
pub use census::IdCounts;
pub use change::{Change, FIRST_PLACES};
pub use description::{Description, RowKeyNames, RowKeys, stays_whole};
pub use interner::{Interner, Tag};
pub use manifest::{LONGEST_LABEL, Manifest, RowKeySet, Serial, Version};
pub use render::Renderer;
pub use scan::scan;
pub use shaping::{EntryOrder, Shaping};
pub use shard::{Shard, SlotRanges, holds_index, without_shard_tag};
pub use table::Table;
pub use value::{Index, State};
pub use view::{View, ViewRow};
