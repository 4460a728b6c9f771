//! Saves a live index as records, and loads it from them.
//!
//! The first record is the settings as JSON. Then come records of ids, records of rows, the fingerprints of the ids
//! that are kept out, and last the blocked ids. Each of those records starts with a byte that tells its kind.
//!
//! Items are saved in the order of their last events, and a record names an item by its position in that order. So the
//! records hold no trace of the sweep, or of the numbers that this server happens to use.

use super::index::LiveIndex;
use super::pair::{ItemNumber, Pair, TOP_GRADE};
use super::row::Row;
use super::settings::Settings;
use crate::list::{Blocking, LONGEST_ID};
use reco_base::error::Result;
use reco_base::mover::Mover;
use reco_base::record::{Put, Reader, Stored, damaged, require};
use reco_base::time::END_OF_TIME;

const IDS: u8 = b'I';
const ROWS: u8 = b'R';
/// The first byte of a record of the ids that are kept out. Format 1 has no such records.
const KEPT_OUT: u8 = b'K';
/// The size in bytes at which a record is ended, and the next one begun.
const RECORD_BYTES: usize = 64 << 10;

/// The most evidence that a stored pair may have. No run of events can take an amount past this bound or the two below
/// it, and no sum of amounts within them overflows.
const MOST_EVIDENCE: f32 = 1e21;
const MOST_LOAN_UNIT: f32 = 1e25;
const MOST_VIEWS: f32 = 1e9;

/// Emits records that start with `tag`, and that together hold what `put` writes for each of the entries.
fn emit_run<T>(
    tag: u8,
    entries: impl Iterator<Item = T>,
    emit: &mut dyn FnMut(&[u8]),
    mut put: impl FnMut(&mut Vec<u8>, T),
) {
    let mut record = vec![tag];
    for entry in entries {
        put(&mut record, entry);
        if record.len() >= RECORD_BYTES {
            emit(&record);
            record.truncate(1);
        }
    }
    if record.len() > 1 {
        emit(&record);
    }
}

impl LiveIndex {
    fn read_kept_out(&mut self, reader: &mut Reader) -> Result<()> {
        self.kept_out.add(u64::from_le_bytes(reader.array()?), self.settings.most_kept_out());
        Ok(())
    }

    fn read_id(&mut self, reader: &mut Reader) -> Result<()> {
        let id = reader.bytes()?;
        let is_valid = (1..=LONGEST_ID).contains(&id.len()) && self.ids.find(id).is_none();
        require(is_valid && self.row_count() < self.settings.max_rows, "a live index's id")?;
        self.add_item(id);
        Ok(())
    }

    /// Reads a reference to an item, and checks that the item exists. An index that is being loaded numbers its items
    /// in the order of the records, so an item's saved position is its number.
    fn read_item(&self, reader: &mut Reader) -> Result<ItemNumber> {
        let item: ItemNumber = reader.uint()?;
        require((item as usize) < self.rows.len() && !self.removals.has(item), "a live index's item")?;
        Ok(item)
    }

    fn read_row_record(&mut self, reader: &mut Reader) -> Result<()> {
        let item = self.read_item(reader)?;
        let mut row = Row {
            pairs: Vec::new(),
            doublings: reader.int()?,
            views: read_amount(reader, MOST_VIEWS)?,
            loan_unit: read_amount(reader, MOST_LOAN_UNIT)?,
            least_lender: read_amount(reader, MOST_EVIDENCE)?,
            events_until_loans: reader.uint()?,
            newcomers_while_full: reader.uint()?,
        };
        let len: usize = reader.uint()?;
        require(len <= self.settings.keep && (0..END_OF_TIME).contains(&row.doublings), "a live row")?;
        let mut pairs = Vec::with_capacity(len);
        for _ in 0..len {
            let (other, grade) = (self.read_item(reader)?, reader.uint()?);
            require(other != item && grade <= TOP_GRADE, "a live row's pair")?;
            pairs.push(Pair::new(other, read_amount(reader, MOST_EVIDENCE)?, grade));
        }
        row.set_pairs(&pairs);

        let weights = || row.pairs.iter().map(|pair| pair.weight(row.loan_unit));
        require(weights().rev().is_sorted() && weights().all(|weight| weight > 0.0), "a live row's order")?;
        pairs.sort_unstable_by_key(|pair| pair.item());
        require(pairs.is_sorted_by(|one, next| one.item() < next.item()), "a live row has an item twice")?;
        self.edit_row(item, |empty| *empty = row);
        Ok(())
    }
}

