//! The byte that starts each record after the header, and the bits in a saved activity.

pub const ENTITIES: u8 = b'E';
pub const OWNERS: u8 = b'O';
pub const CONNECTIONS: u8 = b'C';
pub const ACTIVITIES: u8 = b'A';
/// A time, before which all activities are removed. This record is only replicated, and never saved.
pub const EXPIRY: u8 = b'F';

// A saved activity has one integer for these three facts, and for the number of its holders besides the
// subject and the object. That number is shifted left by `FACT_BITS`.
pub const IN_OBJECT_LOG: u64 = 1;
pub const IN_SUBJECT_LOG: u64 = 2;
pub const IS_PRIVATE: u64 = 4;
pub const FACT_BITS: u32 = 3;
