//! Reads the entries that `save` writes. A client can send any bytes with `RESTORE`, so nothing is trusted.

use super::tags::{FACT_BITS, IN_OBJECT_LOG, IN_SUBJECT_LOG, IS_PRIVATE};
use crate::feed::removal::Loader;
use crate::feed::storage::{Activity, Edge, Extras, Holders, LONGEST_CHAIN, MOST_NAMED_HOLDERS};
use reco_base::error::Result;
use reco_base::record::{Reader, require};
use reco_base::time::END_OF_TIME;

/// Reads bytes that may be absent: 0 if they are, and otherwise their length plus 1, and then the bytes.
fn read_optional<'a>(reader: &mut Reader<'a>) -> Result<Option<&'a [u8]>> {
    match reader.uint::<usize>()? {
        0 => Ok(None),
        len_plus_one => reader.take(len_plus_one - 1).map(Some),
    }
}

/// Loads one entity.
pub fn read_entity(loader: &mut Loader, reader: &mut Reader) -> Result<()> {
    let name = reader.bytes()?;
    let data = read_optional(reader)?;
    loader.add_entity(name, data)
}

/// Loads one owner link.
pub fn read_owner(loader: &mut Loader, reader: &mut Reader) -> Result<()> {
    let entity = loader.known_entity(reader.uint()?)?;
    let owner = loader.known_entity(reader.uint()?)?;
    loader.set_owner(entity, owner)
}

/// Loads one entry of connections, which all have the same follower.
pub fn read_connections(loader: &mut Loader, reader: &mut Reader) -> Result<()> {
    let follower = loader.known_entity(reader.uint()?)?;
    let mut followed = 0;
    let mut edges = Vec::new();
    for _ in 0..reader.uint::<u16>()? {
        let step: u64 = reader.uint()?;
        followed = loader.known_entity(u64::from(followed) + step / 2)?;
        let affinity = if step % 2 == 1 { f64::from_le_bytes(reader.array()?) } else { 1.0 };
        edges.push(Edge { entity: followed, affinity });
    }
    loader.add_connections(follower, &edges)
}

/// Loads one activity.
pub fn read_activity(loader: &mut Loader, reader: &mut Reader) -> Result<()> {
    let subject = loader.known_entity(reader.uint()?)?;
    let verb = reader.uint()?;
    let object = loader.known_entity(reader.uint()?)?;
    let time: i64 = reader.uint()?;
    let sequence: u64 = reader.uint()?;
    let facts: u64 = reader.uint()?;
    let other_count = (facts >> FACT_BITS) as usize;
    require(other_count <= MOST_NAMED_HOLDERS + LONGEST_CHAIN, "an activity's holders")?;
    let others =
        (0..other_count).map(|_| loader.known_entity(reader.uint()?)).collect::<Result<Holders>>()?;
    let is_private = facts & IS_PRIVATE != 0;
    let in_subject_log = facts & IN_SUBJECT_LOG != 0;
    let in_object_log = facts & IN_OBJECT_LOG != 0;
    let extras = Extras::new(&others, read_optional(reader)?);
    let activity =
        Activity { time, sequence, subject, object, verb, is_private, in_subject_log, in_object_log, extras };
    let contents = loader.contents();
    let is_valid = contents.config().verbs.has(verb)
        && time < END_OF_TIME
        && sequence <= contents.last_post()
        && others.is_sorted_by(|a, b| a < b)
        && !others.contains(&subject)
        && !others.contains(&object)
        && !(in_object_log && subject == object)
        && !activity.holders().any(|holder| contents.is_remote(holder))
        && activity.holders().next().is_some();
    require(is_valid, "an activity")?;
    loader.add_activity(activity)
}
