//! Reco: ranked lists for recommendations, as a Redis module.
//!
//! | folder | job |
//! |---|---|
//! | `server` | the Redis API made safe; all `unsafe` |
//! | `commands` | one file a family: parse wholly, call a model, reply |
//! | `jobs` | background work: the queue, the workers, the main-thread slices |
//! | `ingest` | bytes to rows and a tally |
//! | `index` | packed tables and their versions |
//! | `list` | the ranked list that `TOPN`, `RANK` and `RECOMMEND` read |
//! | `recommend` | the blend |
//! | `board` | leaderboards: scores, members, the rank tree |
//! | `feed` | activity feeds: connections, logs, aggregation, stories |
//! | `collections` | containers that boards and feeds share |
//!
//! `commands` and `jobs` use `server` and the models. The models, from `ingest` down, know nothing
//! of Redis, and take only `prefetch` from `server`.
//!
//! | file | job |
//! |---|---|
//! | `reply`, `json` | a reply described once, and its JSON form |
//! | `record`, `types` | how values are stored, and which are |
//! | `mover` | how a value is defragmented |
//! | `pacing` | how workers make way for the server |
//! | `slot` | a key's slot in a cluster |
//! | `catalog` | the names of the indexes |
//! | `decay`, `number`, `time` | half-lives; numbers as text; the limits of a time |
//! | `settings`, `error` | the `reco.*` settings; the one error type |

mod board;
mod catalog;
mod collections;
mod commands;
mod decay;
mod error;
mod feed;
mod index;
mod ingest;
mod jobs;
mod json;
mod list;
mod mover;
mod number;
mod pacing;
#[cfg(test)]
#[path = "../tests/support/random.rs"]
mod random;
mod recommend;
mod record;
mod reply;
// Public for its examples of what must not compile.
#[doc(hidden)]
pub mod server;
mod settings;
mod slot;
mod time;
mod types;

use server::{Context, Event, Info, Keyspace, Module, prefetch, prefetch_one};

static MODULE: Module = Module {
    name: c"reco",
    version: 100,
    start,
    tick: jobs::tick,
    event,
    rename_requested: catalog::note_rename_request,
    info,
};

fn start(context: &Context) -> error::Result<()> {
    index::free_large_tables_with(server::free_large);
    settings::register(context)?;
    types::register(context)?;
    context.register_commands(commands::TABLE)
}

fn event(keyspace: &mut Keyspace, event: Event) {
    match event {
        Event::RoleChanged => jobs::interrupt(keyspace, "the server's role changed", |_| true),
        Event::Loading => jobs::interrupt(keyspace, "the server is loading other data", |_| true),
        Event::Flushed(db) => {
            jobs::interrupt(keyspace, "the database was flushed", |ours| db.is_none_or(|db| db == ours))
        }
        Event::Swapped(a, b) => {
            jobs::interrupt(keyspace, "the database was swapped", |ours| ours == a || ours == b)
        }
        Event::RenamedTo(key) => catalog::note_if_index(&keyspace.inspect(key)),
        Event::LoadedUnwatched => catalog::find_departed(keyspace),
    }
}

fn info(context: &Context, info: &Info) {
    jobs::describe(context, info);
    commands::describe(info);
    info.field("feed_cache_bytes", feed::bytes_cached());
}
