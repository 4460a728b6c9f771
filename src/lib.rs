//! Reco: ranked lists for recommendations, as a Redis module.
//!
//! This crate joins the *models*, which are the data structures in `reco-core`, to the server. It does not rank, parse
//! files or touch pointers itself.
//!
//! | folder | holds |
//! |---|---|
//! | `commands` | the handlers, by family. Each parses all its arguments, calls a model or starts a job, and replies |
//! | `jobs` | background work: loads and the other jobs on indexes, and the upkeep of values |
//! | `keys` | the reading of keys as lists, filters, seeds and groups |
//! | `types` | the data types, and the names of their keys that the module remembers |
//!
//! `settings` has the `reco.*` settings. The other crates are in `crates/`: `core` has the models, `ingest` reads
//! files, `protocol` has the options and reports that the client also uses, `server` wraps the Redis API, and `base`
//! has what they all share.
//!
//! The server enters this crate in three ways. It calls a handler in `commands` for each command, and the hooks in
//! `types` as values are loaded, copied and removed. For everything else it calls the functions in this file, which
//! `MODULE` lists.

mod commands;
mod jobs;
mod keys;
mod settings;
mod types;

use reco_base::error::Result;
use reco_core::host::{Host, set_host};
use reco_server::{Context, Event, Info, Keyspace, Module};

/// The module's name and version, and the functions that the server calls outside commands.
static MODULE: Module = Module {
    name: c"reco",
    version: 100,
    start,
    tick,
    event,
    rename_requested: types::note_rename_request,
    info,
};

reco_server::entry_point!(MODULE);

/// Registers the settings, data types and commands, as the server loads the module.
fn start(context: &Context) -> Result<()> {
    set_host(Host { give_way: jobs::give_way_if_worker, free_large: reco_server::free_large });
    settings::register(context)?;
    types::register_types(context)?;
    context.register_commands(commands::TABLE)
}

/// Does one tick of background work on the main thread.
fn tick(context: &Context) {
    reco_server::with_tick_keyspace(jobs::resume_unfinished);
    jobs::tick(context);
}

/// Reacts to an event in the server. It stops the jobs whose data is no longer what they started with, follows renamed
/// keys, and plans the repair of indexes that a restart or a failover has left unfinished.
fn event(keyspace: &mut Keyspace, event: Event) {
    match event {
        Event::RoleChanged => {
            jobs::interrupt(keyspace, "the server's role changed", |_| true);
            jobs::plan_resumption(keyspace);
        }
        Event::Loading => jobs::interrupt(keyspace, "the server is loading other data", |_| true),
        Event::Flushed(db) => {
            jobs::interrupt(keyspace, "the database was flushed", |ours| db.is_none_or(|db| db == ours));
            types::forget_all_splits();
        }
        Event::Swapped(a, b) => {
            jobs::interrupt(keyspace, "the database was swapped", |ours| ours == a || ours == b)
        }
        Event::RenamedTo(key) => types::note_key(&keyspace.inspect(key)),
        Event::Loaded { may_have_missed_renames } => {
            if may_have_missed_renames {
                types::find_renamed(keyspace);
            }
            jobs::plan_resumption(keyspace);
        }
    }
}

/// Writes the fields of `INFO reco`.
fn info(context: &Context, info: &Info) {
    jobs::describe_jobs(context, info);
    keys::describe_lookups(info);
    info.field("pages_cut_short", commands::pages_cut_short());
    info.field("feed_cache_bytes", reco_core::feed::bytes_cached());
}
