//! `FORGET`: finds the entities that go, counts the activities that go with them, and notes them in the
//! backlog. `reclaim` takes them apart later.

use super::contents::Contents;
use super::visibility::Visibility;
use crate::feed::storage::{Cache, LogEntry};

/// If the lists of the entities that go have more entries than this, the count of lost activities is only an
/// estimate, which needs no walk through them.
const MOST_COUNTED: usize = 100_000;
/// If the entities that go are the subject of more activities than this, the estimate is rougher still: an
/// activity of one of them on another counts twice.
const MOST_COMPARED: usize = 300_000;
/// If the entities that go have more followers than this, all stored newsfeeds are discarded, which is
/// quicker than finding the followers' own.
const MOST_DISCARDED: usize = 1000;

/// The entities that one `FORGET` removes, and the total sizes of their lists in memory.
#[derive(Default)]
struct Targets {
    entities: Vec<u32>,
    /// The targets that are the subject of any activity.
    authors: Vec<u32>,
    /// How many activities have a target as their subject.
    authored: usize,
    /// How many activities have a target as their object, and another entity as their subject.
    acted_on: usize,
    /// How many entries the targets' logs have, with their cut entries, and the lists of those that are remote.
    logged: usize,
    followers: usize,
}

/// Forgets the entities `roots`, which must be distinct. If `with_owned` is set, there is one root, and all that it
/// owns directly or through others goes too.
///
/// Returns how many activities from the time `oldest` on were lost, or an estimate if there are very many.
pub(super) fn forget(
    contents: &mut Contents,
    cache: &mut Cache,
    roots: &[u32],
    with_owned: bool,
    oldest: i64,
) -> usize {
    let mut targets = find_targets(contents, roots, with_owned);
    let is_few = targets.authored + targets.acted_on + targets.logged <= MOST_COUNTED;
    let exact_count = if is_few { Some(count_lost(contents, &targets.entities, oldest)) } else { None };
    discard_newsfeeds(contents, cache, roots, &targets);

    let are_several = targets.entities.len() > 1;
    contents.backlog.add_forgotten(std::mem::take(&mut targets.entities));
    exact_count.unwrap_or_else(|| estimate_lost(contents, &targets, are_several))
}

fn find_targets(contents: &Contents, roots: &[u32], with_owned: bool) -> Targets {
    let entities = &contents.store.entities;
    let mut targets = Targets { entities: roots.to_vec(), ..Targets::default() };
    let mut visited = 0;
    while let Some(&number) = targets.entities.get(visited) {
        visited += 1;
        entities.prefetch_ahead(&targets.entities[visited..]);
        if let Some(remote) = entities.remote(number) {
            targets.logged += remote.mention_count();
        }
        let entity = &entities[number];
        let links = entity.links();
        if !links.authored.is_empty() {
            targets.authors.push(number);
            targets.authored += links.authored.len();
        }
        let cut_entries: usize = contents.backlog.cut_entries(number).iter().map(Vec::len).sum();
        targets.acted_on += entity.acted_on as usize;
        targets.logged += entity.log.len() + cut_entries;
        targets.followers += links.followers.len();
        if with_owned && !links.owned.is_empty() {
            // Damaged data can have a circle of owners, which would lead back to the root.
            let is_new = |&owned: &u32| owned != roots[0] && !contents.is_forgotten(owned);
            targets.entities.reserve(links.owned.len());
            targets.entities.extend(links.owned.iter().filter(is_new));
        }
    }
    targets
}

/// Counts the visible activities from the time `oldest` on that forgetting the targets will remove: those
/// whose subject or object is a target, and those that only the targets' logs hold. A part of a split
/// network leaves out those whose subject is remote, so that no two parts count the same activity.
fn count_lost(contents: &Contents, targets: &[u32], oldest: i64) -> usize {
    let mut numbers = Vec::new();
    for &target in targets {
        let entity = &contents.store.entities[target];
        let links = entity.links();
        let cut_entries = contents.backlog.cut_entries(target).iter().flatten().copied();
        numbers.extend(
            contents.store.entities.remote(target).into_iter().flat_map(|remote| remote.activities()),
        );
        numbers.extend(links.authored.iter().chain(links.outlived.iter()));
        numbers.extend(entity.log.iter().chain(cut_entries).map(LogEntry::number));
    }
    numbers.sort_unstable();
    numbers.dedup();

    let visibility = Visibility::of(contents);
    let mut targets = targets.to_vec();
    targets.sort_unstable();
    let is_target = |entity: &u32| targets.binary_search(entity).is_ok();
    let is_lost = |&number: &u32| {
        let Some(activity) = visibility.activity(number) else { return false };
        if activity.time < oldest || contents.is_remote(activity.subject) {
            return false;
        }
        is_target(&activity.subject)
            || is_target(&activity.object)
            || visibility.holders(number).iter().all(is_target)
    };
    numbers.into_iter().filter(is_lost).count()
}

/// Estimates the lost activities as those in memory whose subject or object is a target. The targets must
/// have been noted as forgotten. `are_several` is true if there is more than one target.
fn estimate_lost(contents: &Contents, targets: &Targets, are_several: bool) -> usize {
    let mut lost = targets.authored + targets.acted_on;
    // An activity of one target on another is in both sums.
    if are_several && targets.authored <= MOST_COMPARED {
        for &author in &targets.authors {
            for number in contents.store.entities[author].links().authored.iter() {
                let object = contents.activity(number).object;
                lost -= usize::from(object != author && contents.is_forgotten(object));
            }
        }
    }
    lost
}

/// Discards the stored newsfeeds that forgetting the targets makes wrong: those of their followers, which
/// drew on their logs, and those of the roots' owners, whose flags say what they own.
fn discard_newsfeeds(contents: &Contents, cache: &mut Cache, roots: &[u32], targets: &Targets) {
    if targets.followers > MOST_DISCARDED {
        return cache.clear();
    }
    if targets.followers > 0 {
        for &target in &targets.entities {
            for edge in contents.store.entities[target].links().followers.iter() {
                cache.discard(edge.entity);
            }
        }
    }
    for owner in roots.iter().flat_map(|&root| contents.owners(root)) {
        cache.discard(owner);
    }
}
