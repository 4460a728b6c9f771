//! Writes the records that change a periodic board.
//!
//! Each starts with its kind and with the latest period that the primary has reached. So a replica needs neither its
//! clock nor a calendar to apply it.

use super::calendar::Period;
use reco_base::record::Put;

/// The kind of record that has a period, and then members of it with their sort keys, as a plain board stores them.
pub const MEMBERS: u8 = b'P';
/// The kind of record that has the names of members to remove from the periods that a read covers. No saved value has
/// one.
pub const REMOVAL: u8 = b'R';
/// The kind of record that empties the periods that a read covers. No saved value has one.
pub const CLEARING: u8 = b'C';

/// Starts a record of members of `period`. Without members, it only tells of the `latest` period.
pub fn members_record(latest: Period, period: Period) -> Vec<u8> {
    const USUAL_BYTES: usize = 64;
    let mut record = Vec::with_capacity(USUAL_BYTES);
    record.push(MEMBERS);
    record.put_int(latest);
    record.put_int(period);
    record
}

pub fn removal_record<'a>(latest: Period, names: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    let mut record = vec![REMOVAL];
    record.put_int(latest);
    names.for_each(|name| record.put_bytes(name));
    record
}

pub fn clearing_record(latest: Period) -> Vec<u8> {
    let mut record = vec![CLEARING];
    record.put_int(latest);
    record
}
