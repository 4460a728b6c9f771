//! Decides under which key a load puts its index on this node of a cluster.

use super::ownership::Ownership;
use crate::types::{IndexType, index_keys};
use reco_base::error::{Result, fail, quoted};
use reco_base::slot::slot_of;
use reco_core::index::{Description, SlotRanges, Version, holds_index};
use reco_server::{Flag, Keyspace, OwnedText, Text};

/// What a load has to do on this node: which key to load into, which rows to keep, and which other keys to remove.
pub struct Placement {
    /// The key to load into, or `None` if no part of the index belongs on this node.
    pub key: Option<OwnedText>,
    /// For a shard, the slots whose rows it keeps. `None` for a whole index.
    pub slots: Option<SlotRanges>,
    /// The other keys on this node that hold the same index, and that the load is to remove. They are shards that have
    /// arrived with their slots, or the whole index if the load makes a shard, or shards if it makes a whole index.
    pub superseded: Vec<OwnedText>,
}

impl Placement {
    /// Decides where the described index goes on this node. Outside a cluster, that is always its index key. Fails if a
    /// key of the index is in a slot that is leaving this node.
    pub fn decide(keyspace: &mut Keyspace, description: &Description) -> Result<Self> {
        let index_key = OwnedText::new(&description.key);
        let Some(ownership) = Ownership::of_this_tick(keyspace)? else {
            return Ok(Self { key: Some(index_key), slots: None, superseded: Vec::new() });
        };
        let mut here = keys_holding(keyspace, &description.key);
        for key in &here {
            require_not_leaving(&ownership, key)?;
        }
        here.retain(|key| ownership.slots.holds(key.bytes()));

        let (key, slots) = if description.stays_whole() {
            require_not_leaving(&ownership, &index_key)?;
            let is_at_home = ownership.slots.holds(index_key.bytes());
            (is_at_home.then_some(index_key), None)
        } else if ownership.slots.is_empty() {
            (None, None)
        } else {
            (key_for_shard(keyspace, &ownership, description, &here), Some(ownership.slots.clone()))
        };
        if let Some(key) = &key {
            here.retain(|other| other.bytes() != key.bytes());
        }
        Ok(Self { key, slots, superseded: here })
    }
}

/// Returns the index's current version as this node has it, if it has one. In a cluster, the node may hold the index
/// under several keys, whole or as shards. The version is then that of the key which was published last.
pub fn current_version_here(keyspace: &mut Keyspace, index_key: &str) -> Option<Version> {
    let in_cluster = keyspace.is(Flag::Cluster);
    let keys = if in_cluster { keys_holding(keyspace, index_key) } else { vec![OwnedText::new(index_key)] };
    let current_in = |name: &OwnedText| {
        let key = keyspace.inspect(name);
        let manifest = key.value::<IndexType>()?.manifest();
        Some((manifest.published_at, manifest.current()?.clone()))
    };
    keys.iter()
        .filter_map(current_in)
        .max_by_key(|&(published_at, _)| published_at)
        .map(|(_, current)| current)
}

/// Returns the keys in the selected database of this node that hold the index, whole or as a shard.
fn keys_holding(keyspace: &mut Keyspace, index_key: &str) -> Vec<OwnedText> {
    let mut keys = index_keys(keyspace);
    keys.retain(|key| holds_index(key.bytes(), index_key));
    keys.retain(|key| {
        let key = keyspace.inspect(key);
        key.value::<IndexType>().is_some_and(|index| index.manifest().key == index_key)
    });
    keys
}

/// Fails if the key's slot is being migrated to another node.
fn require_not_leaving(ownership: &Ownership, key: &Text) -> Result<()> {
    if ownership.leaving.contains(&slot_of(key.bytes())) {
        fail!("the slot of {} is being migrated; load again when it has moved", quoted(key.bytes()));
    }
    Ok(())
}

/// Chooses the key for this node's shard. `here` has the keys on this node that hold the index already. Among the
/// shards there, it prefers one that was cut for the node's present slots, and then the one that was published last. If
/// there is no shard, it makes up a new key.
fn key_for_shard(
    keyspace: &mut Keyspace,
    ownership: &Ownership,
    description: &Description,
    here: &[OwnedText],
) -> Option<OwnedText> {
    let merit = |key: &&OwnedText| {
        let key = keyspace.inspect(key);
        let manifest = key.value::<IndexType>()?.manifest();
        let suits = Ownership::suits(Some(ownership), &description.key, manifest.current()?);
        Some((suits, manifest.published_at))
    };
    let shards = here.iter().filter(|key| key.bytes() != description.key.as_bytes());
    match shards.max_by_key(merit) {
        Some(best) => Some(best.retain()),
        None => ownership.slots.shard_key(&description.key).map(OwnedText::new),
    }
}
