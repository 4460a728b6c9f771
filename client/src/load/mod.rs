//! `reco load`.

mod command;
mod expected;
mod loader;
mod options;
mod payload;
mod requests;
mod server_side;
mod shards;
mod trial;
mod upload;
mod warnings;

pub use command::run;
pub use options::Options;
