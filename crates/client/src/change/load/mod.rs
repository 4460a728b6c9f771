//! Loads files as indexes and catalogues, on one server, on the primaries of a cluster, or as copies.
//!
//! `plan` runs a load from start to end. It has `requests` decide which files make which index, and then takes one
//! of two ways to get each file to the servers:
//!
//! - `upload` sends files from this host. `payload` holds the bytes to send, which go in pieces. For a user who may
//!   not run `RECO.UPLOAD`, `one_argument` sends them inside the load command instead.
//! - `server_side` only names the files, and each primary reads them from its own disk.
//!
//! Either way gives `loader` a function that starts the load on one node. The loader decides on which nodes to call
//! it, and in which order, and waits for the jobs. In a cluster, it first has `trial` judge a dry run, and `shards`
//! give a shard to each new primary. So one file may be sent several times.
//!
//! At the end, `expected` lists the indexes that lacked a file, and `warnings` the loads that deserve a look.
//!
//! `catalog` loads a product file by the same two ways.

mod catalog;
mod expected;
mod loader;
mod one_argument;
mod payload;
mod plan;
mod requests;
mod server_side;
mod shards;
mod trial;
mod upload;
mod warnings;

pub use catalog::{CatalogLoad, run_catalog};
pub use plan::{Files, Load, Loaded, run};
pub use requests::DayOfFiles;
