//! A network as a sequence of records, which is how it is saved, loaded and created on a replica.
//!
//! The first record is the *header*, in JSON: the last post's sequence number, the verbs with their rules,
//! and the settings. Each later record is a tag from `tags`, and then a run of entries of one kind. Entities
//! come first, and then owner links, connections and activities, which refer to entities and verbs by number.
//!
//! The numbers in memory differ between servers, so the records have their own: entities and verbs are
//! numbered in the order of their names. Nothing is saved of what has been removed and is still to be freed.
//! A primary and its replica therefore save the same records, byte for byte.
//!
//! `value` reads and writes the header, and hands each later record to its reader. `save` writes the runs,
//! and `load` reads them. `earlier_formats` has all that is needed only for data from format 1.

mod earlier_formats;
mod load;
mod save;
mod tags;
mod value;

pub use value::contents_from_header;
#[cfg(test)]
pub use value::from_header;
