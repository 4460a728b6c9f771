//! `RECO.INFO`, which describes a key of any of the module's types, and `RECO.INDEXES`, which lists the keys of one
//! type.

use super::board::describe_board;
use super::catalog::catalog_info;
use super::live::describe_live_index;
use super::shop::{describe_shop, describe_shopper};
use crate::jobs::Ownership;
use crate::types::{
    BoardType, CatalogType, IndexType, Listed, LiveType, NetworkType, PartType, ShopType, ShopperType,
    listed_keys, note_key, wrong_type,
};
use reco_base::error::{Result, fail, quoted};
use reco_base::json::json_if;
use reco_base::record::Stored;
use reco_base::reply::{Bytes, Written};
use reco_core::index::{Counts, Index};
use reco_protocol::reports::IndexInfo;
use reco_server::{Access, Call, Flag, KeyType};
use std::time::Instant;

/// The words that `TYPE` takes, which are the types as `RECO.INFO` names them.
const LISTED_TYPES: [(&str, Listed); 6] = [
    ("INDEX", Listed::LoadedIndex),
    ("LIVE", Listed::LiveIndex),
    ("CATALOG", Listed::Catalog),
    ("FEED", Listed::Network),
    ("PART", Listed::Part),
    ("SHOP", Listed::Shop),
];

/// `RECO.INDEXES [TYPE INDEX|LIVE|CATALOG|FEED|PART|SHOP]`
pub fn indexes(call: &mut Call) -> Result<()> {
    let kind = call.parse(|args| {
        if args.option("TYPE")? { args.choice("TYPE", &LISTED_TYPES) } else { Ok(Listed::LoadedIndex) }
    })?;
    let mut keys = listed_keys(call, kind);
    // If the `CLUSTER` command cannot be used, this node cannot tell which slots it serves, and lists all the keys.
    if let Ok(Some(ownership)) = Ownership::read(call) {
        keys.retain(|key| ownership.lets_clients_reach(key.bytes()));
    }
    let grant = call.user().grant(call, call.db());
    let visible = keys.iter().filter(|key| grant.may_see(call, key));
    call.reply(visible.map(|key| Bytes(key.bytes())).collect::<Vec<_>>())
}

/// `RECO.INFO key [JSON]`
pub fn info(call: &mut Call) -> Result<()> {
    let (name, as_json) = call.parse(|args| Ok((args.key("key", Access::Read)?, args.keyword("JSON"))))?;
    // Monitors call this all the time, so it must not count as a use of the key for eviction.
    let key = call.read_untouched(name);
    // The value may have been renamed to this key in a way that the module could not see.
    note_key(&key);
    if let Some(index) = key.value::<IndexType>() {
        let ownership = if index.is_shard() { Ownership::read(call)? } else { None };
        call.reply(json_if(as_json, index_info(index, call.is(Flag::Replica), ownership.as_ref())))
    } else if let Some(index) = key.value::<LiveType>() {
        call.reply(json_if(as_json, Written(|out| describe_live_index(out, index, key.expiry()))))
    } else if let Some(board) = key.value::<BoardType>() {
        call.reply(json_if(as_json, Written(|out| describe_board(out, board))))
    } else if let Some(catalog) = key.value::<CatalogType>() {
        call.reply(json_if(as_json, catalog_info(catalog, key.expiry())))
    } else if let Some(network) = key.value::<NetworkType>() {
        call.reply(json_if(as_json, network.info()))
    } else if let Some(part) = key.value::<PartType>() {
        call.reply(json_if(as_json, Written(|out| part.describe(out))))
    } else if let Some(shop) = key.value::<ShopType>() {
        call.reply(json_if(as_json, Written(|out| describe_shop(out, shop, key.expiry()))))
    } else if let Some(shopper) = key.value::<ShopperType>() {
        call.reply(json_if(as_json, Written(|out| describe_shopper(out, shopper, key.expiry()))))
    } else if key.kind() == KeyType::Missing {
        fail!("no such key {}", quoted(name.bytes()))
    } else {
        Err(wrong_type(key.name, "an index, a catalogue, a board, a feed network, a shop or a shopper"))
    }
}

/// Gathers what `RECO.INFO` says about a loaded index. For a shard, `ownership` has the slots that this node serves.
fn index_info(index: &Index, on_replica: bool, ownership: Option<&Ownership>) -> IndexInfo {
    let manifest = index.manifest();
    let current = manifest.current();
    let counts = index.current().map_or(Counts::default(), |view| view.counts);
    let row_keys = current.and_then(|current| current.row_keys.as_ref());
    let outdated =
        manifest.versions.iter().filter(|version| !Ownership::suits(ownership, &manifest.key, version));
    IndexInfo {
        bytes: index.bytes() as u64,
        version: manifest.current.clone(),
        versions: manifest.versions.iter().map(|version| version.label.clone()).collect(),
        rows: counts.rows as u64,
        entries: counts.entries as u64,
        loaded_at: current.map(|current| current.loaded_at),
        published_at: current.map(|_| manifest.published_at),
        expires_at: manifest.expiry(),
        state: index.state(on_replica, Instant::now()),
        row_prefix: manifest.published().map(|row_keys| row_keys.prefix),
        staged_chunks: index.staged_chunks() as u64,
        shard_of: if index.is_shard() { Some(manifest.key.clone()) } else { None },
        foreign: counts.foreign as u64,
        digests: manifest.digest_texts(),
        outdated: outdated.map(|version| version.label.clone()).collect(),
        ids_only: row_keys.is_some_and(|keys| !keys.has_scores).into(),
        keyed_by: current.map(|current| if current.is_for_users { "users" } else { "items" }.into()),
        ttl: current.map(|current| current.ttl),
        blocked: index.blocked().len() as u64,
        patched_at: current.and_then(|current| Some(current.patch.as_ref()?.patched_at)),
        previous: manifest.previous().map(|previous| previous.label.clone()),
    }
}
