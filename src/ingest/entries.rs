//! A line's list: `67890:0.85,11223:0.72` or `12345,67890`.

use super::ids::{Fault, IdMode, bad, check_id, trim};
use crate::error::quoted;
use crate::index::{Batch, Interner, Kind, Tag};
use crate::number;
use smallvec::SmallVec;

const IDS_AT_ONCE: usize = 32;

pub struct ListParser<'a> {
    pub kind: Kind,
    pub mode: IdMode,
    pub interner: &'a Interner,
}

/// How Hive, SQL exports, pandas, R and spreadsheets write a missing value.
pub fn is_null(list: &[u8]) -> bool {
    list.len() <= 4
        && ["", "\\N", "null", "nan", "none", "NA", "N/A", "#N/A", "<NA>"]
            .iter()
            .any(|null| list.eq_ignore_ascii_case(null.as_bytes()))
}

impl ListParser<'_> {
    /// Adds the list's entries to the batch's open row.
    pub fn parse(&self, list: &[u8], batch: &mut Batch) -> Result<(), Fault> {
        if !is_null(list) && self.plain_entries(list, batch).is_none() {
            batch.drop_row();
            list.split(|&byte| byte == b',').try_for_each(|entry| self.any_entry(entry, batch))?;
        }
        let (ids, scores) = batch.open_row();
        if scores.len() == ids || (scores.is_empty() && self.kind == Kind::Interest) {
            return Ok(());
        }
        let entries = list.split(|&byte| byte == b',').map(trim).filter(|entry| !entry.is_empty());
        let unscored = entries.clone().position(|entry| !entry.contains(&b':')).unwrap_or(0);
        let (before, entry) =
            (entries.clone().take(unscored).last(), entries.clone().nth(unscored).unwrap_or(list));
        if before.is_some_and(|before| !before.contains(&b'.')) && entry.iter().all(u8::is_ascii_digit) {
            let both = [before.unwrap_or_default(), entry].join(&b',');
            bad!("{} has a decimal comma or lacks a score; write scores as 0.85", quoted(both));
        }
        bad!("{} has no score; write id:score", quoted(entry))
    }

    /// The usual list, with no spaces and no faults. An id met before needs no checking.
    #[inline(never)]
    fn plain_entries(&self, mut rest: &[u8], batch: &mut Batch) -> Option<()> {
        let mut ids = SmallVec::<[(Tag, &[u8]); IDS_AT_ONCE]>::new();
        while !rest.is_empty() {
            let id;
            (id, rest) = rest.split_at(id_len(rest));
            if let [b':', score @ ..] = rest {
                let (value, len) = plain_score(score)?;
                batch.push_score(value);
                rest = &score[len..];
            }
            rest = rest.get(1..).unwrap_or_default();
            let tag = self.interner.tag(id);
            self.interner.warm(tag);
            ids.push((tag, id));
            if ids.len() == IDS_AT_ONCE || rest.is_empty() {
                for &(tag, id) in &ids {
                    match self.interner.find(tag, id) {
                        Some(number) => batch.push_known(number),
                        None => batch.push_unknown(
                            &check_id(Some(id).filter(|id| trim(id).len() == id.len())?, self.mode).ok()?,
                        ),
                    }
                }
                ids.clear();
            }
        }
        Some(())
    }

    fn any_entry(&self, entry: &[u8], batch: &mut Batch) -> Result<(), Fault> {
        let (id, score) = match memchr::memchr(b':', entry) {
            Some(colon) => (trim(&entry[..colon]), Some(trim(&entry[colon + 1..]))),
            None => (trim(entry), None),
        };
        if id.is_empty() && score.is_none() {
            return Ok(());
        }
        if let Some(score) = score {
            match number::parse(score) {
                Some(value) if value.is_finite() => batch.push_score(value),
                _ if score.is_empty() => bad!("{} has no score; write id:score", quoted(entry)),
                _ if score.contains(&b':') => {
                    bad!(
                        "{} is not id:score; ids hold no ':', and commas separate entries",
                        quoted(trim(entry))
                    )
                }
                _ => bad!("score {} is not a finite number", quoted(score)),
            }
        }
        match self.interner.find(self.interner.tag(id), id) {
            Some(number) => batch.push_known(number),
            None => batch.push_unknown(&check_id(id, self.mode)?),
        }
        Ok(())
    }
}

/// The finite score that ends at the next comma, and its length.
#[inline]
fn plain_score(rest: &[u8]) -> Option<(f64, usize)> {
    number::leading_decimal(rest).filter(|&(_, len)| rest.get(len).is_none_or(|&next| next == b',')).or_else(
        || {
            let len = memchr::memchr(b',', rest).unwrap_or(rest.len());
            Some((number::parse(&rest[..len]).filter(|value| value.is_finite())?, len))
        },
    )
}

/// The bytes before the first `:` or `,`.
#[inline]
fn id_len(rest: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 255;
    if let Some(&word) = rest.first_chunk() {
        // The lowest set bit marks the first byte that is equal.
        let equal = |byte: u8| {
            let differences = u64::from_le_bytes(word) ^ (ONES * u64::from(byte));
            differences.wrapping_sub(ONES) & !differences & (ONES << 7)
        };
        let found = equal(b':') | equal(b',');
        if found != 0 {
            return found.trailing_zeros() as usize / 8;
        }
    }
    memchr::memchr2(b':', b',', rest).unwrap_or(rest.len())
}
