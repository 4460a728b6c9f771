//! The steps that look particular entities and activities up.

use super::occasion::Occasion;
use super::state::Part;
use crate::feed::commands::StatsRequest;
use crate::feed::reading::{Scope, Stats, Visitor, require_room_on_a_page};
use crate::feed::removal::{Contents, EntityView, Visibility, Window, read_log};
use crate::feed::steps::{Ledger, MOST_FORGOTTEN, OwnerLinks, Reach, Twin};
use crate::feed::storage::VerbSet;
use crate::feed::writing::{Triple, find_triple};
use crate::work::Work;
use reco_base::error::{Result, fail};

/// The most activities that one search for twins may find.
const MOST_TWINS: usize = 2_000_000;

/// The index of each twin that the part holds within reach, with its time. Only `Reach::Anywhere` gives more than one
/// time for a twin.
pub fn twins(contents: &Contents, reach: Reach, wanted: &[Twin], now: i64) -> Result<Vec<(usize, i64)>> {
    let (visibility, work) = (Visibility::of(contents), Work::unlimited());
    let window = Window::since(contents.config().settings.oldest(now), contents);
    let entity = match reach {
        Reach::Anywhere => None,
        Reach::InLogOf(name) | Reach::Seen { viewer: name, .. } => contents.find_entity(name),
    };
    let is_within_reach = |&number: &u32| match (reach, entity) {
        (Reach::Anywhere, _) => true,
        (_, None) => false,
        (Reach::InLogOf(_), Some(holder)) => visibility.is_in_log(holder, number),
        (Reach::Seen { mark, .. }, Some(viewer)) => {
            let scope = Scope { contents, viewer, window, verbs: &VerbSet::ALL, work: &work };
            contents.activity(number).sequence <= mark && scope.is_reached_by(number, &visibility)
        }
    };
    let most_each = if matches!(reach, Reach::Anywhere) { usize::MAX } else { 1 };
    let mut found = Vec::new();
    for (index, twin) in wanted.iter().enumerate() {
        let Some(triple) = find_triple(contents, twin.triple) else { continue };
        let numbers =
            visibility.find_all(triple, twin.from.max(window.oldest)..=twin.until).filter(is_within_reach);
        found.extend(numbers.take(most_each).map(|number| (index, contents.activity(number).time)));
        if found.len() > MOST_TWINS {
            fail!(
                "these retractions match more than {MOST_TWINS} activities; send fewer at a time, or give AT"
            );
        }
    }
    Ok(found)
}

/// The owner of each of these entities. The reply has no times and refuses no verb.
pub fn owners<'a>(part: &'a Part, entities: &[&[u8]]) -> OwnerLinks<'a> {
    let contents = part.contents();
    let owner_of = |name| Some(contents.name(contents.owners(contents.find_entity(name)?).next()?));
    let links = entities.iter().map(|name| (owner_of(name), 0)).collect();
    OwnerLinks { generation: part.decrees.generation(), links, refused_verbs: Vec::new() }
}

/// The names of all that these entities own directly, or `None` if those are more than `most`.
pub fn owned<'a>(contents: &'a Contents, owners: &[&[u8]], most: usize) -> Option<Vec<&'a [u8]>> {
    let most = most.min(MOST_FORGOTTEN);
    let owners = owners.iter().filter_map(|name| contents.find_entity(name));
    let owned = owners.flat_map(|owner| EntityView::of(contents, owner).owned_from(0).flatten());
    let names: Vec<_> = owned.take(most + 1).map(|entity| contents.name(entity)).collect();
    (names.len() <= most).then_some(names)
}

/// The data of each of these entities. It fails if that could not fit on a page.
pub fn data<'a>(contents: &'a Contents, entities: &[&[u8]]) -> Result<Vec<Option<&'a serde_bytes::Bytes>>> {
    let data_of = |name| contents.data(contents.find_entity(name)?).map(serde_bytes::Bytes::new);
    let data: Vec<_> = entities.iter().map(|name| data_of(name)).collect();
    require_room_on_a_page(data.iter().flatten().map(|data| data.len()).sum())?;
    Ok(data)
}

/// An entity's stats, with the private activities of its log that also count if the visitor's own log holds them.
pub fn stats<'a>(part: &'a Part, request: StatsRequest, now: i64) -> (Stats<'a>, Vec<(Triple<'a>, i64)>) {
    let contents = part.contents();
    let StatsRequest { id, other, visitor } = request;
    let mut doubtful = Vec::new();
    if visitor.is_some_and(|name| !contents.share().has(name))
        && let Some(holder) = contents.find_entity(id)
        && EntityView::of(contents, holder).may_hold_something_private()
    {
        let visitor = Visitor::new(contents, visitor);
        let log = read_log(contents, holder, Window::since(contents.config().settings.oldest(now), contents));
        let hidden = log.filter(|&(number, _)| !visitor.may_see(number));
        doubtful.extend(hidden.map(|(_, activity)| (Triple::of(contents, activity), activity.time)));
    }
    (part.network.stats(id, other, visitor, now), doubtful)
}

pub fn ledger(part: &Part, occasion: &Occasion) -> Ledger {
    Ledger {
        generation: part.decrees.generation(),
        decree_age: part.decrees.after(0).next_back().map(|issued| occasion.now() - issued.time),
        rules_hash: part.rules_hash,
        outboxes: part.outboxes.iter().map(|outbox| outbox.state(occasion.micros)).collect(),
        inboxes: part.inboxes.clone(),
    }
}
