//! The module as a whole: how it starts, and when the server calls it outside a command.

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
