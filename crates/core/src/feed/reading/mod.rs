//! Pages, counts and profiles. Everything here reads through the views of `removal`, and changes only the
//! cache and outdated bounds.
//!
//! # A page
//!
//! A page is made by a chain of iterators, each of which is read only as far as the next one needs. So a page
//! of 20 stories seldom reads more than a small part of the viewer's logs.
//!
//! | step | file | what it does |
//! |---|---|---|
//! | 1 | `collect` | chooses the logs by affinity, and merges them into one stream, by priority |
//! | 2 | `repeats` | drops an activity if a newer one tells of the same event |
//! | 3 | `aggregate`, `scoring` | gives each activity its flags and its score, and releases them best first |
//! | 4 | `filter` | applies the read's filters |
//! | 5 | `stories` | rolls the activities up into stories, and stops when the page is complete |
//! | 6 | `page` | looks up names and data, and writes the reply |
//!
//! `newsfeed` puts the chain together. A stored newsfeed takes the place of steps 1 to 3. So does a single
//! log for `RECO.FEED.LOG`, with the rule in `privacy`. `query` and `cursor` say what is asked for. `profile`
//! has the reads that are not pages.
//!
//! From step 2 on, activities are read through the trait in `source`. So the same steps serve a split network, whose
//! gateway supplies the activities that it has gathered from the parts.
//!
//! # Priority
//!
//! A score is a weight that halves with each `HALFLIFE` of age, so twice the weight is worth exactly as much
//! as being one half-life newer. A weight can therefore be turned into a time, its *head start*. An
//! activity's *priority* is its time plus its head start. Priorities are in the same order as scores but for
//! rounding, do not change as time passes, and are integers that are cheap to add and to bound.
//!
//! Take a half-life of one day, a `like` of weight 1, and a `buy` of weight 4, whose head start is two days.
//! Here is one log, newest first, in days:
//!
//! | activity | time | priority | bound on this and all older activities |
//! |---|---|---|---|
//! | like | 11 | 11 | 11 |
//! | like | 9 | 9 | just over 10 |
//! | buy | 8 | 10 | 10 |
//! | like | 7 | 7 | 9 |
//!
//! The log's *peak* is its highest priority, 11. The merge does not open the log until it has come down to
//! that, and most logs are never opened.
//!
//! An open log is read by time, which is not the order of priority: the buy must come before the like of day
//! 9. The log's summary knows that its heavy activities peak at 10, and that none has a head start above two
//! days, which gives the bounds in the last column. When the merge reaches the like of day 9, the bound is
//! above the like's priority. So the like waits, and the log is read on.
//!
//! The boosts of built-in flags depend on the viewer, so no log's summary can include them. Step 3 holds each
//! activity back until the merge has come down so far that not even the greatest boost could beat it.
//!
//! # Marks and cursors
//!
//! A *mark* is the sequence number of the network's last post at some moment, and `AFTER` keeps only the
//! posts with higher numbers. Logs are in the order of time, which is not always the order of posting:
//!
//! ```text
//! post 7, dated 10:00      the viewer reads a page, and is given the mark 7
//! post 8, dated 10:05
//! post 9, dated 09:00      the log, newest first, is 8 7 9
//! ```
//!
//! A read `AFTER 7` must not stop at post 7, or it would miss 9. So each log remembers its last backdated
//! post, and a read stops at its mark only if the mark is that post or a later one.
//!
//! A *cursor* uses a sequence number the other way round. Later pages leave out the posts after the last one
//! that the first page saw, so they rebuild the same newsfeed, and go on below the last story that was given.

mod aggregate;
mod collect;
mod cursor;
mod filter;
mod newsfeed;
mod page;
mod privacy;
mod profile;
mod query;
mod repeats;
mod scoring;
mod source;
mod stories;

pub use aggregate::BestFirst;
pub use collect::{Collector, PRICE_OF_MERGING, Scope};
pub use cursor::Cursor;
pub use filter::{Filter, PreparedFilter};
pub use newsfeed::{FeedKind, PRICE_IN_A_LOG, Reader};
pub use page::{Page, require_room_on_a_page};
pub use privacy::Visitor;
pub use profile::{Stats, affinity, connections, stats};
pub use query::{Group, Query};
pub use repeats::Events;
pub use scoring::flags_of;
pub use source::Source;
pub use stories::{RollUp, count_stories};
