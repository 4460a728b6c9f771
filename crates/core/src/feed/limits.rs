//! The bounds on what a network holds.

pub const LONGEST_NAME: usize = 512;
pub const LONGEST_DATA: usize = 64 << 10;
pub const MOST_NAMED_HOLDERS: usize = 1000;
/// Seven of them multiply without leaving the range of a double.
pub const WEIGHTS: std::ops::RangeInclusive<f64> = 1e-40..=1e40;
/// Of entities, and of activities.
pub(super) const MOST_NUMBERED: usize = i32::MAX as usize;
/// Of an entity's owner, that one's owner, and so on.
pub const LONGEST_CHAIN: usize = 32;
