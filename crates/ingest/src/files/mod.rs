//! Gets from the name of a file to its text.
//!
//! An input is either one file or a directory of *parts*, such as Spark writes, which are read one after another as if
//! they were one file. `folders` decides which files of a directory are its parts. `data_dir` lists and opens them for
//! the server, which may read only under `reco.data-dir`. Each open stream is a [`Part`].
//!
//! A part's bytes then pass through `decompress`, which undoes gzip or zstd, and through `decode`, which gives UTF-8.
//!
//! The client reads files from anywhere, so it uses these rules without [`DataDir`].

mod data_dir;
mod decode;
mod decompress;
mod folders;
mod part;

pub use data_dir::DataDir;
pub use decode::as_utf8;
pub use decompress::{Compression, LARGEST_WINDOW_LOG, decompressed};
pub use folders::{Folders, parts_in, require_no_table_format};
pub use part::{CHANGED_WHILE_READ, Part, Progress, file_name};
