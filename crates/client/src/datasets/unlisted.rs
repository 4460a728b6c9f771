//! Looks up by name the datasets that `status` and `check` do not list by themselves: live indexes, catalogues, boards,
//! networks and shops.

use super::dataset::Dataset;
use super::part::{Part, PartInfo};
use super::scope::Scope;
use super::spread::Spread;
use crate::connection::{Refusal, RefusalKind, reply};
use crate::servers::{Answer, Primaries};
use anyhow::Result;
use redis::cmd;

/// Describes one key of any kind, on whichever node has it. Returns `None` if the key does not exist. Fails if the key
/// is not one of Reco's, or if the user may not read it.
pub fn describe(key: &str, primaries: &mut Primaries) -> Result<Option<Part>> {
    let Answer { reply, node } = primaries.call_at(key.as_bytes(), cmd("RECO.INFO").arg(key))?;
    let mut info = match reply {
        Ok(info) => PartInfo::read(info)?,
        Err(error) if Refusal::kind_of(&error) == Some(RefusalKind::NoSuchKey) => return Ok(None),
        Err(error) => return Err(error),
    };
    if let PartInfo::Board(info) | PartInfo::Network(info) = &mut info {
        let expiry = primaries.call_at(key.as_bytes(), cmd("PEXPIRETIME").arg(key))?.reply;
        // A refusal is no error, so that a user who may not ask can still check the rest.
        info.expires_at = expiry.and_then(reply::plain::<i64>).ok().filter(|&time| time > 0);
    }
    Ok(Some(Part { node: node.to_string(), key: key.into(), info }))
}

/// Finds the dataset of such a kind that a user calls `name`. Returns `None` if none of its keys exists,
/// or if they hold a loaded index. Fails if one of its keys cannot be described.
pub fn find(name: &str, primaries: &mut Primaries, scope: &Scope) -> Result<Option<Dataset>> {
    let mut found = Vec::new();
    for key in scope.part_keys_of(name) {
        let part = describe(&key, primaries)?;
        found.push((key, part));
    }
    Ok(put_together(name, found, primaries, scope))
}

/// Finds the live index or the catalogue that a user calls `name`. This never fails: a key that cannot be
/// described, or that has no rows, counts as missing. The caller goes on to look among the loaded indexes, and
/// gives the error if there is none either.
pub fn find_by_name(name: &str, primaries: &mut Primaries, scope: &Scope) -> Option<Dataset> {
    let mut found = Vec::new();
    for key in scope.part_keys_of(name) {
        let part = describe(&key, primaries).ok().flatten();
        found.push((key, part.filter(|part| part.info.kind().has_rows())));
    }
    put_together(name, found, primaries, scope)
}

/// Makes a dataset from the keys that it should have, each with what was `found` there. A key that holds a loaded
/// index counts as missing. Returns `None` if all are missing.
fn put_together(
    name: &str,
    found: Vec<(String, Option<Part>)>,
    primaries: &Primaries,
    scope: &Scope,
) -> Option<Dataset> {
    let (mut parts, mut lacking) = (Vec::new(), Vec::new());
    for (key, part) in found {
        match part {
            Some(part) if !part.info.kind().is_loaded() => parts.push(part),
            _ => lacking.push(key),
        }
    }
    if parts.is_empty() {
        return None;
    }
    let spread = Spread::new(primaries, scope);
    Some(Dataset { key: scope.key_of(name), parts, lacking, has_heard_all: true, spread })
}
