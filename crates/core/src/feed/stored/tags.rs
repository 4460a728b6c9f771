//! The first byte of each record after the first, and the marks of an activity.

pub const ENTITIES: u8 = b'E';
pub const OWNERS: u8 = b'O';
pub const CONNECTIONS: u8 = b'C';
pub const ACTIVITIES: u8 = b'A';
/// Only replicated, never saved: remove the activities from before this time.
pub const EXPIRY: u8 = b'F';

/// Only in format 1.
pub const SETTINGS: u8 = b'S';
/// Only replicated, by format 1: remove this many of the oldest activities.
pub const EXPIRY_BY_COUNT: u8 = b'X';

/// An activity's marks are these bits, below the number of its holders besides subject and object.
pub const IN_OBJECT_LOG: u64 = 1;
pub const IN_SUBJECT_LOG: u64 = 2;
pub const IS_PRIVATE: u64 = 4;
pub const MARK_BITS: u32 = 3;
