//! Works out which slot of a cluster a key belongs to, by the same rule as the server.

/// The number of slots in a cluster.
pub const SLOTS: u16 = 16384;
static CRC16: crc::Crc<u16> = crc::Crc::<u16>::new(&crc::CRC_16_XMODEM);

/// Returns the key's *hash tag*: the text between its first `{` and the next `}`, unless that is empty. If a key has a
/// hash tag, the tag alone decides its slot.
pub fn hash_tag(key: &[u8]) -> Option<&[u8]> {
    let after_brace = &key[memchr::memchr(b'{', key)? + 1..];
    let tag = &after_brace[..memchr::memchr(b'}', after_brace)?];
    if tag.is_empty() { None } else { Some(tag) }
}

pub fn slot_of(key: &[u8]) -> u16 {
    CRC16.checksum(hash_tag(key).unwrap_or(key)) % SLOTS
}
