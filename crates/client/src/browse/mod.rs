//! Quick looks at single things, for a person who moves from one to the next, as in the console.
//!
//! A [`Browser`] connects, takes stock of what the servers hold, and then answers questions. Each file adds its own:
//!
//! | file | looks at |
//! |---|---|
//! | `browser` | the datasets, the shops and the jobs |
//! | `items` | the items of a catalogue, with the names and pictures that `looks` finds among their fields |
//! | `rows` | the rows and the blocked ids of an index |
//! | `shoppers`, `pages` | a shopper's history; a shop's page for them, and why an item is not on it |
//! | `boards`, `networks` | a board's members and periods; an entity's profile and newsfeed |
//!
//! Every question takes the server a few milliseconds at most, writes nothing, and is not counted as a shopper's. The
//! one piece of long work is in `names`, which reads a whole catalogue so that its items can be found by name.

mod boards;
mod browser;
mod items;
mod looks;
mod names;
mod networks;
mod pages;
mod rows;
mod shoppers;

pub use boards::{Board, Period, Standing};
pub use browser::{Browser, Job};
pub use items::{Catalog, Item, Items};
pub use looks::{FieldChoices, Looks};
pub use names::{Matches, Names};
pub use networks::{Activity, Entity, FeedKind, FeedPage, Network, NetworkSize, Story};
pub use pages::{Explained, PageRequest, Preview, Reason, Verdict, Why};
pub use rows::{Entry, RowHead};
pub use shoppers::{Rest, Shopper, Trial, Visitor};
