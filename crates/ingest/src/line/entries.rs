//! A line's list: `67890:0.85,11223:0.72` or `12345,67890`.

use super::fault::{Fault, bad};
use super::ids::check_id;
use super::words::trim;
use crate::options::IdMode;
use crate::presets::Kind;
use reco_base::error::quoted;
use reco_base::number;
use reco_core::index::{Batch, Interner, Tag};
use smallvec::SmallVec;

const IDS_AT_ONCE: usize = 32;

pub struct ListParser<'a> {
    pub kind: Kind,
    pub mode: IdMode,
    pub interner: &'a Interner,
}

/// How Hive, SQL exports, pandas, R and spreadsheets write a missing value.
pub fn is_null(list: &[u8]) -> bool {
    const NULLS: [&str; 9] = ["", "\\N", "null", "nan", "none", "NA", "N/A", "#N/A", "<NA>"];
    const LONGEST: usize = 4;
    list.len() <= LONGEST && NULLS.iter().any(|null| list.eq_ignore_ascii_case(null.as_bytes()))
}

impl ListParser<'_> {
    /// Adds the list's entries to the batch's open row.
    pub fn parse(&self, list: &[u8], batch: &mut Batch) -> Result<(), Fault> {
        if !is_null(list) && self.plain_entries(list, batch).is_none() {
            batch.drop_row();
            for entry in list.split(|&byte| byte == b',') {
                self.any_entry(entry, batch)?;
            }
        }
        let (ids, scores) = batch.open_row();
        if scores.len() == ids || (scores.is_empty() && self.kind == Kind::Interest) {
            return Ok(());
        }
        Err(Fault::Bad(why_a_score_is_missing(list)))
    }

    /// The usual list, with no spaces and no faults; any other gives `None`. An id met before needs no
    /// checking.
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
                        None if trim(id).len() < id.len() => return None,
                        None => batch.push_unknown(&check_id(id, self.mode).ok()?),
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

fn why_a_score_is_missing(list: &[u8]) -> String {
    let entries: Vec<_> =
        list.split(|&byte| byte == b',').map(trim).filter(|entry| !entry.is_empty()).collect();
    let unscored = entries.iter().position(|entry| !entry.contains(&b':')).unwrap_or(0);
    let entry = entries.get(unscored).copied().unwrap_or(list);
    // `7:0,85` reads as `7:0` and `85`.
    if let Some(&before) = entries[..unscored].last()
        && !before.contains(&b'.')
        && entry.iter().all(u8::is_ascii_digit)
    {
        let both = [before, entry].join(&b',');
        return format!("{} has a decimal comma or lacks a score; write scores as 0.85", quoted(both));
    }
    format!("{} has no score; write id:score", quoted(entry))
}

/// The finite score that ends at the next comma, and its length.
#[inline]
fn plain_score(rest: &[u8]) -> Option<(f64, usize)> {
    if let Some((value, len)) = number::leading_decimal(rest)
        && matches!(rest.get(len), None | Some(b','))
    {
        return Some((value, len));
    }
    let len = memchr::memchr(b',', rest).unwrap_or(rest.len());
    let value = number::parse(&rest[..len])?;
    if value.is_finite() { Some((value, len)) } else { None }
}

/// The bytes before the first `:` or `,`.
#[inline]
fn id_len(rest: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 255;
    if let Some(&word) = rest.first_chunk() {
        // Eight bytes at once, which is quicker than a call for so short a search. The lowest set bit
        // marks the first byte that is equal.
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
