//! `RECO.APPLY`: one record of a stored value, from the primary or the AOF.

use crate::types::{BoardType, IndexType, LiveType, NetworkType, wrong_type};
use reco_base::error::{Result, fail, quoted};
use reco_base::record::Stored;
use reco_server::{Access, Call, DataType, KeyEdit, KeyType, Text};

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
    match kind {
        _ if kind == BoardType::NAME.to_bytes() => apply_to::<BoardType>(call, key, format, record),
        _ if kind == IndexType::NAME.to_bytes() => apply_to::<IndexType>(call, key, format, record),
        _ if kind == LiveType::NAME.to_bytes() => apply_to::<LiveType>(call, key, format, record),
        _ if kind == NetworkType::NAME.to_bytes() => apply_to::<NetworkType>(call, key, format, record),
        KeyEdit::TYPE_NAME => {
            KeyEdit::from_record(format, record)?.apply(call, key);
            call.reply(())
        }
        _ => fail!("type {} needs a newer reco module", quoted(kind)),
    }
}

fn apply_to<T: DataType>(call: &mut Call, name: &Text, format: u32, record: &[u8]) -> Result<()> {
    T::check_format(format)?;
    let mut key = call.write(name);
    match (key.kind(), key.value_mut::<T>()) {
        (_, Some(value)) => {
            value.apply(record)?;
            T::took_records(value, name.bytes());
        }
        (KeyType::Missing, None) => key.set_value::<T>(T::Value::from_record(record)?),
        _ => return Err(wrong_type(&key, "a value of this type")),
    }
    drop(key);
    call.signal_modified(name);
    call.replicator().replicate_verbatim();
    call.reply(())
}
