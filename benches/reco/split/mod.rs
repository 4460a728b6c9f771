//! A network of 100,000 users that is split over a cluster, beside the same in one key, and beside a client that pulls
//! from sorted sets.

mod pulling;
mod section;

pub use section::run;
