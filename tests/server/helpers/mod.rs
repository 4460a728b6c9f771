//! What several of the tests share. No test is in this folder.

pub mod blend_model;
pub mod catalogs;
pub mod commands;
pub mod configs;
pub mod feed_model;
pub mod indexes;
pub mod layouts;
pub mod networks;
pub mod scans;
pub mod shops;
pub mod storage;
pub mod tour;
