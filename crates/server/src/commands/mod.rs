//! Registers the module's commands with the server, and carries out each call of one.
//!
//! The module describes each command in a [`Command`], from `command`. When the module starts, `registration` declares
//! them all, together with the two in `probe_commands`. It reads each command's syntax line with `syntax`, and tells
//! the server where the keys are with `key_specs`.
//!
//! For each call, `call` wraps the arguments in a [`Call`] and runs the command's handler. The handler parses its
//! arguments, using `times` for any that is a time. It opens keys for reading through `shared_key`. It then answers at
//! once through `reply`, or leaves its caller waiting for a job through `blocked`.
//!
//! A handler can run more than once for one call. In `RECO.TOPN list 10 NOTIN seen`, only the command's parser can tell
//! that `seen` is a key. So if the server needs to know the keys, as for ACL or in a cluster, it first runs the handler
//! just to ask for them. [`Call::parse`] then ends the handler as soon as it has reported the keys. A handler must
//! therefore do nothing before it has parsed. `later_keys` deals with the servers on which it is not safe to be asked,
//! and `invalidation` with the one that cannot track a key for a client-side cache unless an argument names it.

mod blocked;
mod call;
mod command;
mod invalidation;
mod key_specs;
mod later_keys;
mod probe_commands;
mod registration;
mod reply;
mod shared_key;
mod syntax;
mod times;

pub use blocked::BlockedClient;
pub use call::{Args, Call, Replicator, handler};
pub use command::{Command, Keys};
pub use shared_key::SharedKey;
