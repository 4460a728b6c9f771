//! Saves a value as records and restores it again, for the unit tests of the stored formats.

use reco_base::error::Result;
use reco_base::record::Stored;

pub fn records_of(value: &impl Stored) -> Vec<Vec<u8>> {
    let mut records = Vec::new();
    value.records(&mut |record| records.push(record.to_vec()));
    records
}

pub fn restored<T: Stored>(records: &[Vec<u8>]) -> Result<T> {
    let mut value = T::from_record(&records[0])?;
    value.apply_all(records[1..].iter().map(Ok))?;
    Ok(value)
}
