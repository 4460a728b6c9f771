//! Starts the module, and passes on to it every callback from the server that is not a command or a data type's.
//!
//! The module describes itself in a [`Module`], from `hooks`, which is a set of functions for this crate to call.
//! `entry` has the function with which the server loads the module. It binds the API and calls the module's `start`,
//! which registers the settings of `settings`, the data types and the commands. After that, the module is called in
//! three more ways:
//!
//! - `event_loop` gives it a *tick*, which is time on the main thread for background work, whenever it has asked for
//!   one.
//! - `events` tells it of what happens to the server, such as a flush or a change of role. Renamed keys need their own
//!   treatment, which is in `renames`.
//! - `events` also asks it for its section of `INFO`, which it writes through `info`.
//!
//! `log_setting` keeps track of whether the log must hide users' data.

mod entry;
mod event_loop;
mod events;
mod hooks;
mod info;
mod log_setting;
mod renames;
mod settings;

pub use entry::on_load;
pub use event_loop::{wake, wake_at, with_tick_keyspace};
pub use hooks::{Event, Module, RenameRequest};
pub use info::Info;
pub use settings::{NumberSetting, PathSetting};
