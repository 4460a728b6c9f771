//! The client of a server that runs Reco, as a library. The `reco` command line is a thin layer over it.
//!
//! Each operation takes a [`Client`], which says where the servers are and which keys are meant. It connects, does
//! its work on one server or on all the primaries of a cluster, and returns a typed result:
//!
//! ```no_run
//! use reco_client::Client;
//! use reco_client::connection::ConnectionOptions;
//! use reco_client::datasets::Scope;
//! use reco_client::inspect::status;
//!
//! let url = Some("redis://redis.example.com".into());
//! let client = Client::new(ConnectionOptions { url, ..ConnectionOptions::default() }, Scope::default());
//! for index in status::run(&client, &[])?.datasets {
//!     println!("{} has {} rows", index.key, index.rows());
//! }
//! # anyhow::Ok(())
//! ```
//!
//! | part | holds |
//! |---|---|
//! | [`inspect`] | the operations that only read: status, check, diff, profile, export and report |
//! | [`browse`] | quick looks at single things, such as a row, an item, a shopper's page or a newsfeed |
//! | [`change`] | the operations that change an index or a shop: load, rollback, repair, block, erase and set |
//! | [`events`] | the operations that replay a file of events: learn and eval |
//! | [`datasets`] | what the servers hold, with the shards or copies of each index put together |
//! | [`input`] | files, directories, pipes and Parquet on this host |
//! | [`servers`] | one server or the primaries of a cluster, and the ways to run commands on them |
//! | [`connection`] | addresses, logins, TLS, sockets and replies |
//! | [`caller`] | the traits by which a caller follows an operation and stops it |
//! | [`messages`] | the wording that errors and warnings share |
//!
//! The library prints nothing, handles no signal, reads no password from the environment and keeps no global state,
//! so one process can run several operations at a time, as different users.
//!
//! An operation fails only if it has no result at all. If some of the primaries or files fail, its result lists
//! their errors. Every error is a sentence for the user, and gives its advice in terms of the flags of `reco`.
//!
//! This crate never links the module or `reco-server`, so it builds without libclang.

pub mod browse;
pub mod caller;
pub mod change;
mod client;
pub mod connection;
pub mod datasets;
pub mod events;
pub mod input;
pub mod inspect;
pub mod messages;
pub mod servers;

pub use client::Client;
