//! The handlers that concern the whole process, which the library leaves to the program that uses it.
//!
//! `signals` cancels a half-sent load when the process is told to end. `panics` keeps quiet about the panics that the
//! library catches.

mod panics;
mod signals;

pub use panics::silence_caught_panics;
pub use signals::SignalWatch;
