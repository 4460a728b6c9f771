//! Property tests of whole networks, and the random histories that they share with the tests of `removal`.
//! The server tests hold the answers to a brute-force model.

mod caching;
mod damage;
pub mod histories;
