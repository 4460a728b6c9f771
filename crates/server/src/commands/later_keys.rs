//! The keys that a call names after its first, as in `NOTIN key`.
//!
//! No key spec can describe them, so the server finds them by running the command's own parser. It makes
//! a context for that, and frees it afterwards, which is unsafe in two places:
//!
//! - Redis 8 with I/O threads, and Valkey in a cluster, ask on an I/O thread. The context then corrupts the
//!   count of nested calls, on which all replication depends.
//! - During an atomic slot migration, Redis asks for the keys of each command as it replicates that command.
//!   Freeing the context replicates the command again, until the stack overflows. Only writes are replicated.
//!
//! In both cases the server is told of the first key alone, and the module does for the others what the
//! server would.

use crate::acl::grant_of_call;
use crate::api::{Context, Flag, OK, Text, can_read, is_redis_before, is_valkey};
use reco_base::args::Access;
use reco_base::error::{Result, fail};
use reco_base::slot::slot_of;
use redis_module::raw;
use smallvec::SmallVec;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

static SERVER_FINDS_KEYS_OF_READS: AtomicBool = AtomicBool::new(false);
static SERVER_FINDS_KEYS_OF_WRITES: AtomicBool = AtomicBool::new(false);

/// `first_key` is what the command does with its first key, which tells a read from a write.
pub(crate) fn server_finds_them(first_key: Access) -> bool {
    match first_key {
        Access::Read => SERVER_FINDS_KEYS_OF_READS.load(Relaxed),
        Access::Write | Access::ReadWrite => SERVER_FINDS_KEYS_OF_WRITES.load(Relaxed),
    }
}

/// Called once, before the commands are registered.
pub(crate) fn decide_who_finds_them(context: &Context) {
    let asks_on_io_threads = if is_valkey() {
        // Valkey can be given I/O threads while it runs.
        context.is(Flag::Cluster)
    } else {
        // Thread 0 is the main one.
        !is_redis_before(8, 0) && context.server_info(c"threads").text(c"io_thread_1").is_some()
    };
    let asks_while_replicating = context.is(Flag::Cluster) && !is_redis_before(8, 4);
    SERVER_FINDS_KEYS_OF_READS.store(!asks_on_io_threads, Relaxed);
    SERVER_FINDS_KEYS_OF_WRITES.store(!asks_on_io_threads && !asks_while_replicating, Relaxed);
}

/// Checks permissions and slots, and has a client-side cache track the keys.
pub(crate) fn check(context: &Context, words: &[Text], keys: &[(usize, Access)]) -> Result<()> {
    let (_, first_key) = keys[0];
    if server_finds_them(first_key) || context.is_replayed() {
        return Ok(());
    }
    let mut grant = grant_of_call(context, words);
    for &(position, access) in &keys[1..] {
        grant.require(context, access, &words[position])?;
    }
    let names: SmallVec<[&Text; 8]> = keys.iter().map(|&(position, _)| &words[position]).collect();
    let in_cluster = context.is(Flag::Cluster);
    if in_cluster {
        let slot = slot_of(names[0].bytes());
        if names[1..].iter().any(|name| slot_of(name.bytes()) != slot) {
            fail!(CrossSlot, "Keys in request don't hash to the same slot");
        }
    }
    if (in_cluster || may_be_tracked(context)) && !can_read(context, &names) {
        fail!(TryAgain, "Multiple keys request during rehashing of slot");
    }
    Ok(())
}

/// False for a connection that keeps no client-side cache. A script has no connection of its own.
fn may_be_tracked(context: &Context) -> bool {
    // SAFETY: the structure holds only integers.
    let mut client: raw::RedisModuleClientInfo = unsafe { std::mem::zeroed() };
    client.version = 1;
    // SAFETY: the context is valid, and the structure is of the version that it names.
    let status = unsafe {
        api!(RedisModule_GetClientInfoById)(
            (&raw mut client).cast(),
            api!(RedisModule_GetClientId)(context.0),
        )
    };
    status != OK || client.flags & raw::REDISMODULE_CLIENTINFO_FLAG_TRACKING as u64 != 0
}
