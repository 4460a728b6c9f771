//! The `RECO.BOARD.*` commands.

mod add;
mod create;
mod describe;
mod remove;
mod store;

pub use add::add;
pub use create::create;
pub use describe::describe_board;
pub use remove::{remove, remove_range};
pub use store::store;
