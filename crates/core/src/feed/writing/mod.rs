//! The rules of the writes that name entities: posts, edits, retractions, follows and owners.
//!
//! Each write is a function of a `removal::Change`. It first looks its names up and checks its limits, so
//! that a write that fails has changed nothing that can be seen. It then has the `Change` apply it, and
//! discards the stored newsfeeds of the viewers who must see it at once. Trimming logs and freeing unused
//! entities is the `Change`'s work.
//!
//! `posts` and `dating` write activities, `follows` connections, and `entities` owners and data. Settings,
//! verbs, expiry and `FORGET` are methods of `Change` itself, since they mainly add to the backlog.
//!
//! # A post
//!
//! Suppose that `hat` belongs to `shop`, which belongs to `kim`, and that `ann likes hat TO 1 bob` is posted.
//! The holders are `ann`, `hat`, `shop`, `kim` and `bob`. The activity is stored once, and its number enters
//! those five logs, however many followers they have. The holders are chosen at this moment, so selling `hat`
//! to another shop later moves nothing.
//!
//! An activity is identified by its subject, verb, object and time. A second `ann likes hat` in the same
//! millisecond is therefore dated one millisecond later by `dating`. With `AT` and the same time, it would be
//! an edit of the first.

mod dating;
mod entities;
mod follows;
mod posts;

pub use dating::choose_time;
pub use entities::{check_owner, set_entity};
pub use follows::{check_follow, follow, unfollow};
pub use posts::{DataEdit, Edit, Post, Triple, edit, find_triple, post, require_short_chain, retract};
