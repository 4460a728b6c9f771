//! A key from which `RECENT` takes its seeds.

use crate::types::wrong_type;
use reco_base::error::Result;
use reco_core::list::go_on_if;
use reco_server::{Call, KeyType, Text};

/// The first of a list, or the highest of a sorted set.
pub fn recent_ids(call: &Call, name: &Text, count: usize) -> Result<Vec<Vec<u8>>> {
    let key = call.read(name);
    match key.kind() {
        KeyType::List => Ok(key.into_elements(count)),
        KeyType::SortedSet if count > 0 => {
            let mut ids = Vec::new();
            key.each_member(true, |id, _| {
                ids.push(id.to_vec());
                go_on_if(ids.len() < count)
            })?;
            Ok(ids)
        }
        KeyType::Missing | KeyType::SortedSet => Ok(Vec::new()),
        _ => Err(wrong_type(&key, "a list or a sorted set, which RECENT needs")),
    }
}
