//! Writes, renews or removes one row key, whichever it needs, and counts that in the job's report and audit.

use super::audit::{Finding, examine};
use super::changes::Earlier;
use super::foreign::is_foreign;
use super::visit::RowKey;
use crate::jobs::runner::{Job, Slice};
use reco_base::error::quoted;
use reco_server::{Expiry, InspectedKey, Text};

/// What stays the same for all the row keys of one job.
pub struct RowWriter<'a> {
    pub job: &'a Job,
    pub expiry: Option<Expiry>,
    /// True if a row also replaces a key that is not the index's own.
    pub overwrites: bool,
    /// True if most keys will have to be written. Each is then opened once, for the comparison and the write together.
    /// Otherwise it is first opened in a way that does not count as a use of the key.
    pub is_likely_wrong: bool,
    /// The quoted name of the first key that was left alone because it belongs to the application.
    pub first_spared: Option<String>,
}

impl RowWriter<'_> {
    /// Makes a key hold its row and expire in time, or removes it if it has no row.
    #[inline]
    pub fn put_right(&mut self, slice: &mut Slice, key: RowKey) {
        let finding = match key.row {
            Some(row) => self.write_if_wrong(slice, &key, row),
            None => remove_if_stale(self.job, slice, key.name),
        };
        self.job.audit.update(|audit| finding.added_to(audit));
        if finding == Finding::WrongExpiry {
            slice.expire(key.name, self.expiry.as_ref());
            slice.count_sent(key.name.bytes().len());
        }
    }

    /// Writes the row unless the key holds it already, and returns how the key was found.
    #[inline]
    fn write_if_wrong(&mut self, slice: &mut Slice, key: &RowKey, row: &Text) -> Finding {
        let compare =
            |open: &mut InspectedKey| examine(open, Some(row), self.expiry.as_ref().map(|expiry| expiry.at));
        let mut found = match (self.is_likely_wrong, key.earlier) {
            (false, _) => Some(compare(&mut slice.inspect(key.name))),
            (true, Earlier::AnotherRow) => Some(Finding::Different),
            (true, _) => None,
        };
        if let Some(finding) = found.filter(|finding| finding.has_its_row()) {
            return finding;
        }
        // The application may have made a key of this name since the job's checks, so that is looked at again too.
        let is_spared = |open: &mut InspectedKey| {
            found.get_or_insert_with(|| compare(open)).has_its_row()
                || (!self.overwrites && is_foreign(open, key.earlier))
        };
        let is_written = slice.set_unless(key.name, row, self.expiry.as_ref(), is_spared);
        let finding = found.unwrap_or(Finding::Different);
        if is_written {
            slice.count_sent(key.bytes);
            self.job.report.borrow_mut().written += 1;
        } else if !finding.has_its_row() {
            self.first_spared.get_or_insert_with(|| quoted(key.name.bytes()));
        }
        finding
    }
}

/// Removes a key that should not exist, unless it belongs to the application, and returns how it was found.
pub fn remove_if_stale(job: &Job, slice: &mut Slice, name: &Text) -> Finding {
    let finding = examine(&mut slice.inspect(name), None, None);
    if finding == Finding::Stale {
        slice.remove(name);
        slice.count_sent(name.bytes().len());
        job.report.borrow_mut().removed += 1;
    }
    finding
}
