//! `RECO.APPLY`: one record of a stored value, from the primary or the AOF.

use crate::board::Board;
use crate::error::{Result, fail, quoted};
use crate::feed::Network;
use crate::index::Index;
use crate::server::{Access, Call, KeyEdit, KeyType, Native, Text};
use crate::types::wrong_type;

/// RECO.APPLY key type format record
pub fn apply(call: &mut Call) -> Result<()> {
    let (key, kind, format, record) = call.parse(|args| {
        let key = args.key("key", Access::Write)?;
        Ok((key, args.bytes("type")?, args.integer("format", 0..=u32::MAX)?, args.bytes("record")?))
    })?;
    if !call.is_replayed() {
        fail!("RECO.APPLY is internal; use DUMP and RESTORE to move a key");
    }
    match kind {
        _ if kind == Board::data_type().name.to_bytes() => apply_to::<Board>(call, key, format, record),
        _ if kind == Index::data_type().name.to_bytes() => apply_to::<Index>(call, key, format, record),
        _ if kind == Network::data_type().name.to_bytes() => apply_to::<Network>(call, key, format, record),
        KeyEdit::TYPE_NAME => {
            KeyEdit::from_record(format, record)?.apply(call, key);
            call.reply(())
        }
        _ => fail!("type {} needs a newer reco module", quoted(kind)),
    }
}

fn apply_to<T: Native>(call: &mut Call, name: &Text, format: u32, record: &[u8]) -> Result<()> {
    T::check_format(format)?;
    let mut key = call.write(name);
    match (key.kind(), key.value_mut::<T>()) {
        (_, Some(value)) => value.apply(record)?,
        (KeyType::Missing, None) => key.set_value(T::from_record(record)?),
        _ => return Err(wrong_type(&key, "a value of this type")),
    }
    drop(key);
    call.signal_modified(name);
    call.replicator().replicate_verbatim();
    call.reply(())
}
