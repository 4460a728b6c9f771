//! The module's commands.
//!
//! `table` lists every command with its handler. A handler first parses all its arguments, and does nothing else until
//! that has succeeded, because the server also runs the parser just to learn which arguments are keys. The handler then
//! opens its keys, calls a model in the core or starts a job, and replies.
//!
//! | part | commands |
//! |---|---|
//! | `lists` | the reads of any ranked list: `RECO.TOPN`, `RANK`, `MRANK`, `AROUND` and `COUNT` |
//! | `recommend` | `RECO.RECOMMEND` |
//! | `shop` | `RECO.TRACK`, `RECO.PAGE` and `RECO.SHOP.*` |
//! | `indexes` | loading, maintaining and scanning indexes, and watching their jobs |
//! | `live`, `board`, `catalog`, `feed` | `RECO.LIVE.*`, `RECO.BOARD.*`, `RECO.CATALOG.*` and `RECO.FEED.*` |
//! | `info` | `RECO.INFO` and `RECO.INDEXES` |
//! | `apply` | `RECO.APPLY`, which carries stored records to replicas and through the AOF |
//!
//! Three files serve several commands. Every write that is not a job goes through `write`, which
//! opens the key, replicates the change and announces it. `creation` has what the two `CREATE` commands share, and
//! `bounds` parses bounds on scores.

mod apply;
mod board;
mod bounds;
mod catalog;
mod creation;
mod feed;
mod indexes;
mod info;
mod lists;
mod live;
mod recommend;
mod shop;
mod table;
mod write;

pub use recommend::pages_cut_short;
pub use table::TABLE;
