//! Estimates the memory that the server's own hash tables, of keys and of expiry times, take when new keys make them
//! grow.

use crate::api::{Context, c_line, is_valkey};

impl Context {
    /// Estimates the bytes that the selected database allocates for larger hash tables if it gains `new_keys` keys. It
    /// is 0 if the tables have room. The table of expiry times counts only if the new keys expire.
    pub fn table_growth(&self, new_keys: u64, do_they_expire: bool) -> u64 {
        let keyspace = self.server_info(c"keyspace");
        let counts = keyspace.text(&c_line(&format!("db{}", self.db()))).unwrap_or_default();
        let growth_of = |field: &str| {
            let count = counts.split(',').find_map(|count| count.strip_prefix(field)?.parse().ok());
            bytes_of_new_buckets(count.unwrap_or(0), new_keys)
        };
        growth_of("keys=") + if do_they_expire { growth_of("expires=") } else { 0 }
    }
}

/// Returns the bytes of the new buckets that a table with `keys` keys needs in order to take `new_keys` more, or 0 if
/// its present buckets have room.
fn bytes_of_new_buckets(keys: u64, new_keys: u64) -> u64 {
    let (keys_in_a_bucket, bucket_bytes) = if is_valkey() { (7, 64) } else { (1, 8) };
    let buckets_for = |keys: u64| keys.div_ceil(keys_in_a_bucket).next_power_of_two();
    let buckets = buckets_for(keys + new_keys);
    if buckets > buckets_for(keys) { buckets * bucket_bytes } else { 0 }
}
