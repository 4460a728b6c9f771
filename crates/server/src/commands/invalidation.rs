//! Keeps a client-side cache from holding a reply whose keys the server cannot track.
//!
//! Redis 7.0 tracks only the keys among a command's own arguments. A reply that also depends on other keys would stay
//! in the cache however they change. So the command's first key is invalidated as soon as the command has returned,
//! which is when the server starts to track it.

use crate::api::{Context, Locked, OwnedText, Text, guard};
use crate::keys::Keyspace;
use redis_module::raw::RedisModuleCtx;
use std::collections::BTreeSet;
use std::ffi::c_void;

/// The keys that the next timer is to invalidate, each with its database. A timer is set while this is not empty.
static DUE: Locked<BTreeSet<(i32, Vec<u8>)>> = Locked::new(BTreeSet::new());

/// Invalidates a key of the selected database in all client-side caches, once the running command has returned.
pub(super) fn invalidate_soon(context: &Context, key: &Text) {
    let needs_timer =
        DUE.with(context, |due| due.insert((context.db(), key.bytes().to_vec())) && due.len() == 1);
    if needs_timer {
        // SAFETY: the context is valid, and the callback takes no data.
        unsafe { api!(RedisModule_CreateTimer)(context.0, 0, Some(invalidate), std::ptr::null_mut()) };
    }
}

extern "C" fn invalidate(context: *mut RedisModuleCtx, _: *mut c_void) {
    guard(|| {
        let mut keyspace = Keyspace(Context(context));
        for (db, key) in DUE.with(&keyspace, std::mem::take) {
            keyspace.select_db(db);
            keyspace.signal_modified(&OwnedText::new(key));
        }
    });
}
