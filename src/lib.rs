//! Reco: ranked lists for recommendations, as a Redis module. This crate joins the models to the server.
//!
//! | folder | holds |
//! |---|---|
//! | `commands` | the handlers, by family. Each parses wholly, calls a model or starts a job, and replies |
//! | `jobs` | background work: the queue and its slices, the steps of a load, and the upkeep of values |
//! | `keys` | keys read as lists, filters, seeds and groups |
//! | `types` | the four data types, and the names of their keys that the module remembers |
//!
//! `settings` has the `reco.*` settings. The rest is in `crates/`: the models in `core`, the reading of
//! files in `ingest`, the Redis API in `server`, and what those share in `base`.
//!
//! Nothing here ranks, parses a file or touches a pointer.

mod commands;
mod jobs;
mod keys;
mod settings;
mod types;

use reco_base::error::Result;
use reco_core::host::{Host, set_host};
use reco_server::{Context, Event, Info, Keyspace, Module};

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

fn start(context: &Context) -> Result<()> {
    set_host(Host { give_way: jobs::give_way_if_worker, free_large: reco_server::free_large });
    settings::register(context)?;
    types::register_types(context)?;
    context.register_commands(commands::TABLE)
}

fn tick(context: &Context) {
    reco_server::with_tick_keyspace(jobs::resume_unfinished);
    jobs::tick(context);
}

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

fn info(context: &Context, info: &Info) {
    jobs::describe_jobs(context, info);
    keys::describe_lookups(info);
    info.field("pages_cut_short", commands::pages_cut_short());
    info.field("feed_cache_bytes", reco_core::feed::bytes_cached());
}
