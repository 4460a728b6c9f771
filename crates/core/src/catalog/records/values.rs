//! Writes and reads one value: a byte that tells its kind, and then its content.

use crate::catalog::storage::{Field, MOST_ELEMENTS, field_name};
use crate::expression::{Date, Number, Scalar, Value};
use reco_base::error::Result;
use reco_base::record::{Put, Reader, damaged, require};

const ABSENT: u8 = 0;
const FALSE: u8 = 1;
const TRUE: u8 = 2;
const INTEGER: u8 = 3;
const LARGE: u8 = 4;
const REAL: u8 = 5;
const DATE: u8 = 6;
const TEXT: u8 = 7;
const LIST: u8 = 8;

#[inline]
pub fn put_value(record: &mut Vec<u8>, value: &Value) {
    match value {
        Value::Scalar(Scalar::Unknown) | Value::Opaque => record.push(ABSENT),
        &Value::Scalar(Scalar::Boolean(boolean)) => record.push(if boolean { TRUE } else { FALSE }),
        &Value::Scalar(Scalar::Number(Number::Integer(integer))) => {
            record.push(INTEGER);
            record.put_int(integer);
        }
        &Value::Scalar(Scalar::Number(Number::Large(integer))) => {
            record.push(LARGE);
            record.put_uint(integer);
        }
        Value::Scalar(Scalar::Number(Number::Real(real))) => {
            record.push(REAL);
            record.extend_from_slice(&real.to_le_bytes());
        }
        Value::Date(date) => {
            record.push(DATE);
            record.put_int(date.to_integer());
        }
        Value::Text(text) => {
            record.push(TEXT);
            record.put_bytes(text);
        }
        Value::List(elements) => {
            record.push(LIST);
            record.put_uint(elements.len() as u64);
            elements.iter().for_each(|element| record.put_bytes(&element.spelling().unwrap_or_default()));
        }
    }
}

/// Reads a value. The caller must still check that its field can hold it.
#[inline]
pub fn read_value<'a>(reader: &mut Reader<'a>) -> Result<Value<'a>> {
    let number = |number| Value::Scalar(Scalar::Number(number));
    Ok(match reader.byte()? {
        ABSENT => Value::UNKNOWN,
        kind @ (FALSE | TRUE) => Value::Scalar(Scalar::Boolean(kind == TRUE)),
        INTEGER => number(Number::Integer(reader.int()?)),
        LARGE => number(Number::Large(reader.uint()?)),
        REAL => Value::Scalar(Scalar::of_real(f64::from_le_bytes(reader.array()?))),
        DATE => Value::Date(Date::from_integer(reader.int()?).ok_or_else(|| damaged("a date"))?),
        TEXT => Value::Text(reader.bytes()?.into()),
        LIST => {
            let len: usize = reader.uint()?;
            require(len <= MOST_ELEMENTS, "a list is too long")?;
            Value::List((0..len).map(|_| Ok(Value::Text(reader.bytes()?.into()))).collect::<Result<_>>()?)
        }
        _ => return Err(damaged("a value of an unknown kind")),
    })
}

/// Fails unless the bytes are a field's name as it is stored.
pub fn checked_name(name: &[u8]) -> Result<&str> {
    let is_stored = |text: &&str| field_name(name).is_ok_and(|stored| stored == **text);
    str::from_utf8(name).ok().filter(is_stored).ok_or_else(|| damaged("a field's name"))
}

pub fn check_names(fields: &[Field]) -> Result<()> {
    fields.iter().try_for_each(|field| checked_name(field.name.as_bytes()).map(drop))
}
