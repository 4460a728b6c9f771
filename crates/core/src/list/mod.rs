//! The ranked list: what `TOPN`, `RANK`, `AROUND` and `RECOMMEND` read, wherever it is kept.

mod entry;
mod filter;
mod json;
mod rank;
mod ranked_list;
mod rows;
mod scan_page;
mod short_id;
#[cfg(test)]
mod tests;
mod top;

pub use entry::{Entry, Score, Spelling};
pub use filter::{Filters, Membership};
pub use json::{JsonList, to_json};
pub use rank::{Ranked, around, find, locate};
pub use ranked_list::{Empty, End, RankedList, Ranking, ReadList, SortedList, Ties, Visit, go_on_if};
pub use rows::{LONGEST_ID, ReadHead, RowHead, Rows};
pub use scan_page::ScanPage;
pub use short_id::{QuickId, short_integer, short_word};
pub use top::TopN;
pub(crate) use top::USUAL_PAGE;
