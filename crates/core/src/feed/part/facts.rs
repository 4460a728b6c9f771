//! Walks through all that a part, or a network in one key, holds about its own entities, in short slices.

use crate::feed::removal::{Contents, EntityView};
use crate::feed::steps::{Fact, Facts, Logged, MOST_IN_A_STEP, Position, Statement};
use crate::feed::storage::{Activity, Direction, Edge};
use crate::feed::writing::Triple;

/// The most entries of lists that one slice reads. The end of a list counts as one too.
const MOST_READ: usize = MOST_IN_A_STEP;
/// A slice ends once its facts have this many bytes of data.
const MOST_DATA_BYTES: usize = 512 << 10;
/// How many lists of each entity `entries` knows.
const LISTS: u8 = 5;
/// An entry's activity, the addresses of its entities, and their names are each fetched into the processor's cache this
/// many entries before the next of the three is needed.
const AHEAD: usize = 12;

/// One entry of an entity's lists, by the numbers in it.
#[derive(Clone, Copy)]
enum Entry {
    Data,
    Owner(u32),
    Owned(u32),
    Connection(Direction, Edge),
    Activity(u32),
}

/// The next facts from this position on.
pub fn facts(contents: &Contents, start: Position) -> Facts<'_> {
    let (entries, end) = next_entries(contents, start);
    let (mut facts, mut data_bytes) = (Vec::with_capacity(entries.len()), 0);
    for (index, &(position, entry)) in entries.iter().enumerate() {
        if data_bytes >= MOST_DATA_BYTES {
            return Facts { facts, next: Some(position) };
        }
        prefetch(contents, &entries[index..]);
        let statement = entry.statement(contents, position.entity);
        if let Statement::HasData(data) | Statement::Logs(Logged { data: Some(data), .. }) = statement {
            data_bytes += data.len();
        }
        facts.push(Fact { id: contents.name(position.entity), statement });
    }
    Facts { facts, next: end }
}

/// The entries of one slice, each with its position, and then the position after them unless the walk ends there.
fn next_entries(contents: &Contents, mut position: Position) -> (Vec<(Position, Entry)>, Option<Position>) {
    let (mut found, mut read) = (Vec::new(), 0);
    while position.entity < contents.entity_span() {
        let Position { entity, list, offset } = position;
        read += 1;
        if read >= MOST_READ {
            return (found, Some(position));
        }
        if list >= LISTS || !contents.has_entity(entity) || contents.is_remote(entity) {
            position = Position { entity: entity + 1, list: 0, offset: 0 };
            continue;
        }
        for entry in entries(contents, entity, list, offset) {
            if read > MOST_READ {
                return (found, Some(position));
            }
            found.extend(entry.map(|entry| (position, entry)));
            read += 1;
            position.offset += 1;
        }
        position = Position { entity, list: list + 1, offset: 0 };
    }
    (found, None)
}

/// One of the entity's lists, from this offset on. An entry that has been removed gives `None`.
fn entries(
    contents: &Contents,
    entity: u32,
    list: u8,
    offset: usize,
) -> Box<dyn Iterator<Item = Option<Entry>> + '_> {
    let view = EntityView::of(contents, entity);
    let connections = |direction| {
        Box::new(
            view.connections_from(direction, offset)
                .map(move |edge| Some(Entry::Connection(direction, edge?))),
        )
    };
    match list {
        0 => {
            let own = [
                contents.data(entity).map(|_| Entry::Data),
                contents.owners(entity).next().map(Entry::Owner),
            ];
            Box::new(own.into_iter().flatten().skip(offset).map(Some))
        }
        1 => Box::new(view.owned_from(offset).map(|owned| owned.map(Entry::Owned))),
        2 => connections(Direction::Following),
        3 => connections(Direction::Followers),
        _ => Box::new(view.log_from(offset).map(|number| number.map(Entry::Activity))),
    }
}

/// Prefetches for a loop that is at the first of the `coming` entries.
fn prefetch(contents: &Contents, coming: &[(Position, Entry)]) {
    if let Some(&(_, Entry::Activity(number))) = coming.get(3 * AHEAD) {
        contents.prefetch_activity(number);
    }
    let entities_at =
        |distance: usize| coming.get(distance).map_or([None; 2], |(_, entry)| entry.entities(contents));
    entities_at(2 * AHEAD).into_iter().flatten().for_each(|entity| contents.prefetch_entity_address(entity));
    entities_at(AHEAD).into_iter().flatten().for_each(|entity| contents.prefetch_name(entity));
}

impl Entry {
    /// The entities that the entry names.
    fn entities(self, contents: &Contents) -> [Option<u32>; 2] {
        match self {
            Self::Data => [None; 2],
            Self::Owner(entity) | Self::Owned(entity) | Self::Connection(_, Edge { entity, .. }) => {
                [Some(entity), None]
            }
            Self::Activity(number) => {
                [Some(contents.activity(number).subject), Some(contents.activity(number).object)]
            }
        }
    }

    /// What the entry says of the entity whose list it is in.
    fn statement(self, contents: &Contents, entity: u32) -> Statement<'_> {
        match self {
            Self::Data => Statement::HasData(contents.data(entity).unwrap_or_default()),
            Self::Owner(owner) => Statement::IsOwnedBy(contents.name(owner)),
            Self::Owned(owned) => Statement::Owns(contents.name(owned)),
            Self::Connection(Direction::Following, edge) => {
                Statement::Follows(contents.name(edge.entity), edge.affinity)
            }
            Self::Connection(Direction::Followers, edge) => {
                Statement::IsFollowedBy(contents.name(edge.entity), edge.affinity)
            }
            Self::Activity(number) => {
                let activity @ &Activity { time, sequence, is_private, .. } = contents.activity(number);
                let (triple, data) = (Triple::of(contents, activity), activity.extras.data());
                Statement::Logs(Logged { triple, time, sequence, is_private, data })
            }
        }
    }
}
