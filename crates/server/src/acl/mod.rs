//! Permissions for the keys that the server does not check, such as an index's row keys.

mod access;
mod grant;
mod selectors;
mod user;

pub(crate) use access::key_spec_flags;
pub(crate) use selectors::{look_for_unloaded_modules, note_unloaded_module};
pub use user::User;
pub(crate) use user::grant_of_call;
