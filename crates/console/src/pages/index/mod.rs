//! The pages of an index. `page` has its rows, versions and blocked ids, with the charts of `shape`. `comparing` has
//! the comparison of two versions. `frame` is what both share.

mod comparing;
mod frame;
mod page;
mod shape;

pub use comparing::compare;
pub use page::index;
