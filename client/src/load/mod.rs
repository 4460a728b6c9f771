//! `reco load`.

mod command;
mod files;
mod loader;
mod options;
mod payload;
mod server_side;
mod shards;
mod upload;

pub use command::run;
pub use options::Options;
