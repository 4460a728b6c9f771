//! A model of a feed network that keeps everything in plain lists, and rebuilds every answer from nothing.

mod checks;
pub mod choices;
mod model;
mod step;
mod writes;

pub use model::Model;
