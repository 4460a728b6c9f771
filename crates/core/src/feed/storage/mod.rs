//! What a network keeps in memory, and how that is laid out.
//!
//! This folder knows nothing of lazy removal: a `Store` holds activities and entities that have already been
//! removed, side by side with the others. That is why only `removal` ever has a `Store` in hand.
//!
//! | file | holds |
//! |---|---|
//! | `store` | the `Store`, which owns the entities, the activities and the configuration |
//! | `logs`, `links` | the changes to a `Store`, each of which keeps its lists and counters in step |
//! | `activity`, `oldest` | one activity; the search for the oldest activity of all |
//! | `entity`, `entities`, `edges`, `summary` | one entity; all of them; its connections; the bounds on its log |
//! | `share`, `remote` | which entities belong to a part of a split network; what the part knows of the others |
//! | `config`, `settings`, `verbs`, `weights`, `flags` | the settings and the verbs, and the weights that follow |
//! | `cache` | stored newsfeeds |
//! | `limits`, `tuning` | the bounds that users meet; the sizes that only affect speed |
//!
//! # Who refers to an activity
//!
//! Each activity and each entity is stored once, and every list holds 32-bit numbers. Suppose that `ann`
//! likes `hat`, which `shop` owns. The like's number is then in these lists:
//!
//! | list | of | until |
//! |---|---|---|
//! | `log` | `ann`, `hat` and `shop`, the like's *holders* | newer activities push the like out of that log |
//! | `authored` | `ann` | the like is freed |
//! | `outlived` | `hat`, from the moment that its log drops the like | the like is freed |
//!
//! The like is freed when its last holder drops it. So it can stay in the log of `shop` long after the logs
//! of `ann` and `hat` have moved on. `authored` and `outlived` are how `RETRACT` and `FORGET` still find it.

mod activity;
mod cache;
mod config;
mod edges;
mod entities;
mod entity;
mod flags;
mod limits;
mod links;
mod logs;
mod oldest;
mod remote;
mod settings;
mod share;
mod store;
mod summary;
mod tuning;
mod verbs;
mod weights;

pub use activity::{Activity, Extras, Holders, NumberedTriple, Recency};
pub use cache::{Cache, StoredItem, StoredNewsfeed, bytes_cached, evict_down_to};
pub use config::Config;
pub use edges::{Direction, Edge};
pub use entity::{Entity, LogEntry};
pub use flags::{ABOUT_OWNED, ABOUT_VIEWER, BY_CONNECTION, BY_VIEWER, PRIVATE};
pub use flags::{Flags, Item, built_in_flag, flag_if, flag_names};
pub use limits::{
    LONGEST_CHAIN, LONGEST_DATA, LONGEST_NAME, MOST_NAMED_HOLDERS, MOST_NUMBERED, MOST_PARTS, WEIGHTS,
};
pub use remote::Relation;
pub use settings::Settings;
pub use share::{Share, part_of};
pub use store::{Horizon, Store, Totals};
pub use summary::{Epoch, LogSummary};
pub use tuning::Tuning;
pub use verbs::{Rule, Verb, VerbSet, Verbs};
pub use weights::ROUNDING_MILLIS;
