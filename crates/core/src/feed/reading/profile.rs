//! What a profile page says of an entity: its counts, its owner, its data and its connections.

use super::privacy::Visitor;
use crate::feed::removal::{Contents, EntityView, Window, read_log};
use crate::feed::storage::{Direction, Edge};
use reco_base::reply::{Bytes, Field, Reply, Writer};
use serde::{Deserialize, Serialize};

/// The counts and details of one entity, as `RECO.FEED.STATS` gives them.
#[derive(Default, Serialize, Deserialize)]
pub struct Stats<'a> {
    pub followers: usize,
    pub following: usize,
    /// How many activities of the entity's log the visitor may see.
    pub activities: usize,
    /// The name of the entity's owner.
    pub owner: Option<&'a [u8]>,
    /// How many entities it owns directly.
    pub owned: usize,
    pub data: Option<&'a [u8]>,
    /// If another entity was named: the affinity with which this entity follows it, and then the reverse.
    pub affinities: Option<(Option<f64>, Option<f64>)>,
}

impl Reply for Stats<'_> {
    fn write(&self, out: &mut dyn Writer) {
        let (owner, data) = (self.owner.map(Bytes), self.data.map(Bytes));
        let mut fields: Vec<Field> = vec![
            ("followers", &self.followers),
            ("following", &self.following),
            ("activities", &self.activities),
            ("owner", &owner),
            ("owned", &self.owned),
            ("data", &data),
        ];
        if let Some((follows, followed_by)) = &self.affinities {
            fields.push(("follows", follows));
            fields.push(("followed_by", followed_by));
        }
        out.fields(&fields);
    }
}

/// The stats of the entity `id`. `visitor` is whoever looks at the profile, or `None` for the public.
pub fn stats<'a>(
    contents: &'a Contents,
    id: &[u8],
    other: Option<&[u8]>,
    visitor: Option<&[u8]>,
    now: i64,
) -> Stats<'a> {
    let affinities = other.map(|other| (affinity(contents, id, other), affinity(contents, other, id)));
    let Some(number) = contents.find_entity(id) else { return Stats { affinities, ..Stats::default() } };
    let entity = EntityView::of(contents, number);
    let oldest = contents.config().settings.oldest(now);
    Stats {
        followers: entity.count_connections(Direction::Followers),
        following: entity.count_connections(Direction::Following),
        activities: count_shown(contents, number, &Visitor::new(contents, visitor), oldest),
        owner: contents.owners(number).next().map(|owner| contents.name(owner)),
        owned: entity.count_owned(),
        data: contents.data(number),
        affinities,
    }
}

/// How many activities in the holder's log, from the time `oldest` on, the visitor may see.
fn count_shown(contents: &Contents, holder: u32, visitor: &Visitor, oldest: i64) -> usize {
    let entity = EntityView::of(contents, holder);
    if visitor.is(holder) || !entity.may_hold_something_private() {
        return entity.count_log(oldest);
    }
    if visitor.is_public() {
        return entity.count_public_log(oldest);
    }
    let activities = read_log(contents, holder, Window::since(oldest, contents));
    activities.filter(|&(number, _)| visitor.may_see(number)).count()
}

/// The affinity with which `from` follows `to`, or `None` if it does not.
pub fn affinity(contents: &Contents, from: &[u8], to: &[u8]) -> Option<f64> {
    let (from, to) = (contents.find_entity(from)?, contents.find_entity(to)?);
    Some(EntityView::of(contents, from).edge_to(to)?.affinity)
}

/// A page of the entity's connections in one direction, as names with affinities. They are in falling order
/// of affinity, and then of name.
pub fn connections<'a>(
    contents: &'a Contents,
    id: &[u8],
    direction: Direction,
    offset: usize,
    count: usize,
) -> Vec<(&'a [u8], f64)> {
    let Some(entity) = contents.find_entity(id) else { return Vec::new() };
    let edges = EntityView::of(contents, entity).connections(direction);
    let name_of = |entity: u32| contents.name(entity);
    let named = |edge: Edge| (name_of(edge.entity), edge.affinity);
    if direction == Direction::Followers {
        return edges.rev().skip(offset).take(count).map(named).collect();
    }
    let highest_first = |a: &Edge, b: &Edge| b.cmp_by_affinity(*a, name_of);
    let mut edges: Vec<_> = edges.collect();
    let end = offset.saturating_add(count);
    if end < edges.len() {
        edges.select_nth_unstable_by(end, highest_first);
        edges.truncate(end);
    }
    edges.sort_unstable_by(highest_first);
    edges.into_iter().skip(offset).map(named).collect()
}
