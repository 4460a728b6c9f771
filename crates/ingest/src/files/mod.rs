//! From a name to bytes: finding a file's parts, and decompressing them.

mod data_dir;
mod decompress;
mod part;

pub use data_dir::DataDir;
pub use decompress::{Compression, LARGEST_WINDOW_LOG, decompressed};
pub use part::{CHANGED_WHILE_READ, Part, Progress, file_name, is_part};
