//! `RECO.SCAN`, which reads the rows of a loaded or a live index, or the items of a catalogue, a page at a time.

use crate::types::{AnyIndex, CatalogType, any_index};
use reco_base::error::{Result, fail};
use reco_base::reply::Written;
use reco_core::catalog;
use reco_core::index::{self, LONGEST_LABEL};
use reco_server::{Access, Args, Call};

const DEFAULT_COUNT: usize = 10;

/// `RECO.SCAN index cursor [COUNT n] [VERSION label] [ROW id]`
pub fn scan(call: &mut Call) -> Result<()> {
    let (name, cursor, count, label, row) = call.parse(|args| {
        let (name, cursor) = (args.key("index", Access::Read)?, args.text("cursor")?);
        let (mut count, mut label, mut row) = (DEFAULT_COUNT, None, None);
        while args.more() {
            if args.option("COUNT")? {
                count = args.integer("COUNT", 1..=isize::MAX as usize)?;
            } else if args.option("VERSION")? {
                label = Some(args.utf8("VERSION", LONGEST_LABEL)?);
            } else if args.option("ROW")? {
                row = Some(args.bytes("ROW")?);
            } else {
                return Err(args.unexpected());
            }
        }
        if row.is_some() && cursor.bytes() != b"0" {
            fail!("ROW needs the cursor 0");
        }
        Ok((name, cursor, count, label, row))
    })?;
    let key = call.read(name);
    let (cursor, rows) = match (key.value::<CatalogType>(), label) {
        (Some(_), Some(_)) => fail!("a catalogue has no VERSION"),
        (Some(_), None) if row.is_some() => fail!("a catalogue has no ROW; use RECO.CATALOG.GET"),
        (Some(catalog), None) => catalog::scan(&catalog.live, cursor.bytes(), count)?,
        (None, _) => {
            let cursor = Args::new(std::slice::from_ref(cursor)).count("cursor")? as u64;
            let page = match (any_index(&key, label, "an index or a catalogue")?, row) {
                (AnyIndex::Loaded(index), None) => index::scan(index, cursor, count, label)?,
                (AnyIndex::Loaded(index), Some(id)) => index::scan_row(index, id, label)?,
                (AnyIndex::Live(index), None) => index.scan(cursor, count)?,
                (AnyIndex::Live(_), Some(_)) => fail!("a live index has no ROW; use RECO.TOPN with OF"),
            };
            (page.cursor.to_string(), page.rows)
        }
    };
    call.reply(Written(|out| {
        out.array(2);
        // The cursor is sent as text, as the server's own scans send theirs.
        out.word(cursor.as_bytes());
        out.array(rows.len());
        for (id, row) in &rows {
            out.array(2);
            out.text(id);
            out.text(row);
        }
    }))
}
