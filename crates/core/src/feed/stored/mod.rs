//! A network's records. The first is JSON: the last post's number, the verbs with their rules, and the
//! settings. Each later one is a tag and a run of entities, owner links, connections or activities.
//! Verbs and entities are numbered in the order of their names.
//!
//! Format 1 has its settings in a record of their own, which comes last.

mod extant;
mod reading;
mod tags;
mod value;
mod writing;
