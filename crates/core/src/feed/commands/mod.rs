//! Parses the arguments of the `RECO.FEED.*` commands that follow the key. The module and the gateway both use these
//! parsers, so they accept the same commands and give the same errors.
//!
//! `settings` has `CONFIG` and `VERB`, `writes` the other writes, `pages` the reads of activities, and `profiles` those
//! of connections and counts. `arguments` has what several of them take.

mod arguments;
mod pages;
mod profiles;
mod settings;
mod writes;

pub use pages::{FeedRequest, parse_viewers};
pub use profiles::{ConnectionsRequest, StatsRequest};
pub use settings::{ConfigRequest, SettingsChange, parse_verb};
pub use writes::{
    EntityRequest, FollowRequest, ForgetRequest, PostRequest, RetractRequest, parse_connection,
};
