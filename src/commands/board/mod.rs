//! The `RECO.BOARD.*` commands, which write to boards.
//!
//! `create` makes a board with its settings and any `schedule`, `add` writes scores, `remove` takes members away, and
//! `store` combines boards and sorted sets into a new key. `describe` is a board's part of `RECO.INFO`. A board is read
//! as a ranked list, by the commands in `lists`.
//!
//! The scores of a board with a half-life or with periods depend on the clock. So wherever a replica's own clock could
//! give another result, a write is replicated in a form that fixes it: as the resulting scores, as a range of ranks or
//! the members in it, or with `AT`.

mod add;
mod create;
mod describe;
mod remove;
mod schedule;
mod store;

pub use add::add;
pub use create::create;
pub use describe::describe_board;
pub use remove::{remove, remove_range};
pub use store::store;
