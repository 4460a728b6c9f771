//! `RECO.CATALOG.SET`, `INCR`, `REM` and `GET`, which change and read single items of a catalogue.
//!
//! Each write is also noted for any load of the same key that has not finished, so that the load does not lose it.

use super::write::{Outcome, Replication, Write};
use crate::jobs::note_for_loads;
use crate::types::{Model, live_table};
use reco_base::error::{Result, fail, quoted};
use reco_base::record::Stored;
use reco_base::reply::Written;
use reco_core::catalog::{Catalog, Edit, Table, field_name, json_of};
use reco_core::expression::Number;
use reco_protocol::reports::{CatalogInfo, FieldTypes};
use reco_server::{Access, Call};

/// `RECO.CATALOG.SET key (id json)…`
pub fn set(call: &mut Call) -> Result<()> {
    let (key, words) = call.parse(|args| Ok((args.key("key", Access::Write)?, args.rest())))?;
    let (items @ [_, ..], []) = words.as_chunks::<2>() else { fail!("each id needs a JSON object after it") };
    let (added, edits) = Write::new(key, c"reco.catalog.set").or_create(call, |catalog: &mut Catalog| {
        let edits =
            catalog.live.edits_from_json(items.iter().map(|[id, json]| [id.bytes(), json.bytes()]))?;
        Ok(Outcome::changed((catalog.live.apply(&edits)?, edits), Replication::Verbatim))
    })?;
    note_for_loads(call, key, |journal| edits.iter().for_each(|edit| journal.note(edit)));
    call.reply(added)
}

/// `RECO.CATALOG.INCR key id field amount`
pub fn increment(call: &mut Call) -> Result<()> {
    let (key, id, name, amount) = call.parse(|args| {
        let (key, id, field) = (args.key("key", Access::ReadWrite)?, args.bytes("id")?, args.bytes("field")?);
        let text = args.bytes("amount")?;
        let Some(amount) = Number::spelled_by(text).filter(|amount| amount.as_real().is_finite()) else {
            fail!("amount must be a finite number, not {}", quoted(text));
        };
        Ok((key, id, field_name(field)?, amount))
    })?;
    let result = Write::new(key, c"reco.catalog.incr").or_create(call, |catalog: &mut Catalog| {
        Ok(Outcome::changed(catalog.live.increment(id, &name, amount)?, Replication::Verbatim))
    })?;
    note_for_loads(call, key, |journal| journal.note_increment(id, &name, amount, result));
    call.reply(Written(|out| match result {
        Number::Integer(integer) => out.integer(integer),
        Number::Large(integer) => out.text(integer.to_string().as_bytes()),
        Number::Real(real) => out.double(real),
    }))
}

/// `RECO.CATALOG.REM key id…`
pub fn remove(call: &mut Call) -> Result<()> {
    let (key, ids) = call.parse(|args| Ok((args.key("key", Access::Write)?, args.rest())))?;
    let edits: Vec<_> = ids.iter().map(|id| Edit::Remove(id.bytes())).collect();
    let removed = Write::new(key, c"reco.catalog.rem").to_existing(call, |catalog: &mut Catalog| {
        let removed = catalog.live.apply(&edits)?;
        Ok(Outcome::changed_if(removed > 0, removed))
    })?;
    note_for_loads(call, key, |journal| edits.iter().for_each(|edit| journal.note(edit)));
    call.reply(removed.unwrap_or(0))
}

/// `RECO.CATALOG.GET key id…`
pub fn get(call: &mut Call) -> Result<()> {
    let (name, ids) = call.parse(|args| Ok((args.key("key", Access::Read)?, args.rest())))?;
    let key = call.read(name);
    let table = live_table(&key, Catalog::DESCRIPTION)?;
    call.reply(Written(|out| {
        out.array(ids.len());
        for id in ids {
            let json = table.and_then(|table| Some(json_of(table, table.ids().find(id.bytes())?)));
            out.text_or_nil(json.as_deref());
        }
    }))
}

/// Gathers what `RECO.INFO` says about a catalogue. `expires_at` is the key's expiry in Unix milliseconds.
pub fn catalog_info(catalog: &Catalog, expires_at: Option<i64>) -> CatalogInfo {
    let origin = catalog.live.origin.as_ref();
    CatalogInfo {
        bytes: catalog.bytes() as u64,
        items: catalog.live.len() as u64,
        fields: FieldTypes::of(&catalog.live),
        id_column: origin.map(|origin| origin.id_column.clone()),
        loaded_at: origin.map(|origin| origin.loaded_at),
        expires_at,
        staged_items: catalog.staged().map_or(0, Table::len) as u64,
    }
}
