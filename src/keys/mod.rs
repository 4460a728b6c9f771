//! Keys as the models read them: Redis's own types and ours, as lists, filters, seeds, groups and attributes.

mod attributes;
mod copied_set;
mod filter;
mod groups;
mod limits;
mod lookups;
mod rows;
mod scores;
mod seeds;
mod set;
mod single_list;
mod sorted_set;

pub use attributes::{Attributes, AttributesKey};
pub use filter::open_filters;
pub use groups::GroupsKey;
pub use limits::WholeReads;
pub use lookups::describe_lookups;
pub use rows::RowsKey;
pub use scores::ScoresKey;
pub use seeds::SeedIds;
pub use single_list::ListKey;
