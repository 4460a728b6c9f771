//! The jobs themselves, each written as an `async` function that takes the steps in `steps`.
//!
//! `load` loads one file, `patch` lays one over an index, and `nightly` finds a day's files and starts a load for each.
//! `maintain` has the rollback, the verification, the repair and the drop. `block` hides items and `erase` removes
//! rows. `resume` starts a repair by itself when a restart or a failover has cut a job off. `catalog` loads a product
//! file.
//!
//! All the jobs that write an index, except the erasure, are alike: they choose a manifest, switch to it in one write,
//! and then make the row keys match it. A load's manifest has a new version, a rollback's makes an older version
//! current, a drop's has no version, and a repair and a block keep the versions as they are. Only a load or a patch has
//! steps before that:
//!
//! ```text
//! file ─ workers ─▶ table ─ staged in chunks ─▶ one switch ─ short slices ─▶ row keys
//! ```

mod block;
mod catalog;
mod erase;
mod load;
mod maintain;
mod nightly;
mod patch;
mod resume;

pub use block::block;
pub use catalog::CatalogLoad;
pub use erase::erase;
pub use load::Load;
pub use maintain::{drop_index, repair, roll_back, verify};
pub use nightly::Nightly;
pub use patch::patch;
pub use resume::{plan_resumption, resume_unfinished};
