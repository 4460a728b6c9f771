//! The unit tests of indexes: `pairs` covers files of pairs and the change between versions, `changes` patches, blocks
//! and erasures, and `tables` the rest.

mod changes;
mod pairs;
mod tables;
