//! Loading, rollback, repair and drop are alike: choose a manifest, then make the row keys match it.
//!
//! ```text
//! file ─ workers ─▶ table ─ staged in chunks ─▶ one switch ─ short slices ─▶ row keys
//! ```

mod load;
mod maintain;
mod nightly;
mod resume;

pub use load::Load;
pub use maintain::{drop_index, repair, roll_back, verify};
pub use nightly::Nightly;
pub use resume::{plan_resumption, resume_unfinished};
