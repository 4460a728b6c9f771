//! Reco as its users meet it: in real servers, which each test starts on loopback.

mod access;
mod attributes;
mod bad_input;
mod blend_oracle;
mod board_ranges;
mod boards;
mod changes;
mod cluster;
mod faults;
mod feed_limits;
mod feed_oracle;
mod feed_storage;
mod feeds;
mod files;
mod filtered_ranks;
mod fixtures;
mod full_pages;
mod helpers;
mod layouts;
mod live;
mod live_storage;
mod loading;
mod manual;
mod memory;
mod named_indexes;
mod persistence;
mod production;
mod reading;
mod recommending;
mod scanning;
mod streams;
#[allow(dead_code, unused_imports)]
#[path = "../support/mod.rs"]
mod support;
mod versions;
