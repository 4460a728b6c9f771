//! The server checks no slot for a module's own writes, so jobs do that themselves.

mod ownership;
mod placement;

pub use ownership::Ownership;
pub use placement::{Placement, current_version_here};
