//! Makes sure that a call's *later keys* are checked. They are the keys after its first, as in `NOTIN key`.
//!
//! No key spec can describe later keys, so the server finds them by running the command's own parser. It makes a
//! context for that and frees it afterwards, which is unsafe in two cases:
//!
//! - Redis 8 with I/O threads, and Valkey in a cluster, ask for the keys on an I/O thread. The context then corrupts
//!   the server's count of nested calls, on which all replication depends.
//! - During an atomic slot migration, Redis asks for the keys of each command while it replicates that command. Freeing
//!   the context replicates the command again, and so on until the stack overflows. This only concerns writes, since
//!   reads are not replicated.
//!
//! In both cases, a command declares only its first key to the server. [`check`] then does for the later keys what the
//! server would have done. The same checks serve the keys that no argument names, such as those in a shop's definition.

use super::invalidation::invalidate_soon;
use crate::acl::grant_of_call;
use crate::api::{Context, Flag, Text, can_read, is_redis_before, is_valkey};
use reco_base::args::Access;
use reco_base::error::{Result, fail};
use reco_base::slot::slot_of;
use smallvec::SmallVec;
use std::iter::once;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

static SERVER_FINDS_KEYS_OF_READS: AtomicBool = AtomicBool::new(false);
static SERVER_FINDS_KEYS_OF_WRITES: AtomicBool = AtomicBool::new(false);

/// Returns true if this server can be trusted to find the keys that follow a command's first key, such as those after
/// `NOTIN`. The answer may be different for commands that read and for those that write. `first_key` says which is
/// meant: it is what the command does with its first key.
pub(crate) fn server_finds_them(first_key: Access) -> bool {
    match first_key {
        Access::Read => SERVER_FINDS_KEYS_OF_READS.load(Relaxed),
        Access::Write | Access::ReadWrite => SERVER_FINDS_KEYS_OF_WRITES.load(Relaxed),
    }
}

/// Works out, from the server's release and configuration, whether it can safely find later keys by itself. It is
/// called once, before the commands are registered.
pub(crate) fn decide_who_finds_them(context: &Context) {
    let asks_on_io_threads = if is_valkey() {
        // Valkey can be given I/O threads while it runs, so any node of a cluster may come to have them.
        context.is(Flag::Cluster)
    } else {
        // Thread 0 is the main thread, so there are I/O threads only if there is a thread 1.
        !is_redis_before(8, 0) && context.server_info(c"threads").text(c"io_thread_1").is_some()
    };
    let asks_while_replicating = context.is(Flag::Cluster) && !is_redis_before(8, 4);
    SERVER_FINDS_KEYS_OF_READS.store(!asks_on_io_threads, Relaxed);
    SERVER_FINDS_KEYS_OF_WRITES.store(!asks_on_io_threads && !asks_while_replicating, Relaxed);
}

/// Checks a call's later keys, if the server has not. It fails unless the user may use them and, in a cluster, they are
/// on this node and in the slot of the first key. It also has the caller's client-side cache track them.
///
/// `keys` has the position in `words` of every key, including the first, with what the call does to it.
pub(crate) fn check(context: &Context, words: &[Text], keys: &[(usize, Access)]) -> Result<()> {
    let (_, first_key) = keys[0];
    if server_finds_them(first_key) || context.is_replayed() {
        return Ok(());
    }
    let later: SmallVec<[_; 8]> =
        keys[1..].iter().map(|&(position, access)| (&words[position], access)).collect();
    check_undeclared(context, words, &later, true)
}

/// Checks keys that the server has not been told of, as [`check`] describes. The call's first argument must be a key.
/// The caller's cache is made to track the keys only if the reply `may_be_cached`.
pub(crate) fn check_undeclared(
    context: &Context,
    words: &[Text],
    keys: &[(&Text, Access)],
    may_be_cached: bool,
) -> Result<()> {
    grant_of_call(context, words).require_all(context, keys)?;
    let names: SmallVec<[&Text; 8]> = once(&words[1]).chain(keys.iter().map(|&(key, _)| key)).collect();
    let in_cluster = context.is(Flag::Cluster);
    if in_cluster {
        let slot = slot_of(names[0].bytes());
        if names[1..].iter().any(|name| slot_of(name.bytes()) != slot) {
            fail!(CrossSlot, "Keys in request don't hash to the same slot");
        }
    }
    let is_tracked = may_be_cached && context.may_be_tracked();
    if is_tracked && is_redis_before(7, 2) {
        invalidate_soon(context, &words[1]);
    }
    if (in_cluster || is_tracked) && !can_read(context, &names) {
        fail!(TryAgain, "Multiple keys request during rehashing of slot");
    }
    Ok(())
}
