//! Lazy removal, and the only door to a network's entities and activities.
//!
//! One command can remove millions of activities: a lower `KEEP` or `RESERVE`, an expiry under `MAXAGE`, or a
//! `FORGET`. Freeing them at once would stop the server. So such a command only adds a note to the *backlog*,
//! and the memory is freed later, in short steps. Until then, memory holds things that have been removed. All
//! the others are called *visible*.
//!
//! Each server works through its backlog at its own pace, and does not replicate that work. So no reply, no
//! saved record and no effect of a replicated write may depend on how far it has got. The tests hold a
//! network that frees lazily to one that frees at once.
//!
//! # The door
//!
//! `Contents` owns the `Store` and the `Backlog`, and neither can be reached from outside this folder. Other
//! code uses the types below, so it has no filter to apply and no step to remember.
//!
//! | to | use | which |
//! |---|---|---|
//! | find a name, or read what a number stands for | `Contents` | finds no forgotten entity |
//! | read an entity's connections, owners and counts | `EntityView` | leaves out what has been removed |
//! | read a log | `LogScan` | gives only visible activities |
//! | ask about one activity | `Visibility` | gives only visible activities and their present holders |
//! | find what concerns a viewer outside its log | `find_strays` | gives only visible activities |
//! | list what is to be saved | `Survivors` | leaves out what only removed things refer to |
//! | write | `Change` | frees the entities that the write leaves unused, when it ends |
//! | load saved records | `Loader` | frees nothing, since a later record may need it |
//! | free a little memory | `reclaim_step` | changes nothing that is visible |
//!
//! Behind the door, `visibility` alone decides whether an activity still counts, and `log_writer` alone
//! changes a log. `forget` works out what a `FORGET` covers.
//!
//! # What a log holds
//!
//! A log keeps its newest `KEEP` activities. It also keeps the newest `RESERVE` of its entity's *own*
//! activities, whose subject is that entity, however many others have come since. Here is the log of a shop
//! under `KEEP 3` and `RESERVE 2`, oldest first, with its own activities as capitals:
//!
//! ```text
//!                  A B c d e      A and B are beyond KEEP, and the reserve keeps them
//! f is posted      A B d e f      c leaves the newest three, and is not the shop's own
//! G is posted      B e f G        d leaves too; G counts towards the reserve, so A goes
//! ```
//!
//! # The backlog, and settling
//!
//! A log holds `a b c d e`, and `KEEP` is lowered from 5 to 2. The backlog gains the note "keep 2", and the
//! log stays as it is in memory. A read applies the note, and sees `d e`.
//!
//! The note counts places, so it is right only while the log does not change. If `e` were retracted from the
//! log as it stands, the newest two would be `c d`, and `c` would have come back. So a log is *settled*
//! before it changes: what the backlog hides is cut out, and the log is stamped with the present *epoch*, so
//! that the notes up to then are not applied to it again.
//!
//! ```text
//!                    the log in memory    its cut entries    a read sees
//! KEEP 2             a b c d e                               d e
//! settled            d e                  a b c              d e
//! e is retracted     d                    a b c              d
//! freed, later       d                                       d
//! ```
//!
//! Settling only moves numbers from one list to another, so it is quick even for a long log. The slow part
//! waits in the backlog as *cut entries*: each of `a b c` has to lose this holder, and to be freed if it has
//! no other. A *sweep* settles every log in the background, and the note is dropped when the sweep ends.
//!
//! The other two removals do not depend on places. An expiry hides the activities from before a time, and a
//! `FORGET` hides its entities and the activities whose subject or object they are.
//!
//! A change of weights removes nothing, but it makes every log's bounds wrong, and there can be millions of
//! logs. It therefore uses the sweep too, since settling works a log's bounds out again. A read that comes
//! to a log before the sweep does works out rough bounds from the log's newest activities, and leaves them there.

mod backlog;
mod change;
mod contents;
mod entity_view;
mod forget;
mod loader;
mod log_writer;
mod reclaim;
mod scan;
mod strays;
mod survivors;
#[cfg(test)]
mod tests;
mod visibility;

pub use change::{Change, NewActivity};
pub use contents::Contents;
pub use entity_view::EntityView;
pub use loader::Loader;
pub use reclaim::reclaim_step;
pub use scan::{LogScan, Window, read_log};
pub use strays::{find_involving, find_strays};
pub use survivors::Survivors;
pub use visibility::Visibility;
