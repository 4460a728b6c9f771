//! Opens Redis keys as the things that the core reads: ranked lists, rows, filters, seeds, groups and attributes.
//!
//! The core knows nothing of Redis, and reads through traits. Each file here checks that a key has a type that suits
//! its role, and implements the role's trait for it. A missing key reads as empty.
//!
//! | file | role | the key may be |
//! |---|---|---|
//! | `single_list` | a ranked list | a row key, a sorted set or a board |
//! | `rows` | the rows that `OF` and seeds pick | a loaded or a live index |
//! | `filter` | `IN` and `NOTIN` | a set, a sorted set, a hash, a list, a row key, a board or a catalogue |
//! | `seeds` | `RECENT` | a list, a set, a sorted set, a hash or a board |
//! | `attributes` | `ATTRS` | a hash or a catalogue |
//! | `groups` | `PERGROUP` | a hash |
//! | `catalog_view` | the list of `BY`, or the rows of `ALIKE` | a catalogue |
//! | `scores` | a source of a new board | a sorted set or a board |
//!
//! Two of Redis's types need more work. `sorted_set` makes a sorted set a ranked list, and `set` probes a set, by
//! commands at first and then in a `copied_set`. `limits` bounds the work of a call, and `lookups`
//! counts the lists that were found and missed. `word` lets a blank of a shop's recipe stand in for a key.

mod attributes;
mod catalog_view;
mod copied_set;
mod filter;
mod groups;
mod limits;
mod lookups;
mod rows;
mod scores;
mod seeds;
mod set;
mod single_list;
mod sorted_set;
mod word;

pub use attributes::{Attributes, AttributesKey};
pub use catalog_view::ViewKey;
pub use filter::{add_filter_word, open_filters};
pub use groups::GroupsKey;
pub use limits::allowed_work;
pub use lookups::describe_lookups;
pub use rows::RowsKey;
pub use scores::ScoresKey;
pub use seeds::SeedIds;
pub use single_list::ListKey;
pub use word::KeyWord;
