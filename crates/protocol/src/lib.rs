//! What the module and the client must agree on. The client spells a load from these types and the module parses
//! it back into them; the module writes a report from them and the client reads it back.
//!
//! | part | holds |
//! |---|---|
//! | `options` | the options of a load, and the words that spell them |
//! | `catalog` | the options that only a catalogue's load has |
//! | `presets` | the nine nightly indexes: their keys, their TTLs and their files' names |
//! | `target` | the index that a file is loaded as: a preset, or one that `RECO.LOAD` names |
//! | `shrinking` | the guard against a file that is much smaller than the last |
//! | `reports` | what the module tells of loads, jobs and indexes |
//!
//! This crate knows nothing of Redis, and reads no file. The client is built from it, so it must not need libclang.

pub mod catalog;
pub mod options;
pub mod presets;
pub mod reports;
pub mod shrinking;
pub mod target;
