//! Makes sure that no two indexes in a database can write the same key.

use crate::jobs::runner::Job;
use crate::types::{IndexType, index_keys};
use reco_base::error::{Result, fail, quoted};
use reco_core::index::{Manifest, RowKeys};
use reco_server::Keyspace;

/// Fails if an index with this index key and these row keys could share a key with another index in the selected
/// database, or if one of its own row keys could be its index key.
///
/// It compares only index keys and row prefixes, and not ids. So the prefixes `item:` and `item:similar:` overlap,
/// whatever rows the two indexes have. The error names the other index only if the job's user may see it.
pub fn require_no_overlap(
    keyspace: &mut Keyspace,
    job: &Job,
    index_key: &str,
    row_keys: Option<&RowKeys>,
) -> Result<()> {
    let prefix = row_keys.map(|keys| keys.prefix.as_str());
    if let Some(prefix) = prefix
        && index_key.starts_with(prefix)
    {
        fail!("the row prefix {} covers its own index key {}", quoted(prefix), quoted(index_key));
    }
    for name in index_keys(keyspace) {
        let key = keyspace.inspect(&name);
        let Some(other) = key.value::<IndexType>().map(|index| index.manifest()) else { continue };
        // An index does not overlap itself or its shards. And a value that `COPY` or `RENAME` has put under another
        // name writes no row keys.
        if other.key == index_key || !other.is_at_home(name.bytes()) {
            continue;
        }
        if let Some(overlap) = describe_overlap(index_key, prefix, other) {
            let may_be_named = job.user.grant(key.context, job.db).may_see(key.context, &name);
            let owner = if may_be_named {
                format!("the index {}", quoted(&other.key))
            } else {
                "another index".into()
            };
            fail!("{overlap} of {owner}");
        }
    }
    Ok(())
}

/// Describes how an index with this key and row prefix overlaps the `other` index, or returns `None` if it does not.
/// The caller completes the sentence with "of" and the other index's name.
fn describe_overlap(index_key: &str, prefix: Option<&str>, other: &Manifest) -> Option<String> {
    if other.row_prefixes().any(|theirs| index_key.starts_with(theirs)) {
        return Some(format!("the index key {} is among the row keys", quoted(index_key)));
    }
    let prefix = prefix?;
    if other.row_prefixes().any(|theirs| prefix.starts_with(theirs) || theirs.starts_with(prefix)) {
        return Some(format!("the row prefix {} overlaps the row keys", quoted(prefix)));
    }
    other.key.starts_with(prefix).then(|| format!("the row prefix {} covers the key", quoted(prefix)))
}
