//! Checks ACL permissions for keys that the server does not check by itself.
//!
//! The server only checks the keys that a command declares among its arguments. A load also writes row keys, which no
//! argument names, and it does so after its command has returned.
//!
//! `user` finds out who makes a call, and keeps that as a [`User`] for the call's job. Whenever keys are to be checked,
//! the `User` gives a `Grant`, from `grant`, which applies the user's rules as they are at that moment. `selectors`
//! asks the server about those rules, and `access` translates reading and writing into the server's flags.
//!
//! An ACL user can have *selectors*: further sets of rules, written in parentheses. One set must allow the command and
//! all of its keys together. For example, a user with the rules `+reco.load ~a:* (+get ~b:*)` may not load an index
//! whose row keys start with `b:`. One set allows the command and another allows those keys, but neither allows both.

mod access;
mod grant;
mod selectors;
mod user;

pub(crate) use access::key_spec_flags;
pub(crate) use selectors::{look_for_unloaded_modules, note_unloaded_module};
pub use user::User;
pub(crate) use user::{grant_of_call, grant_of_command};
