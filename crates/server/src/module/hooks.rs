//! What this crate calls in the module.

use super::info::Info;
use crate::api::{Context, Text};
use crate::keys::Keyspace;
use reco_base::error::Result;
use std::ffi::{CStr, c_int};
use std::sync::OnceLock;

pub struct Module {
    pub name: &'static CStr,
    pub version: c_int,
    /// Registers settings, types and commands.
    pub start: fn(&Context) -> Result<()>,
    pub tick: fn(&Context),
    pub event: fn(&mut Keyspace, Event),
    /// Called in place of [`Event::RenamedTo`] on some servers, before the client's rights are checked.
    pub rename_requested: fn(RenameRequest),
    pub info: fn(&Context, &Info),
}

pub enum Event<'a> {
    RoleChanged,
    /// An RDB or an AOF is about to replace the data.
    Loading,
    /// One database, or all of them.
    Flushed(Option<i32>),
    Swapped(i32, i32),
    RenamedTo(&'a Text),
    /// The loading has ended. Some servers give no word of the keys that an AOF renames.
    Loaded {
        may_have_missed_renames: bool,
    },
}

/// A rename that a client has asked for, and that may yet fail.
pub struct RenameRequest<'a> {
    pub from: &'a [u8],
    pub to: &'a [u8],
    /// False if `RENAME` goes by an unknown name, so that this can be any command with two arguments.
    pub is_certain: bool,
}

static MODULE: OnceLock<&Module> = OnceLock::new();

pub(super) fn set_hooks(module: &'static Module) {
    MODULE.get_or_init(|| module);
}

pub(super) fn hooks() -> &'static Module {
    MODULE.get().expect("the entry point sets the hooks before any callback is registered")
}
