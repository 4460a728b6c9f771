//! The `reco` binary against real servers.

#[allow(dead_code, unused_imports)]
#[path = "../../../tests/support/mod.rs"]
mod support;

mod amending;
mod catalogs;
mod checking;
mod cluster;
mod comparing;
mod connecting;
mod console;
mod copies;
mod exports;
mod gateway;
mod helpers;
mod learning;
mod library;
mod loading;
mod maintaining;
mod manual;
mod migrating;
mod nightly;
mod parquet;
mod printing;
mod sentinel;
mod shops;
mod tls;
mod uploading;
