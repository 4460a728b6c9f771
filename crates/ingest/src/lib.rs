//! Reads the three kinds of file that Reco takes: index files, which become tables of rows, files of events, from
//! which a live index learns, and product files, which become catalogues.
//!
//! An index file gives *rows*. A row has a *key*, by which it is looked up, and a list of *entries*, each of which is
//! an id and perhaps a score. People export such files from many tools, so the reader works out each file's *layout*
//! for itself. These two files give the same row, where `⇥` stands for a tab, as it does in all of this crate's
//! comments:
//!
//! ```text
//! 11⇥21:0.9,22:0.8        item,similar,score
//!                         11,21,0.9
//!                         11,22,0.8
//! ```
//!
//! Every file is first read as a table of records and columns, and then as rows, events or items:
//!
//! ```text
//! files ─▶ text ─▶ table ─┬▶ layout ─▶ rows ─▶ the core's packed table
//!                         ├▶ events ─▶ a history
//!                         └▶ catalog ─▶ the core's table of items
//! ```
//!
//! | folder | job |
//! |---|---|
//! | `files` | finds a file or a directory's parts, and decompresses and decodes the bytes |
//! | `text` | cuts the text into blocks, records and cells |
//! | `value` | reads one cell as an id, a list or a time |
//! | `table` | finds the delimiter, the header and the columns, in delimited text and in JSON Lines |
//! | `layout` | works out which columns of an index file hold the key, the ids and the scores |
//! | `line` | parses one record of an index file into one row |
//! | `rows` | runs the read of an index file: parses blocks side by side, and counts good and bad lines |
//! | `events` | picks the columns of a file of events, and reads it |
//! | `catalog` | finds the ids and the types of the fields in a product file, and reads it |
//!
//! `options` says how to read one file, and `names` knows what columns are usually called.
//!
//! Two kinds of index file have rules of their own, because the presets load them. An *i2i* file has an item, perhaps
//! the item's name, and a list with scores. An *interest* file has a key such as `platform:pc`, and a list whose scores
//! are optional.
//!
//! This crate knows nothing of Redis. The client is built from it, so it must not need libclang.

pub mod catalog;
pub mod events;
pub mod files;
mod layout;
mod line;
mod names;
pub mod options;
#[cfg(test)]
#[path = "../../../tests/support/random.rs"]
mod random;
pub mod rows;
mod table;
mod text;
mod value;
