//! The functions that the module gives this crate to call, and the types of their arguments.

use super::info::Info;
use crate::api::{Context, Text};
use crate::keys::Keyspace;
use reco_base::error::Result;
use std::ffi::{CStr, c_int};
use std::sync::OnceLock;

/// The description of a module: its name, and the functions that this crate calls when the server has something for it.
pub struct Module {
    pub name: &'static CStr,
    /// The version number that `MODULE LIST` shows.
    pub version: c_int,
    /// Called once, as the module is loaded, to register its settings, data types and commands.
    pub start: fn(&Context) -> Result<()>,
    /// Called for each tick that the module has asked for with `wake` or `wake_at`.
    pub tick: fn(&Context),
    /// Called when something has happened to the server or its data.
    pub event: fn(&mut Keyspace, Event),
    /// Called on Valkey when a client asks for a rename, since the module gets no [`Event::RenamedTo`] there. The
    /// client's permissions have not been checked yet.
    pub rename_requested: fn(RenameRequest),
    /// Called to write the module's section of `INFO`.
    pub info: fn(&Context, &Info),
}

/// Something that happens to the server or its data, and that the module may have to react to.
pub enum Event<'a> {
    /// The server has become a primary, or a replica.
    RoleChanged,
    /// The server is about to replace its data with that of an RDB, an AOF or its primary.
    Loading,
    /// The database of this number is about to be emptied. `None` stands for all databases.
    Flushed(Option<i32>),
    /// `SWAPDB` has exchanged the two databases of these numbers.
    Swapped(i32, i32),
    /// A key has been renamed, and this is its new name.
    RenamedTo(&'a Text),
    /// The server has stopped loading data.
    Loaded {
        /// True on a server that does not tell the module of the renames in an AOF.
        may_have_missed_renames: bool,
    },
}

/// A rename that a client has asked for. It has not run yet, and may fail or never run.
pub struct RenameRequest<'a> {
    pub from: &'a [u8],
    pub to: &'a [u8],
    /// True if the command is `RENAME` or `RENAMENX`. If the server has given either of those another name, every
    /// command with two arguments might be a rename, and is reported with this set to false.
    pub is_certain: bool,
}

static MODULE: OnceLock<&Module> = OnceLock::new();

/// Remembers the module, so that callbacks can find its functions.
pub(super) fn set_hooks(module: &'static Module) {
    MODULE.get_or_init(|| module);
}

/// Returns the module that this crate was loaded with.
pub(super) fn hooks() -> &'static Module {
    MODULE.get().expect("the entry point sets the hooks before any callback is registered")
}
