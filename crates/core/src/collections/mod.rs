//! Containers for indexes, boards and feeds. None of them pauses the server to grow, however large it is.

mod arena;
mod lookup;
mod number_set;
mod search;
mod slab;
mod sorted;
mod subtable;

pub use arena::Arena;
pub use lookup::Lookup;
pub use number_set::NumberSet;
pub use search::first_not_before;
pub use slab::Slab;
pub use sorted::{Place, Sorted};
