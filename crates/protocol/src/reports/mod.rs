//! What the module tells of loads, jobs and indexes.
//!
//! A [`Report`] is the result of a load, a rollback or a drop, and a [`JobReport`] adds how far a job has come. An
//! [`Audit`] is the result of a verification, and an [`IndexInfo`] or a [`CatalogInfo`] describes a key.
//! [`ShopStats`] has a shop's counts.
//!
//! The module writes each of these types as a reply, through its `Reply` implementation. The client reads the reply
//! back through serde, which ignores fields that it does not know. A field has a serde default only if the module
//! leaves it out of some replies.

mod audit;
mod catalog_info;
mod index_info;
mod job;
mod report;
mod shop_stats;
#[cfg(test)]
mod tests;

pub use audit::Audit;
pub use catalog_info::{CatalogInfo, FieldTypes};
pub use index_info::{IndexInfo, KeptVersion};
pub use job::{BLOCK_COMMAND, ERASE_COMMAND, JobKind, JobReport, Phase, UNBLOCK_COMMAND, is_load};
pub use report::{Report, Status, Tally};
pub use shop_stats::{ArmStats, DayStats, ExperimentStats, PageStats, ShopStats};
