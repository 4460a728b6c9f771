//! The bounds on what a network holds.

/// The most bytes in the name of an entity, a verb or a flag.
pub const LONGEST_NAME: usize = 512;
/// The most bytes in the `DATA` of an entity or an activity.
pub const LONGEST_DATA: usize = 64 << 10;
/// The most entities that one post can name with `TO`.
pub const MOST_NAMED_HOLDERS: usize = 1000;
/// The range of a verb's weight and of a boost. An activity's weight is the product of up to seven such
/// numbers: its verb's weight, and the boosts of six flags. That product always fits a double.
pub const WEIGHTS: std::ops::RangeInclusive<f64> = 1e-40..=1e40;
/// The most entities in a network, and also the most activities. A log needs the 32nd bit of an activity's
/// number for a flag.
pub const MOST_NUMBERED: usize = i32::MAX as usize;
/// The most owners above an entity, counting its owner, its owner's owner, and so on.
pub const LONGEST_CHAIN: usize = 32;
/// The most parts into which a network can be split.
pub const MOST_PARTS: usize = 256;
