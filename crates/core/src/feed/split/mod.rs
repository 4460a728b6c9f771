//! A network that is split into parts, as a gateway or the command line drives it. Nothing here knows of sockets: steps
//! go through a `Transport`, and every function may be abandoned between any two of them.
//!
//! | file | its job |
//! |---|---|
//! | `call` | parses a public command, and gathers writes that can go together |
//! | `networks` | carries a call out, on the network that it names |
//! | `pages`, `certain`, `gathering`, `pool`, `read`, `marks` | reads of activities |
//! | `profiles` | reads of connections, stats and sizes |
//! | `writes`, `courier`, `decrees` | writes to one origin; their letters; changes to all parts |
//! | `sweep`, `audit`, `mending`, `copying` | finishing what a gateway left; checks; repairs; `reco feed split` |
//! | `owners`, `walk` | chains and trees of owners; the facts of a key |
//! | `life` | finds, creates and deletes a network |
//! | `session`, `layout`, `transport` | sends steps to the parts of one network; their keys; the way there |
//!
//! # A write
//!
//! Take `POST ann likes hat`, where `ann` is in part 1, `hat` in part 2, and `shop`, which owns `hat`, in part 3.
//!
//! 1. The gateway asks part 2 who owns `hat`, and then part 3 who owns `shop`.
//! 2. It gives the post to its *origin*, part 1. In one step, that part dates the post, enters it in the log of `ann`,
//!    and puts a letter into its outboxes for parts 2 and 3. From here on the post is sure to take effect.
//! 3. The gateway delivers the letters, and then replies. Its next step on part 1 says that they have arrived.
//!
//! A delivery has all the letters that its outbox still holds, and a part applies only those with higher numbers than
//! it has seen. So a repeat does nothing, a retraction cannot overtake its post, and whoever delivers next finishes the
//! work of a gateway that was killed. Every gateway also *sweeps* the outboxes once a second.
//!
//! Letters from different origins can overtake each other, which matters only against a `FORGET`. So a letter names its
//! origin's generation. A part that is behind it first gets the decrees that it lacks, and a part that is ahead of it
//! takes out of the letter whatever the later decrees forgot.
//!
//! # A page
//!
//! Each part merges those of its logs that the viewer follows. It replies with its best few activities, and with the
//! place of the best that it left out. The activities above all those places are certain to start the newsfeed, and go
//! through the same pruning, scoring, filters and roll-up as in one key. If the roll-up asks for more, the gateway goes
//! back to the parts whose places are highest, and starts the roll-up again.
//!
//! A part *stamps* each activity with the microsecond of its arrival. A mark is the last stamp of each part, so a post
//! that arrives late is still unread. Stamps also break ties, and unlike a count they do not fall back in a failover.

mod audit;
mod call;
mod certain;
mod copying;
mod courier;
mod decrees;
mod gathering;
mod layout;
mod life;
mod marks;
mod mending;
mod networks;
mod owners;
mod pages;
mod pool;
mod profiles;
mod read;
mod session;
mod sweep;
#[cfg(test)]
mod tests;
mod transport;
mod walk;
mod writes;

pub use audit::{Fault, audit};
pub use call::{Batch, Call};
pub use copying::{Copied, CopyStage, copy};
pub use layout::{DEFAULT_PARTS, network_of, part_keys};
pub use mending::{Mended, mend};
pub use networks::Networks;
pub use sweep::sweep;
pub use transport::{Step, Transport};
