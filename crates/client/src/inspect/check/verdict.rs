//! Decides which of the facts about a key are problems, and how serious each is.

use super::finding::{Finding, Level, Problem};
use super::subject::Subject;
use crate::datasets::{Dataset, Fault};
use reco_protocol::reports::Audit;

/// The length of an hour in seconds.
const HOUR: u64 = 3600;

/// The two values at which a measure becomes a warning, and a critical finding. A value of 0 turns its level off.
#[derive(Clone, Copy, Debug)]
pub struct Threshold<T> {
    pub warning: T,
    pub critical: T,
}

/// The limits that a check holds each dataset to.
#[derive(Clone, Copy, Debug)]
pub struct Thresholds {
    /// The percentage of an index's row keys that must be present and right.
    pub right_rows: Threshold<f64>,
    /// The seconds after its last load or rollback at which an index is too old.
    pub age: Threshold<u64>,
    /// The seconds that a dataset must at least have left before it expires.
    pub ttl: Threshold<u64>,
}

impl Default for Thresholds {
    /// The limits that suit indexes which are loaded every night.
    fn default() -> Self {
        Self {
            right_rows: Threshold { warning: 0.0, critical: 99.0 },
            age: Threshold { warning: 26 * HOUR, critical: 50 * HOUR },
            ttl: Threshold { warning: 24 * HOUR, critical: 6 * HOUR },
        }
    }
}

impl<T: Copy> Threshold<T> {
    /// Returns the higher of the levels whose value `is_passed`, or `None` if neither is.
    fn level(self, is_passed: impl Fn(T) -> bool) -> Option<Level> {
        if is_passed(self.critical) {
            Some(Level::Critical)
        } else if is_passed(self.warning) {
            Some(Level::Warning)
        } else {
            None
        }
    }
}

impl Thresholds {
    fn judge_rows(&self, audit: Audit) -> Option<(Level, Problem)> {
        let level = self.right_rows.level(|least| audit.ok as f64 * 100.0 < least * audit.rows as f64)?;
        Some((level, Problem::WrongRowKeys(audit)))
    }

    fn judge_age(&self, dataset: &Dataset) -> Option<(Level, Problem)> {
        let age_seconds = dataset.age()?;
        let level = self.age.level(|most| most > 0 && age_seconds >= most)?;
        Some((level, Problem::Old { age_seconds }))
    }

    fn judge_ttl(&self, dataset: &Dataset) -> Option<(Level, Problem)> {
        let ttl_seconds = dataset.ttl()?;
        let level = self.ttl.level(|least| ttl_seconds < least)?;
        Some((level, Problem::Expiring { ttl_seconds }))
    }

    /// Lists all that is wrong with one key, whether or not a threshold applies to it.
    pub(super) fn judge(&self, subject: &Subject) -> Vec<Finding> {
        let mut found = Vec::new();
        if let Some(dataset) = &subject.dataset {
            if dataset.is_interrupted() {
                found.push((Level::Critical, Problem::Interrupted { is_outdated: dataset.is_outdated() }));
            }
            for fault in subject.faults() {
                // Readers still have every row of an outdated index. It only cannot be repaired or rolled back.
                let level =
                    if matches!(fault, Fault::Outdated { .. }) { Level::Warning } else { Level::Critical };
                found.push((level, Problem::Inconsistent(fault)));
            }
            found.extend(subject.audit.and_then(|audit| self.judge_rows(audit)));
            found.extend(self.judge_age(dataset));
            found.extend(self.judge_ttl(dataset));
        } else if subject.is_expected {
            found.push((
                Level::Critical,
                subject.lookup_error.clone().map_or(Problem::Absent, Problem::Unreadable),
            ));
        }
        for error in &subject.failed_loads {
            found.push((Level::Warning, Problem::FailedLoad(error.clone())));
        }
        for error in &subject.audit_errors {
            found.push((Level::Warning, Problem::Unverified(error.clone())));
        }
        let finding = |(level, problem)| Finding { level, key: Some(subject.key.clone()), problem };
        found.into_iter().map(finding).collect()
    }
}
