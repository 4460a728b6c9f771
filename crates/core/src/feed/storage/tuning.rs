//! The sizes that trade speed against memory.

use crate::collections::USUAL_LONGEST_RUN;

/// The sizes at which a network changes from one way of working to another. They affect its speed and its
/// memory, and never an answer.
///
/// A server always uses the default. Tests also use tiny sizes, so that a few writes reach every branch.
#[derive(Clone, Copy)]
pub struct Tuning {
    /// The most values in one run of a log or of any other sorted list.
    pub longest_run: u16,
    /// The most activities that are read to work out a log's summary again. Reading a longer log would hold
    /// the server up, so such a log gets looser bounds.
    pub longest_log_read_for_summary: u16,
    /// How many free activity numbers are tolerated, on top of half the number of activities, before
    /// activities are moved into the gaps. It keeps a small network from moving them all the time.
    pub tolerated_free_numbers: u16,
    /// The search for the oldest activity groups the activities' numbers in blocks of 2 to this power.
    pub block_bits: u8,
    /// How many steps along a sorted list take as long as one search in it.
    pub steps_per_search: u8,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            longest_run: USUAL_LONGEST_RUN as u16,
            longest_log_read_for_summary: 20_000,
            tolerated_free_numbers: 256,
            block_bits: 6,
            steps_per_search: 64,
        }
    }
}
