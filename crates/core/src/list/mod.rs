//! Ranked lists, and the reads that work on any of them: a page, a count, a member's rank and its neighbours.
//!
//! A list may be a row key, a row of an index, a sorted set or a board. `ranked_list` has the two traits that hide the
//! difference. Every [`RankedList`] can be scanned from either end, which gives an [`Entry`] at a time. A
//! [`SortedList`] can also find a member or a range of scores without a scan. `rows` has the trait of an index, which
//! lends a list for each id, and `blocked` the ids that an index of either kind leaves out of those lists.
//!
//! An entry's *position* is the number of entries before it, from the end at which the read starts. Its *rank* is the
//! same number, unless ties are to share a rank. A read can count either in the whole list, or *within* the entries
//! that pass its filters:
//!
//! ```text
//! list                 a   b   c   d
//! score               90  80  80  70
//! position             0   1   2   3
//! shared rank          0   1   1   3
//! dense rank           0   1   1   2
//! shared rank within   0   -   1   2     with EXCLUDE 1 b
//! ```
//!
//! The reads build on each other:
//!
//! - `rank` walks a list and gives each entry its rank.
//! - `filter` and `bounds` say which entries pass, and `passing` finds those entries in the cheapest way: by a scan,
//!   or by looking up the `shortlisted` or the `failing` ones, whose ids come in an `id_list`.
//! - `top` cuts a page of some `extent` from them, and `members` finds given ids among them.
//!
//! `json` reads a row key as a list, and writes any list in that format. The other files are for speed or for sharing:
//! `head` and `compact_json` are the short path of a plain `RECO.TOPN`, `short_id` packs an id into one word,
//! `numbered_ids` stores ids under numbers, and `scan_page` is the page of `RECO.SCAN` for both kinds of index.

mod blocked;
mod bounds;
mod compact_json;
mod entry;
mod extent;
mod failing;
mod filter;
mod head;
mod id_list;
mod json;
mod members;
mod numbered_ids;
mod passing;
mod rank;
mod ranked_list;
mod rows;
mod scan_page;
mod short_id;
mod shortlisted;
#[cfg(test)]
mod tests;
mod top;

pub use blocked::{Blocked, Blocking, MOST_BLOCKED};
pub(crate) use blocked::{ids_of_record, record_of_ids};
pub use bounds::{Bound, ScoreRange};
pub use entry::{Entry, Score, Spelling};
pub use extent::Extent;
pub use filter::{Filters, Indexed, Listing, Membership, Narrowing};
pub use head::{Head, HeadJson};
pub use id_list::IdList;
pub use json::{JsonList, JsonRow};
pub use numbered_ids::NumberedIds;
pub use passing::Passing;
pub use rank::{Ranked, find};
pub(crate) use ranked_list::price_of_scanning;
pub use ranked_list::{Empty, End, Prices, RankedList, Ranking, ReadList, SortedList, Ties, Visit, go_on_if};
pub use rows::{LONGEST_ID, ReadHead, RowHead, Rows, require_valid_id};
pub use scan_page::ScanPage;
pub use short_id::{QuickId, short_integer, short_word};
pub(crate) use shortlisted::Shortlisted;
pub(crate) use top::USUAL_PAGE;
pub use top::{Page, TopN};
