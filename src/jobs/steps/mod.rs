//! The steps that jobs share.

mod admission;
mod audit;
mod changes;
mod footprint;
mod foreign;
mod guards;
mod overlap;
mod pieces;
mod plan;
mod publish;
mod reading;
mod snapshot;
mod staging;
mod visit;

pub use admission::{Intent, admit, require_access};
pub use audit::examine;
pub use guards::measure_change;
pub use overlap::require_no_overlap;
pub use plan::{KeyedRows, Plan};
pub use publish::{PublishMode, Publishing, count_removals, publish, retire};
pub use reading::{Input, data_dir, read_table};
pub use snapshot::Snapshot;
pub use staging::{discard_staged, stage};
pub use visit::RowKey;