/// Reads an amount, and refuses one that is negative, NaN or above `most`.
fn read_amount(reader: &mut Reader, most: f32) -> Result<f32> {
    let amount = f32::from_le_bytes(reader.array()?);
    require(amount.is_sign_positive() && amount <= most, "a live row's amount")?;
    Ok(amount)
}

/// Appends a row to a record. `places` gives, by each item's number, its position in the saved order.
fn put_row(record: &mut Vec<u8>, row: &Row, places: &[u32]) {
    record.put_int(row.doublings);
    for amount in [row.views, row.loan_unit, row.least_lender] {
        record.extend(amount.to_le_bytes());
    }
    record.put_uint(row.events_until_loans.into());
    record.put_uint(row.newcomers_while_full.into());
    record.put_uint(row.pairs.len() as u64);
    for pair in &row.pairs {
        record.put_uint(places[pair.item() as usize].into());
        record.put_uint(pair.grade().into());
        record.extend(pair.evidence.to_le_bytes());
    }
}

impl Stored for LiveIndex {
    const FORMAT: u32 = 3;

    fn records(&self, emit: &mut dyn FnMut(&[u8])) {
        emit(&serde_json::to_vec(&self.settings).expect("settings are plain data"));
        let mut places = vec![0; self.rows.len()];
        let mut next_place = 0;
        emit_run(IDS, self.recency.oldest_first(), emit, |record, item| {
            record.put_bytes(self.ids.get(item));
            places[item as usize] = next_place;
            next_place += 1;
        });
        emit_run(ROWS, self.recency.oldest_first(), emit, |record, item| {
            record.put_uint(places[item as usize].into());
            put_row(record, &self.row(item), &places);
        });
        emit_run(KEPT_OUT, self.kept_out.oldest_first(), emit, |record, fingerprint| {
            record.extend(fingerprint.to_le_bytes());
        });
        self.blocked.records(emit);
    }

    fn from_record(record: &[u8]) -> Result<Self> {
        let settings = serde_json::from_slice(record).ok().filter(Settings::are_valid);
        settings.map(Self::new).ok_or_else(|| damaged("a live index's settings"))
    }

    fn apply(&mut self, record: &[u8]) -> Result<()> {
        if Blocking::of_record(record).is_some() {
            return self.blocked.apply(record).map(drop);
        }
        let mut reader = Reader::new(record);
        let read = match reader.byte()? {
            IDS => Self::read_id,
            ROWS => Self::read_row_record,
            KEPT_OUT => Self::read_kept_out,
            _ => return Err(damaged("a live index's record")),
        };
        while !reader.rest.is_empty() {
            read(self, &mut reader)?;
        }
        Ok(())
    }

    fn duplicate(&self) -> Self {
        let mut copy = self.clone();
        // A cloned row has no spare room.
        copy.pair_room = copy.pair_count();
        copy
    }

    fn bytes(&self) -> usize {
        let of_items = self.ids.bytes() + self.rows.bytes() + self.recency.bytes() + self.removals.bytes();
        let of_sets = self.kept_out.bytes() + self.blocked.bytes();
        size_of::<Self>() + of_items + of_sets + self.pair_room * size_of::<Pair>()
    }

    fn allocations(&self) -> usize {
        self.rows.len() + self.ids.allocations() + self.blocked.len()
    }

    fn defragment(&mut self, step: u32, mover: &mut impl Mover) -> bool {
        self.ids.defragment(step, mover);
        self.recency.defragment(step, mover);
        self.removals.defragment(step, mover);
        let Some(row) = self.rows.defragment(step, mover) else { return false };
        mover.vec(&mut row.pairs);
        true
    }
}
