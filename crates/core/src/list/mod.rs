//! The ranked list: what `TOPN`, `RANK`, `AROUND` and `RECOMMEND` read, wherever it is kept.

mod bounds;
mod compact_json;
mod entry;
mod filter;
mod head;
mod json;
mod members;
mod passing;
mod rank;
mod ranked_list;
mod rows;
mod scan_page;
mod short_id;
#[cfg(test)]
mod tests;
mod top;

pub use bounds::{Bound, ScoreRange};
pub use entry::{Entry, Score, Spelling};
pub use filter::{Filters, Listing, Membership};
pub use head::{Head, HeadJson};
pub use json::{JsonList, JsonRow};
pub use passing::Passing;
pub use rank::{Ranked, find};
pub use ranked_list::{Empty, End, RankedList, Ranking, ReadList, SortedList, Ties, Visit, go_on_if};
pub use rows::{LONGEST_ID, ReadHead, RowHead, Rows};
pub use scan_page::ScanPage;
pub use short_id::{QuickId, short_integer, short_word};
pub(crate) use top::USUAL_PAGE;
pub use top::{Page, TopN};
