//! A shop: `RECO.PAGE` and `RECO.TRACK` against the same work written out, the memory of a shopper, and the hit rate.
//!
//! `market` sets up the shop and generates its shoppers, and each other file measures one thing.

mod accuracy;
mod market;
mod memory;
mod pages;
mod section;
mod tracking;

pub use section::run;
