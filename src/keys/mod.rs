//! Keys as the models read them: Redis's own types and ours, as lists, filters, seeds and groups.

mod filter;
mod groups;
mod lookups;
mod recent;
mod rows;
mod single_list;
mod sorted_set;

pub use filter::FilterKey;
pub use groups::GroupsKey;
pub use lookups::describe_lookups;
pub use recent::recent_ids;
pub use rows::RowsKey;
pub use single_list::ListKey;
