//! Keys as the models read them: Redis's own types and ours, as lists, filters, seeds, groups and attributes.

mod attributes;
mod copied_set;
mod filter;
mod groups;
mod limits;
mod lookups;
mod recent;
mod rows;
mod scores;
mod set;
mod single_list;
mod sorted_set;

pub use attributes::{AttributesKey, FieldGroups, Matching, ScoreFactor};
pub use filter::add_filter;
pub use groups::GroupsKey;
pub use limits::WholeReads;
pub use lookups::describe_lookups;
pub use recent::recent_ids;
pub use rows::RowsKey;
pub use scores::ScoresKey;
pub use single_list::ListKey;
