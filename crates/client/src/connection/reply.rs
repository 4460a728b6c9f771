//! Reads the server's replies into any type that serde can deserialize.

use anyhow::{Context, Result};
use redis::Value as Resp;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

fn to_json(reply: Resp) -> Value {
    match reply {
        Resp::Int(number) => number.into(),
        Resp::BulkString(bytes) => String::from_utf8_lossy(&bytes).into(),
        Resp::SimpleString(text) => text.into(),
        Resp::Array(items) => items.into_iter().map(to_json).collect(),
        Resp::Map(fields) => {
            let named = |(name, value)| Some((to_json(name).as_str()?.to_owned(), to_json(value)));
            fields.into_iter().filter_map(named).collect()
        }
        _ => Value::Null,
    }
}

const STRANGE: &str = "the server's reply is not what this client expects";

/// Reads a reply in the shape that it has: a number, a text, an array or a RESP3 map.
pub fn plain<T: DeserializeOwned>(reply: Resp) -> Result<T> {
    serde_json::from_value(to_json(reply)).context(STRANGE)
}

/// Reads a struct from an array of alternating names and values, which is how RESP2 sends a map.
pub fn map<T: DeserializeOwned>(reply: Resp) -> Result<T> {
    let flat: Vec<Value> = plain(reply)?;
    let fields = flat.chunks_exact(2).filter_map(|pair| Some((pair[0].as_str()?.into(), pair[1].clone())));
    serde_json::from_value(Value::Object(fields.collect())).context(STRANGE)
}

/// Reads a string of JSON, as a command gives it under the option `JSON`.
pub fn json<T: DeserializeOwned>(reply: Resp) -> Result<T> {
    serde_json::from_str(&plain::<String>(reply)?).context(STRANGE)
}

/// Reads an array of structs, each of which is sent as [`map`] expects.
pub fn maps<T: DeserializeOwned>(reply: Resp) -> Result<Vec<T>> {
    reply.into_sequence().ok().context(STRANGE)?.into_iter().map(map).collect()
}

/// Deserializes a field that is nil or a double. RESP2 sends a double as text.
pub fn optional_double<'de, D: Deserializer<'de>>(field: D) -> Result<Option<f64>, D::Error> {
    Option::<String>::deserialize(field)?.map(|text| text.parse().map_err(D::Error::custom)).transpose()
}
