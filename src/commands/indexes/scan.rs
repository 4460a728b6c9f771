//! `RECO.SCAN`, which reads the rows of a loaded or a live index a page at a time.

use crate::types::{AnyIndex, any_index};
use reco_base::error::Result;
use reco_base::reply::Written;
use reco_core::index::{self, LONGEST_LABEL};
use reco_server::{Access, Call};

const DEFAULT_COUNT: usize = 10;

/// `RECO.SCAN index cursor [COUNT n] [VERSION label]`
pub fn scan(call: &mut Call) -> Result<()> {
    let (name, cursor, count, label) = call.parse(|args| {
        let (name, cursor) = (args.key("index", Access::Read)?, args.count("cursor")?);
        let (mut count, mut label) = (DEFAULT_COUNT, None);
        while args.more() {
            if args.option("COUNT")? {
                count = args.integer("COUNT", 1..=isize::MAX as usize)?;
            } else if args.option("VERSION")? {
                label = Some(args.utf8("VERSION", LONGEST_LABEL)?);
            } else {
                return Err(args.unexpected());
            }
        }
        Ok((name, cursor, count, label))
    })?;
    let key = call.read(name);
    let page = match any_index(&key, label, "an index")? {
        AnyIndex::Loaded(index) => index::scan(index, cursor as u64, count, label)?,
        AnyIndex::Live(index) => index.scan(cursor as u64, count)?,
    };
    call.reply(Written(|out| {
        out.array(2);
        // The cursor is sent as text, as the server's own scans send theirs.
        out.word(itoa::Buffer::new().format(page.cursor).as_bytes());
        out.array(page.rows.len());
        for (id, row) in &page.rows {
            out.array(2);
            out.text(id);
            out.text(row);
        }
    }))
}
