//! From a name to bytes: finding a file's parts, and decompressing and decoding them.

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
