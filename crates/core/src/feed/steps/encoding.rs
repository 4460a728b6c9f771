//! Turns the values of steps into bytes and back, and checks the kinds of field that several of them have.

use crate::feed::storage::{LONGEST_DATA, LONGEST_NAME};
use reco_base::error::Result;
use reco_base::record::{damaged, require};
use reco_base::time::END_OF_TIME;
use serde::{Deserialize, Serialize};

/// A sequence number from this one on is a stamp. A lower one was copied from a network in one key.
pub const FIRST_STAMP: u64 = 1_000_000_000_000_000;
/// An upper bound on every *stamp*, which is a part's clock in Unix microseconds.
pub const LAST_STAMP: u64 = 1 << 54;

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(128);
    encode_onto(&mut bytes, value);
    bytes
}

pub fn encode_onto(bytes: &mut Vec<u8>, value: &impl Serialize) {
    *bytes = postcard::to_extend(value, std::mem::take(bytes)).expect("a step's values are plain data");
}

pub fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(|_| damaged("a step of a split network"))
}

/// Fails unless a command would accept this as the name of an entity, a verb or a flag.
pub fn require_name(name: &[u8]) -> Result<()> {
    require(
        (1..=LONGEST_NAME).contains(&name.len()) && (name.is_ascii() || str::from_utf8(name).is_ok()),
        "a name",
    )
}

pub(super) fn require_data(data: Option<&[u8]>) -> Result<()> {
    require(data.is_none_or(|data| data.len() <= LONGEST_DATA && str::from_utf8(data).is_ok()), "DATA")
}

pub fn require_time(time: i64) -> Result<()> {
    require((0..END_OF_TIME).contains(&time), "a time")
}
