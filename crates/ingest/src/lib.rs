//! Reads the two kinds of file that Reco takes: index files, which become tables of rows, and files of events, from
//! which a live index learns.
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
//! A file passes through the folders in this order:
//!
//! ```text
//! files ─▶ text ─▶ layout ─▶ rows ─▶ the core's packed table
//! ```
//!
//! | folder | job |
//! |---|---|
//! | `files` | finds a file or a directory's parts, and decompresses and decodes the bytes |
//! | `text` | cuts the text into blocks of whole lines |
//! | `layout` | works out from the first lines how all lines are read, and which are headings |
//! | `line` | parses one line into one row, for both `layout` and `rows` |
//! | `rows` | runs the whole read: parses blocks side by side, and counts good and bad lines |
//! | `events` | reads a file of events, with the help of `files`, `text` and parts of `layout` and `line` |
//!
//! `options` says how to read one file, and `names` knows what columns are usually called.
//!
//! Two kinds of index file have rules of their own, because the presets load them. An *i2i* file has an item, perhaps
//! the item's name, and a list with scores. An *interest* file has a key such as `platform:pc`, and a list whose scores
//! are optional.
//!
//! This crate knows nothing of Redis. The client is built from it, so it must not need libclang.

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
mod text;
