//! What the servers hold, with the pieces of each index put together.
//!
//! A [`Dataset`] is what a user thinks of as one thing under one name: a loaded index, a live index, a catalogue, a
//! board, a network or a shop. On the servers it consists of one or more [`Part`]s, each of which is one key on one
//! node:
//!
//! | the dataset is | its parts are | for example |
//! |---|---|---|
//! | whole | its one key | `reco:i2i:swing` |
//! | in shards | a key on each primary, which each hold some of the rows | `reco:i2i:swing{3}`, `reco:i2i:swing{0}` |
//! | in [`Copies`] | a key under each hash tag, which each hold all the rows | `{7}reco:i2i:swing`, `{9}reco:i2i:swing` |
//!
//! The caller's [`Scope`] says whether copies are meant, and `spread` has the rules by which parts add up. Datasets
//! are found in two ways. `survey` finds all the indexes, which `RECO.INDEXES` lists, and `unlisted` finds any other
//! dataset by its name. From there on, all kinds are treated alike: `health` tells a
//! dataset's [`State`] and its [`Fault`]s, and `scan` reads its rows. `names` resolves what users type, `versions`
//! picks a kept version across the parts, and `jobs` runs a job on each part. `shop` reads a shop's definition.
//! `split_networks` lists the feed networks that are split.
//!
//! To add a kind, give it a variant in [`DatasetKind`] and in [`PartInfo`], and answer the matches in `part`.

mod copies;
mod dataset;
mod health;
pub(crate) mod jobs;
pub(crate) mod names;
mod part;
pub(crate) mod scan;
mod scope;
pub(crate) mod shop;
mod split_networks;
mod spread;
mod survey;
pub(crate) mod unlisted;
pub(crate) mod versions;

pub use copies::Copies;
pub use dataset::Dataset;
pub use health::{Disagreement, Fault, Miscount, State};
pub use part::{BasicInfo, DatasetKind, LiveInfo, Part, PartInfo};
pub use scan::Row;
pub use scope::Scope;
pub use shop::ShopKey;
pub(crate) use split_networks::split_networks;
pub use spread::PartKind;
pub(crate) use spread::Spread;
pub(crate) use survey::Survey;
