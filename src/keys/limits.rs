//! Opens the account of one call's work.

use crate::settings::MAX_FILTER_STEPS;
use reco_core::work::Work;

/// Returns a new account, with the limit that `reco.max-filter-steps` sets.
#[inline]
pub fn allowed_work() -> Work {
    Work::within(MAX_FILTER_STEPS.get() as usize)
}
