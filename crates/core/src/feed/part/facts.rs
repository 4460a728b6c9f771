//! Walks through all that a part, or a network in one key, holds about its own entities, in short slices.

use crate::feed::removal::{Contents, EntityView};
use crate::feed::steps::{Fact, Facts, Logged, Position, Statement};
use crate::feed::storage::{Activity, Direction};
use crate::feed::writing::Triple;

/// The most entries of lists that one slice reads. The end of a list counts as one too.
const MOST_READ: usize = 2000;
/// A slice ends once its facts have this many bytes of data.
const MOST_DATA_BYTES: usize = 512 << 10;
/// How many lists of each entity `statements` knows.
const LISTS: u8 = 5;

/// The next facts from this position on.
pub fn facts(contents: &Contents, mut position: Position) -> Facts<'_> {
    let (mut facts, mut read, mut data_bytes) = (Vec::new(), 0, 0);
    while position.entity < contents.entity_span() {
        let Position { entity, list, offset } = position;
        read += 1;
        if read >= MOST_READ {
            return Facts { facts, next: Some(position) };
        }
        if list >= LISTS || !contents.has_entity(entity) || contents.is_remote(entity) {
            position = Position { entity: entity + 1, list: 0, offset: 0 };
            continue;
        }
        for statement in statements(contents, entity, list, offset) {
            if read > MOST_READ || data_bytes >= MOST_DATA_BYTES {
                return Facts { facts, next: Some(position) };
            }
            read += 1;
            position.offset += 1;
            if let Some(Statement::HasData(data) | Statement::Logs(Logged { data: Some(data), .. })) =
                statement
            {
                data_bytes += data.len();
            }
            facts.extend(statement.map(|statement| Fact { id: contents.name(entity), statement }));
        }
        position = Position { entity, list: list + 1, offset: 0 };
    }
    Facts { facts, next: None }
}

/// What one of the entity's lists says, from this offset on. An entry that has been removed gives `None`.
fn statements<'a>(
    contents: &'a Contents,
    entity: u32,
    list: u8,
    offset: usize,
) -> Box<dyn Iterator<Item = Option<Statement<'a>>> + 'a> {
    let view = EntityView::of(contents, entity);
    let connections = |direction, statement: fn(&'a [u8], f64) -> Statement<'a>| {
        let edges = view.connections_from(direction, offset);
        Box::new(edges.map(move |edge| edge.map(|edge| statement(contents.name(edge.entity), edge.affinity))))
    };
    match list {
        0 => {
            let owner =
                contents.owners(entity).next().map(|owner| Statement::IsOwnedBy(contents.name(owner)));
            let own = contents.data(entity).map(Statement::HasData).into_iter().chain(owner);
            Box::new(own.skip(offset).map(Some))
        }
        1 => Box::new(view.owned_from(offset).map(|owned| Some(Statement::Owns(contents.name(owned?))))),
        2 => connections(Direction::Following, Statement::Follows),
        3 => connections(Direction::Followers, Statement::IsFollowedBy),
        _ => Box::new(view.log_from(offset).map(|number| {
            let activity @ &Activity { time, sequence, is_private, .. } = contents.activity(number?);
            let (triple, data) = (Triple::of(contents, activity), activity.extras.data());
            Some(Statement::Logs(Logged { triple, time, sequence, is_private, data }))
        })),
    }
}
