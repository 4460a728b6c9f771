//! Before a load in a cluster, gives a shard to each primary that has gained slots but has none.
//!
//! Every shard knows the row keys of its whole file. Without one, a primary could not remove the stale
//! row keys that came to it with its slots, and would have no current version for the shrink guard.

use crate::names::without_shard;
use crate::output::{Progress, grouped};
use crate::server::{Node, Primaries};
use anyhow::{Context, Result, bail, ensure};
use reco_core::index::{Description, RowKeys};
use redis::{cmd, from_redis_value};

/// A copy that was made: the node's name, and the key there.
pub type ShardCopy = (String, String);

/// The key's value, and its TTL as `RESTORE` takes it.
fn dump(node: &mut Node, key: &str) -> Result<(Vec<u8>, i64)> {
    let value: Option<Vec<u8>> = from_redis_value(node.call(cmd("DUMP").arg(key))?)?;
    let ttl: i64 = from_redis_value(node.call(cmd("PTTL").arg(key))?)?;
    ensure!(ttl == -1 || ttl > 0, "{key} has expired");
    Ok((value.with_context(|| format!("{key} has gone"))?, ttl.max(0)))
}

fn restore(node: &mut Node, index: &str, (value, ttl): &(Vec<u8>, i64)) -> Result<String> {
    let key = node.shard_key(index).context("it has no slot")?;
    let reply = node.upload(&["RESTORE".into(), key.clone(), ttl.to_string()], value, |_| {})?;
    reply.map(|_| key).context("it hung up on the shard, which may be over its limits")
}

/// Each primary's key for a shard of `index`, if it has one; nothing for a primary that does not answer.
fn locate(primaries: &mut Primaries, index: &str) -> Vec<Option<Option<String>>> {
    let is_shard = |key: &String| key != index && without_shard(key) == index;
    primaries.each(|node| node.index_keys().ok().map(|keys| keys.into_iter().find(is_shard)))
}

pub fn exist(primaries: &mut Primaries, index: &str) -> bool {
    locate(primaries, index).iter().flatten().any(Option::is_some)
}

/// Only its owner knows of a whole index, so the other primaries would load their shards all the same.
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

pub fn spread(primaries: &mut Primaries, index: &str, progress: &Progress) -> Vec<ShardCopy> {
    let shards = locate(primaries, index);
    let (mut holders, mut lacking) = (Vec::new(), Vec::new());
    for (node, shard) in primaries.nodes.iter_mut().zip(shards) {
        match shard {
            Some(Some(key)) => holders.push((node, key)),
            Some(None) => lacking.push(node),
            // It is named when its load fails.
            None => {}
        }
    }
    if lacking.is_empty() {
        return Vec::new();
    }
    let Some((holder, key)) = holders.first_mut() else { return Vec::new() };
    let shard =
        dump(holder, key).map_err(|error| format!("{} does not give its shard: {error:#}", holder.name));
    let (mut copies, mut failures) = (Vec::new(), Vec::new());
    for node in lacking {
        let restored = match &shard {
            Ok(shard) => restore(node, index, shard).map_err(|error| format!("{error:#}")),
            Err(error) => Err(error.clone()),
        };
        match restored {
            Ok(key) => copies.push((node.name.clone(), key)),
            Err(error) => failures.push((node.name.clone(), error)),
        }
    }
    for (nodes, error) in grouped(failures) {
        progress.warn(&format!(
            "cannot copy a shard of {index} to {}, so stale row keys there stay until they expire, \
             and the shrink guard there has no live version to compare the file with: {error}",
            nodes.join(", ")
        ));
    }
    copies
}

/// Takes back the copies for a load that changed nothing. One that stays is merely outdated.
pub fn withdraw(primaries: &mut Primaries, copies: &[ShardCopy]) {
    for node in &mut primaries.nodes {
        if let Some((_, key)) = copies.iter().find(|(name, _)| *name == node.name) {
            let _ = node.call(cmd("UNLINK").arg(key));
        }
    }
}
