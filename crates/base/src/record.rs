//! How values are stored: as a sequence of records, each a byte string of bounded size.
//!
//! RDB, `DUMP`, the AOF rewrite and the digest all carry the same records, so a type has one
//! writer and one reader. `RESTORE` reaches that reader: records are untrusted.

use crate::error::{Error, Result, error};
use crate::mover::Mover;

/// A value that lives under a key.
pub trait Stored: Sized + Send + 'static {
    /// The format of the records that this release writes. It reads that and every earlier one.
    const FORMAT: u32;

    /// Emits the records that rebuild the value. Equal values emit equal records.
    fn records(&self, emit: &mut dyn FnMut(&[u8]));

    /// Starts a value from its first record.
    fn from_record(record: &[u8]) -> Result<Self>;

    /// Applies a later record. On an error the value is still safe to read, save and drop.
    fn apply(&mut self, record: &[u8]) -> Result<()>;

    /// The value that `COPY` makes.
    fn duplicate(&self) -> Self;

    fn bytes(&self) -> usize;

    /// About how many allocations dropping the value frees.
    fn allocations(&self) -> usize;

    /// Offers a few allocations to the mover: those at this place in each of the value's containers.
    /// Steps count from 0, and the value may change between two. Gives false past the last.
    fn defragment(&mut self, step: u32, mover: &mut impl Mover) -> bool;
}

#[cold]
pub fn damaged(what: &str) -> Error {
    error!("damaged data: {what}")
}

/// Fails as [`damaged`] unless the condition holds.
#[inline]
pub fn require(condition: bool, what: &str) -> Result<()> {
    if condition { Ok(()) } else { Err(damaged(what)) }
}

/// Appends the parts of a record. Integers are LEB128, and signed ones zigzag first.
pub trait Put {
    fn put_uint(&mut self, value: u64);
    fn put_bytes(&mut self, bytes: &[u8]);

    fn put_int(&mut self, value: i64) {
        self.put_uint(((value << 1) ^ (value >> 63)) as u64);
    }
}

impl Put for Vec<u8> {
    #[inline]
    fn put_uint(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.push(value as u8);
    }

    #[inline]
    fn put_bytes(&mut self, bytes: &[u8]) {
        self.put_uint(bytes.len() as u64);
        self.extend_from_slice(bytes);
    }
}

/// Reads what [`Put`] wrote.
pub struct Reader<'a> {
    pub rest: &'a [u8],
}

impl<'a> Reader<'a> {
    #[inline]
    pub fn new(record: &'a [u8]) -> Self {
        Self { rest: record }
    }

    #[inline(always)]
    pub fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..len).ok_or_else(|| damaged("a record is cut short"))
    }

    #[inline]
    pub fn byte(&mut self) -> Result<u8> {
        Ok(self.take(1)?[0])
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.take(N)?.as_chunks().0[0])
    }

    #[inline(always)]
    pub fn uint<T: TryFrom<u64>>(&mut self) -> Result<T> {
        let mut value = 0;
        for shift in (0..10).map(|byte| 7 * byte) {
            let byte = self.byte()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return T::try_from(value).map_err(|_| damaged("a number is out of range"));
            }
        }
        Err(damaged("a number has no end"))
    }

    #[inline]
    pub fn int(&mut self) -> Result<i64> {
        let zigzag: u64 = self.uint()?;
        Ok((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    #[inline(always)]
    pub fn bytes(&mut self) -> Result<&'a [u8]> {
        let len = self.uint()?;
        self.take(len)
    }
}
