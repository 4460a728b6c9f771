//! Which slot of a cluster a key belongs to.

pub const SLOTS: u16 = 16384;
static CRC16: crc::Crc<u16> = crc::Crc::<u16>::new(&crc::CRC_16_XMODEM);

/// The part of a key that decides its slot, if the key has one in braces.
pub fn hash_tag(key: &[u8]) -> Option<&[u8]> {
    let after_brace = &key[memchr::memchr(b'{', key)? + 1..];
    let tag = &after_brace[..memchr::memchr(b'}', after_brace)?];
    if tag.is_empty() { None } else { Some(tag) }
}

pub fn slot_of(key: &[u8]) -> u16 {
    CRC16.checksum(hash_tag(key).unwrap_or(key)) % SLOTS
}
