//! A network's records. The first is JSON: the last post's number, and the verbs with their rules.
//! Each later one is a tag and a run of entities, owner links, connections or activities; the
//! settings come last. Verbs and entities are numbered in the order of their names.

mod reading;
mod tags;
mod value;
mod writing;
