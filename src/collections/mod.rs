//! Containers for boards and feeds. None of them pauses the server to grow, however large it is.

mod lookup;
mod slab;
mod slots;
mod sorted;
mod subtable;

pub use lookup::Lookup;
pub use slab::{Arena, Slab};
pub use slots::Slots;
pub use sorted::{Place, Sorted};
