//! Writes whole items as JSON objects: one, or a page of a scan.

use crate::catalog::storage::{Item, Table};
use crate::expression::{Number, Scalar, Value};
use reco_base::error::{Result, error, quoted};
use reco_base::json::put_string;
use reco_base::number::put_json;
use std::io::Write;

/// The size of the JSON at which a page of a scan ends, however many items were asked for.
const FULL_PAGE_BYTES: usize = 256 << 10;

fn put_value(json: &mut Vec<u8>, value: &Value) {
    match value {
        Value::Scalar(Scalar::Unknown) | Value::Opaque => json.extend_from_slice(b"null"),
        &Value::Scalar(Scalar::Boolean(boolean)) => {
            json.extend_from_slice(if boolean { b"true" } else { b"false" })
        }
        &Value::Scalar(Scalar::Number(Number::Real(real))) => put_json(json, real),
        Value::Scalar(Scalar::Number(integer)) => {
            json.extend_from_slice(itoa::Buffer::new().format(integer.as_integer().unwrap_or(0)).as_bytes())
        }
        Value::Date(date) => write!(json, "\"{date}\"").expect("a Vec takes any write"),
        Value::Text(text) => put_string(json, text),
        Value::List(elements) => {
            json.push(b'[');
            for (at, element) in elements.iter().enumerate() {
                json.extend((at > 0).then_some(b','));
                put_value(json, element);
            }
            json.push(b']');
        }
    }
}

/// An item as a JSON object, without the fields that it lacks.
pub fn json_of(table: &Table, item: Item) -> Vec<u8> {
    let mut json = Vec::with_capacity(256);
    json.push(b'{');
    for column in table.columns() {
        let value = column.value(item);
        if !value.is_unknown() {
            json.extend((json.len() > 1).then_some(b','));
            put_string(&mut json, column.field.name.as_bytes());
            json.push(b':');
            put_value(&mut json, &value);
        }
    }
    json.push(b'}');
    json
}

/// Some items' ids, each with its JSON.
type Objects<'a> = Vec<(&'a [u8], Vec<u8>)>;

/// Gives up to `count` items after a cursor, in the order of their ids, and the cursor for the next page.
///
/// A cursor is `0` at the start and at the end. Any other is `1` and then three digits for each byte of the last id,
/// so it stays right whatever is written meanwhile, and on any server.
pub fn scan<'a>(table: &'a Table, cursor: &[u8], count: usize) -> Result<(String, Objects<'a>)> {
    let byte = |digits: &[u8]| str::from_utf8(digits).ok()?.parse().ok();
    let last_id: Option<Vec<u8>> = match cursor {
        b"0" => Some(Vec::new()),
        [b'1', digits @ ..] => digits.chunks(3).map(byte).collect(),
        _ => None,
    };
    let last_id = last_id.ok_or_else(|| error!("{} is not a cursor of a catalogue", quoted(cursor)))?;
    let ids = table.ids();
    let mut items = ids.items_from(ids.place_after(&last_id)).peekable();
    let (mut objects, mut bytes) = (Objects::new(), 0);
    while let Some(item) = items.next_if(|_| objects.len() < count && bytes < FULL_PAGE_BYTES) {
        let (id, json) = (ids.id(item), json_of(table, item));
        bytes += id.len() + json.len();
        objects.push((id, json));
    }
    let next = match objects.last().filter(|_| items.peek().is_some()) {
        Some((id, _)) => id.iter().fold("1".into(), |cursor: String, byte| cursor + &format!("{byte:03}")),
        None => "0".into(),
    };
    Ok((next, objects))
}
