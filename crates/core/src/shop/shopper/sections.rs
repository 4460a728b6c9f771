//! Keeps the parts of a shopper end to end in one allocation.

use reco_base::error::Result;
use reco_base::mover::Mover;
use reco_base::prefetch::prefetch;
use reco_base::record::{Put, Reader, require};

/// One part of a shopper. The order is that of the stored format.
#[derive(Clone, Copy)]
pub enum Section {
    /// What the log's entries need to be understood, such as the names of their events.
    Heading,
    Log,
    Impressions,
    Resting,
    /// The fingerprints of the latest calls with `AT`, where the log alone would not know them again.
    Reports,
    Trials,
}

const SECTIONS: usize = Section::Trials as usize + 1;

/// The bytes of all the sections.
#[derive(Clone, Default)]
pub struct Sections {
    bytes: Box<[u8]>,
    /// Where each section ends in `bytes`.
    ends: [u32; SECTIONS],
}

impl Sections {
    #[inline]
    fn range(&self, section: usize) -> std::ops::Range<usize> {
        let start = if section == 0 { 0 } else { self.ends[section - 1] };
        start as usize..self.ends[section] as usize
    }

    #[inline]
    pub fn get(&self, section: Section) -> &[u8] {
        &self.bytes[self.range(section as usize)]
    }

    pub fn set(&mut self, section: Section, new: &[u8]) {
        let old = self.range(section as usize);
        if old.len() == new.len() {
            return self.bytes[old].copy_from_slice(new);
        }
        self.bytes = [&self.bytes[..old.start], new, &self.bytes[old.end..]].concat().into();
        for end in &mut self.ends[section as usize..] {
            *end = (*end as usize - old.len() + new.len()) as u32;
        }
    }

    pub fn prefetch(&self) {
        const MOST_BYTES: usize = 2048;
        prefetch(&self.bytes[..self.len().min(MOST_BYTES)]);
    }

    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    pub fn put(&self, record: &mut Vec<u8>) {
        (0..SECTIONS).for_each(|section| record.put_bytes(&self.bytes[self.range(section)]));
    }

    /// Reads what [`Self::put`] wrote. What the sections hold is not checked.
    pub fn read(reader: &mut Reader) -> Result<Self> {
        const LONGEST: usize = 256 << 20;
        require(reader.rest.len() <= LONGEST, "a shopper is too large")?;
        let (mut bytes, mut ends) = (Vec::new(), [0; SECTIONS]);
        for end in &mut ends {
            bytes.extend_from_slice(reader.bytes()?);
            *end = bytes.len() as u32;
        }
        Ok(Self { bytes: bytes.into(), ends })
    }

    pub fn defragment(&mut self, mover: &mut impl Mover) {
        mover.slice(&mut self.bytes);
    }
}

/// Reads the entries of a section one after another. A shopper is checked when it is loaded, so none can be damaged.
#[inline]
pub fn entries<'a, T>(
    section: &'a [u8],
    mut read: impl FnMut(&mut Reader<'a>) -> Result<T>,
) -> impl Iterator<Item = T> {
    let mut reader = Reader::new(section);
    std::iter::from_fn(move || if reader.rest.is_empty() { None } else { read(&mut reader).ok() })
}

/// Fails unless `read` accepts every entry of a section that is being loaded.
pub fn check_entries<'a, T>(
    section: &'a [u8],
    mut read: impl FnMut(&mut Reader<'a>) -> Result<T>,
) -> Result<()> {
    let mut reader = Reader::new(section);
    while !reader.rest.is_empty() {
        read(&mut reader)?;
    }
    Ok(())
}
