//! Prepares the shards of a cluster for a load.
//!
//! A primary that has gained its first slots since the last load has no shard. Every shard knows the row keys of
//! its whole file. Without one, that primary could not remove the stale row keys that came with its slots, and
//! would have no current version for `MAXSHRINK` to compare the file with. So the client *lends* it a duplicate
//! of another primary's shard, which the load then replaces.

use crate::caller::Observer;
use crate::datasets::names::without_shard;
use crate::messages::grouped;
use crate::servers::{Node, Primaries};
use anyhow::{Context, Result, bail, ensure};
use reco_core::index::{Description, RowKeys};
use redis::{cmd, from_redis_value};

/// A duplicate of another primary's shard, which a primary that had none was given before a load.
pub struct LentShard {
    node: String,
    key: String,
}

/// What a primary says when it is asked for its shard of an index.
enum Holding {
    /// It has a shard under this key.
    Shard(String),
    NoShard,
    NoAnswer,
}

/// Returns a key's value as `DUMP` gives it, and its TTL as `RESTORE` takes it: in milliseconds, or 0 for no
/// expiry.
fn dump(node: &mut Node, key: &str) -> Result<(Vec<u8>, i64)> {
    let value: Option<Vec<u8>> = from_redis_value(node.call(cmd("DUMP").arg(key))?)?;
    let ttl: i64 = from_redis_value(node.call(cmd("PTTL").arg(key))?)?;
    ensure!(ttl == -1 || ttl > 0, "{key} has expired");
    Ok((value.with_context(|| format!("{key} has gone"))?, ttl.max(0)))
}

/// Stores a dumped shard of `index` on a node, under a key in one of the node's slots, and returns that key.
fn restore(node: &mut Node, index: &str, (value, ttl): &(Vec<u8>, i64)) -> Result<String> {
    // The hash tags of the first million numbers reach every slot.
    let mut keys = (0..1_000_000).map(|tag| format!("{index}{{{tag}}}"));
    let key = keys.find(|key| node.owns(key)).context("it has no slot")?;
    let reply = node.call_with_data(&["RESTORE".into(), key.clone(), ttl.to_string()], value, |_| {})?;
    reply.map(|_| key).context("it hung up on the shard, which may be over its limits")
}

/// Asks each primary for its shard of `index`, and returns the answers in the order of the nodes.
fn locate(primaries: &mut Primaries, index: &str) -> Vec<Holding> {
    let is_shard = |key: &String| key != index && without_shard(key) == index;
    primaries.each(|node| match node.index_keys() {
        Ok(keys) => keys.into_iter().find(is_shard).map_or(Holding::NoShard, Holding::Shard),
        Err(_) => Holding::NoAnswer,
    })
}

/// Whether any primary that answers has a shard of `index`.
pub fn exist(primaries: &mut Primaries, index: &str) -> bool {
    locate(primaries, index).iter().any(|holding| matches!(holding, Holding::Shard(_)))
}

/// Fails if the key of any index in the cluster starts with the row prefix of one of the sharded `indexes`. The
/// node that has such a key refuses the load by itself, but the other primaries cannot see that key, and would
/// load their shards all the same.
pub fn require_no_covered_key(primaries: &mut Primaries, indexes: &[Description]) -> Result<()> {
    if !primaries.is_cluster || indexes.iter().all(Description::stays_whole) {
        return Ok(());
    }
    let keys = primaries.index_keys();
    let sharded = indexes.iter().filter(|index| !index.stays_whole());
    for RowKeys { prefix, .. } in sharded.filter_map(|index| index.row_keys.as_ref()) {
        if let Some(key) = keys.iter().find(|key| key.starts_with(prefix)) {
            bail!("the row prefix {prefix:?} covers the index key {key:?}. Nothing was changed");
        }
    }
    Ok(())
}

/// Gives each primary that has no shard of `index` a duplicate of another primary's, if any has one. A failure is only
/// a warning, since the load can go ahead without.
pub fn lend(primaries: &mut Primaries, index: &str, observer: &dyn Observer) -> Vec<LentShard> {
    let shards = locate(primaries, index);
    let (mut holders, mut lacking) = (Vec::new(), Vec::new());
    for (node, shard) in primaries.nodes.iter_mut().zip(shards) {
        match shard {
            Holding::Shard(key) => holders.push((node, key)),
            Holding::NoShard => lacking.push(node),
            // This node's error is reported when its load fails.
            Holding::NoAnswer => {}
        }
    }
    if lacking.is_empty() {
        return Vec::new();
    }
    let Some((holder, key)) = holders.first_mut() else { return Vec::new() };
    let shard =
        dump(holder, key).map_err(|error| format!("{} does not give its shard: {error:#}", holder.name));
    let (mut lent, mut failures) = (Vec::new(), Vec::new());
    for node in lacking {
        let restored = match &shard {
            Ok(shard) => restore(node, index, shard).map_err(|error| format!("{error:#}")),
            Err(error) => Err(error.clone()),
        };
        match restored {
            Ok(key) => lent.push(LentShard { node: node.name.clone(), key }),
            Err(error) => failures.push((node.name.clone(), error)),
        }
    }
    for (nodes, error) in grouped(failures) {
        observer.warn(&format!(
            "cannot copy a shard of {index} to {}, so stale row keys there stay until they expire, \
             and the shrink guard there has no live version to compare the file with: {error}",
            nodes.join(", ")
        ));
    }
    lent
}

/// Removes the shards that were lent for a load which then changed nothing. A failure is ignored, since a lent shard
/// that stays only shows the index as outdated.
pub fn take_back(primaries: &mut Primaries, lent: &[LentShard]) {
    for node in &mut primaries.nodes {
        if let Some(shard) = lent.iter().find(|shard| shard.node == node.name) {
            let _ = node.call(cmd("UNLINK").arg(&shard.key));
        }
    }
}
