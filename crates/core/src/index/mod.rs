//! Loaded indexes: rows packed into tables that never change, and the versions that one key keeps of them.
//!
//! An [`Index`] is a [`Manifest`] and some [`Table`]s. The manifest lists the versions, names the current one, and
//! gives each version's tables by serial numbers. The current version is the source of truth. Row keys are a copy of it
//! for clients that use `GET`, and the manifest also records which of those are still to be written or removed.
//!
//! **A table** (`table`) stores each distinct id of its entries once, in a `dictionary`. A `row` names its entries by
//! their numbers in that dictionary, packed by `bits`:
//!
//! ```text
//! file         101 -> 205:0.9, 307:0.5        102 -> 307:0.8
//! dictionary   0 = "205", 1 = "307"
//! rows         "101" [0, 1] [9, 5] / 10       "102" [1] [8] / 10
//! ```
//!
//! **Building.** Worker threads each parse a block of a file into a `batch`. `numbering` looks the batch's ids up in
//! the `interner`, which is the dictionary while it grows. The `builder` takes the batches in the file's order, lets
//! `shaping` sort and cut each row, and appends the packed rows. If the file has one entry on each line, `pairs` and
//! `pair_log` first gather the lines of each row. `census` counts the ids of the result, and in a cluster `shard` cuts
//! it down to one node's part.
//!
//! **Keeping.** `value` has the index and its records, and `contents` what a job takes of it. A table is stored and
//! replicated in `chunks`, and becomes a `version` when a new `manifest` names it. `description` has the names of the
//! keys that a load makes, and `earlier_formats` reads the manifests of earlier releases.
//!
//! **Changing** leaves the tables as they are. `patching` lays a small table over a version's, and a `layer` hides the
//! rows that have been erased from one. `counts` keeps up with both. Blocked ids are skipped as a row is read, and
//! `search` finds the rows that hold them.
//!
//! **Reading** always goes through a version's `view`. `lists` lends its rows as ranked lists, `render` spells them as
//! JSON, `scan` pages through them, and `change` compares two versions.

mod batch;
mod bits;
mod builder;
mod census;
mod change;
mod chunks;
mod contents;
mod counts;
mod description;
mod dictionary;
mod earlier_formats;
mod interner;
mod layer;
mod lists;
mod manifest;
mod numbering;
mod pair_log;
mod pairs;
mod patching;
mod render;
mod row;
mod scan;
mod search;
mod shaping;
mod shard;
mod table;
#[cfg(test)]
mod tests;
mod value;
mod version;
mod view;

pub use batch::Batch;
pub use builder::{Builder, Built};
pub use census::IdCounts;
pub use change::Change;
pub use contents::Contents;
pub use counts::{Counts, FIRST_PLACES};
pub use description::{Description, RowKeyNames, RowKeys, stays_whole};
pub use interner::{Interner, Tag};
pub use layer::Layer;
pub use manifest::{Manifest, PatchFile};
pub use patching::Patched;
pub use render::Renderer;
pub use scan::{scan, scan_row};
pub use shaping::{EntryOrder, Shaping};
pub use shard::{Shard, SlotRanges, holds_index, without_shard_tag};
pub use table::Table;
pub use value::{Index, State};
pub use version::{LONGEST_LABEL, RowKeySet, Serial, Version};
pub use view::{View, ViewRow};
