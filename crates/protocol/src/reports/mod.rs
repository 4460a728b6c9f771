//! What the module tells of loads, jobs and indexes. The module writes each as a reply, and the client
//! reads it back through serde, which ignores fields that a newer module has added.

mod audit;
mod index_info;
mod job;
mod report;
#[cfg(test)]
mod tests;

pub use audit::Audit;
pub use index_info::{IndexInfo, KeptVersion};
pub use job::{JobReport, Phase};
pub use report::{Report, Status, Tally};
