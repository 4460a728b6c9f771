//! The unit tests of indexes: `pairs` covers files of pairs and the change between versions, and `tables` the rest.

mod pairs;
mod tables;
