//! `RECO.INFO` and `RECO.INDEXES`.

use crate::board::Board;
use crate::error::{Result, fail, quoted};
use crate::feed::Network;
use crate::index::{Index, Table};
use crate::jobs::Ownership;
use crate::record::Stored;
use crate::reply::{Bytes, Field, Writer, Written, json_if};
use crate::server::{Access, Call, Flag, KeyType, User};
use crate::types::wrong_type;

/// RECO.INDEXES
pub fn indexes(call: &mut Call) -> Result<()> {
    call.parse(|_| Ok(()))?;
    let keys = crate::catalog::index_keys(call);
    let grant = User::calling(call).grant(call, call.db());
    let visible = keys.iter().filter(|key| grant.may_see(call, key));
    call.reply(visible.map(|key| Bytes(key.bytes())).collect::<Vec<_>>())
}

/// RECO.INFO key [JSON]
pub fn info(call: &mut Call) -> Result<()> {
    let (name, as_json) = call.parse(|args| Ok((args.key("key", Access::Read)?, args.keyword("JSON"))))?;
    // Monitors ask this all the time, which must not make the key look used.
    let key = call.read_untouched(name);
    if let Some(index) = key.value::<Index>() {
        // In case it was renamed in a way that the module cannot see.
        crate::catalog::note(name.bytes(), index);
        let ownership = if index.is_shard() { Ownership::read(call)? } else { None };
        call.reply(json_if(
            as_json,
            Written(|out| describe_index(out, index, call.is(Flag::Replica), ownership.as_ref())),
        ))
    } else if let Some(board) = key.value::<Board>() {
        call.reply(json_if(as_json, Written(|out| super::board::describe(out, board))))
    } else if let Some(network) = key.value::<Network>() {
        call.reply(json_if(as_json, Written(|out| super::feed_reads::describe(out, network))))
    } else if key.kind() == KeyType::Missing {
        fail!("no such key {}", quoted(name.bytes()))
    } else {
        Err(wrong_type(&key, "an index, a board or a feed network"))
    }
}

fn describe_index(out: &mut dyn Writer, index: &Index, on_replica: bool, ownership: Option<&Ownership>) {
    let manifest = index.manifest();
    let (live, table) = (manifest.live(), index.live());
    let outdated =
        manifest.versions.iter().filter(|version| !Ownership::suits(ownership, &manifest.family, version));
    let shards = manifest.versions.iter().filter_map(|version| version.shard.as_ref());
    let of_shard: [Field; _] = [
        ("shard_of", &manifest.family.index_key()),
        ("foreign", &table.map_or(0, Table::foreign_rows)),
        ("digests", &shards.map(|shard| format!("{:016x}", shard.digest)).collect::<Vec<_>>()),
        ("outdated", &outdated.map(|version| &version.label).collect::<Vec<_>>()),
    ];
    let fields: [Field; _] = [
        ("type", &"index"),
        ("bytes", &index.bytes()),
        ("version", &manifest.live),
        ("versions", &manifest.labels()),
        ("rows", &table.map_or(0, Table::own_rows)),
        ("entries", &table.map_or(0, |table| table.shape.entries)),
        ("loaded_at", &live.map(|live| live.loaded_at)),
        ("published_at", &live.map(|_| manifest.published_at)),
        ("expires_at", &manifest.expiry()),
        ("state", &index.state(on_replica)),
        ("row_prefix", &manifest.published().map(|_| manifest.family.row_prefix())),
        ("staged_chunks", &index.staged_chunks()),
    ];
    out.fields(&[&fields[..], if index.is_shard() { &of_shard[..] } else { &[] }].concat());
}
