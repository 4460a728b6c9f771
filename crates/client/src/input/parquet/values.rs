//! Spells a Parquet value as JSON.

use parquet::record::Field;
use serde::{Serialize, Serializer};

/// A Parquet value that serializes as the JSON which the reader of index files expects.
#[derive(Clone, Copy)]
pub struct AsJson<'a> {
    pub field: &'a Field,
    /// Whether the file's schema has a column of UUIDs. A value does not tell its own type, so every value of 16
    /// bytes is then spelled as a UUID.
    pub has_uuids: bool,
}

fn uuid_text(bytes: &[u8]) -> String {
    let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
}

impl Serialize for AsJson<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let inner = |field| Self { field, ..*self };
        match self.field {
            Field::Null => out.serialize_none(),
            Field::Bool(value) => value.serialize(out),
            Field::Byte(value) => value.serialize(out),
            Field::Short(value) => value.serialize(out),
            Field::Int(value) => value.serialize(out),
            Field::Long(value) => value.serialize(out),
            Field::UByte(value) => value.serialize(out),
            Field::UShort(value) => value.serialize(out),
            Field::UInt(value) => value.serialize(out),
            Field::ULong(value) => value.serialize(out),
            Field::Float16(value) => value.to_f32().serialize(out),
            Field::Float(value) => value.serialize(out),
            Field::Double(value) => value.serialize(out),
            Field::Str(text) => text.serialize(out),
            Field::Bytes(bytes) if self.has_uuids && bytes.len() == 16 => {
                uuid_text(bytes.data()).serialize(out)
            }
            // Some writers store strings as plain bytes. Bytes that are not UTF-8 become an array of numbers.
            Field::Bytes(bytes) => match str::from_utf8(bytes.data()) {
                Ok(text) => text.serialize(out),
                Err(_) => bytes.data().serialize(out),
            },
            Field::Group(row) => {
                out.collect_map(row.get_column_iter().map(|(name, field)| (name, inner(field))))
            }
            Field::ListInternal(list) => out.collect_seq(list.elements().iter().map(inner)),
            Field::MapInternal(map) => {
                out.collect_map(map.entries().iter().map(|(key, value)| (inner(key), inner(value))))
            }
            // The crate prints a decimal with a point and all the places of its column, so only zeros after the
            // point are trimmed.
            Field::Decimal(_) => {
                self.field.to_string().trim_end_matches('0').trim_end_matches('.').serialize(out)
            }
            date_or_time => out.collect_str(date_or_time),
        }
    }
}
