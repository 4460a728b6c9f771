//! How values are stored: as a sequence of *records*, each a byte string of bounded size.
//!
//! RDB files, `DUMP`, the AOF rewrite and the digest all carry the same records, so a data type has only one writer and
//! one reader. The reader must not trust a record, because any client can send one with `RESTORE`.

use crate::error::{Error, Result, error};
use crate::mover::Mover;

/// A value that a Redis key can hold, such as a board. The trait has what the server needs to save, load, copy, measure
/// and defragment the value.
pub trait Stored: Sized + Send + 'static {
    /// The number of the record format that this release writes. A release reads its own format and every earlier one.
    const FORMAT: u32;

    /// Calls `emit` with each of the records that rebuild the value, in order. Equal values emit equal records.
    fn records(&self, emit: &mut dyn FnMut(&[u8]));

    /// Makes a value from its first record. The other records then go to [`Self::apply`].
    fn from_record(record: &[u8]) -> Result<Self>;

    /// Applies a record other than the first. After an error, the value must still be safe to read, save and drop.
    fn apply(&mut self, record: &[u8]) -> Result<()>;

    /// Applies all the records after the first, and stops at an error. A type overrides this if it can do some of the
    /// work more quickly for many records together.
    fn apply_all(&mut self, mut records: impl Iterator<Item = Result<impl AsRef<[u8]>>>) -> Result<()> {
        records.try_for_each(|record| self.apply(record?.as_ref()))
    }

    /// Returns an independent copy of the value, for the `COPY` command.
    fn duplicate(&self) -> Self;

    /// Estimates the memory that the value takes, in bytes.
    fn bytes(&self) -> usize;

    /// Estimates how many allocations the value has, which tells the server how much work it is to free or defragment.
    fn allocations(&self) -> usize;

    /// Does one small step of defragmentation, and returns false once there are no more steps.
    ///
    /// Steps count from 0. In step `n`, the value offers the mover the allocations at index `n` of each of its
    /// containers. The value may change between two steps.
    fn defragment(&mut self, step: u32, mover: &mut impl Mover) -> bool;
}

/// Makes the error for a record that cannot be accepted. `what` names the part that is wrong.
#[cold]
pub fn damaged(what: &str) -> Error {
    error!("damaged data: {what}")
}

/// Fails with the [`damaged`] error for `what`, unless the condition holds.
#[inline]
pub fn require(condition: bool, what: &str) -> Result<()> {
    if condition { Ok(()) } else { Err(damaged(what)) }
}

/// A buffer to which the parts of a record can be appended. [`Reader`] reads them back.
pub trait Put {
    /// Appends an unsigned integer as LEB128: seven bits to a byte, so that small numbers take little room.
    fn put_uint(&mut self, value: u64);
    /// Appends the length of `bytes`, and then the bytes.
    fn put_bytes(&mut self, bytes: &[u8]);

    /// Appends a signed integer in zigzag form, in which 0, -1, 1 and -2 become 0, 1, 2 and 3, so that small negative
    /// numbers take little room too.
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

/// A cursor over one record, which reads the parts that [`Put`] wrote. A read past the end of the record fails.
pub struct Reader<'a> {
    /// The bytes that have not been read yet.
    pub rest: &'a [u8],
}

impl<'a> Reader<'a> {
    #[inline]
    pub fn new(record: &'a [u8]) -> Self {
        Self { rest: record }
    }

    /// Reads the next `len` bytes as they are.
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

    /// Reads what [`Put::put_uint`] wrote. Fails if the number does not fit in `T`.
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

    /// Reads what [`Put::put_int`] wrote.
    #[inline]
    pub fn int(&mut self) -> Result<i64> {
        let zigzag: u64 = self.uint()?;
        Ok((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    /// Reads what [`Put::put_bytes`] wrote.
    #[inline(always)]
    pub fn bytes(&mut self) -> Result<&'a [u8]> {
        let len = self.uint()?;
        self.take(len)
    }
}
