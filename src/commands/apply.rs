//! `RECO.APPLY`, by which the primary or the AOF hands over one record of a stored value. Clients may not use it.

use crate::types::apply_record;
use reco_base::error::{Result, fail};
use reco_server::{Access, Call, KeyEdit};

/// `RECO.APPLY key type format record`
pub fn apply(call: &mut Call) -> Result<()> {
    let (key, kind, format, record) = call.parse(|args| {
        let key = args.key("key", Access::Write)?;
        let kind = args.bytes("type")?;
        let format = args.integer("format", 0..=u32::MAX)?;
        Ok((key, kind, format, args.bytes("record")?))
    })?;
    if !call.is_replayed() {
        fail!("RECO.APPLY is internal; use DUMP and RESTORE to move a key");
    }
    if kind == KeyEdit::TYPE_NAME {
        KeyEdit::from_record(format, record)?.apply(call, key);
    } else {
        let is_announced = apply_record(&mut call.write(key), kind, format, record)?;
        if is_announced {
            call.signal_modified(key);
        }
        call.replicator().replicate_verbatim();
    }
    call.reply(())
}
