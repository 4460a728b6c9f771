//! Finds the few activities that concern a viewer and are not in the viewer's own log.
//!
//! What a viewer did, what was done to the viewer and what is private to the viewer all enter the viewer's own log. A
//! read of only such activities therefore needs no other log, but for the *strays*: those that the own log has dropped
//! while another still has them. The activities on what the viewer owns all count as strays, since the viewer may have
//! become the owner after they were posted.

use super::contents::Contents;
use super::visibility::Visibility;
use crate::feed::storage::{ABOUT_OWNED, ABOUT_VIEWER, BY_CONNECTION, BY_VIEWER, Flags, LONGEST_CHAIN};
use crate::work::Work;

/// What it costs to gather one stray, and to test whether it reaches the viewer.
const PRICE_OF_A_STRAY: usize = 150;
/// How many strays are worth gathering for each log that then need not be read, however short the logs are.
const STRAYS_FOR_A_LOG: usize = 16;
/// If more than one in this many of the followed activities may be strays, a merge of the logs meets them soon enough.
const ACTIVITIES_FOR_A_STRAY: usize = 8;

/// Lists visible activities, among which are all that have one of these flags for the viewer and are not visible in the
/// viewer's log. Some may be there twice. Gives `None` if the flags can be met in any log, or if there are so many
/// that the logs are better merged.
pub fn find_strays(contents: &Contents, viewer: u32, flags: Flags, work: &Work) -> Option<Vec<u32>> {
    if flags & BY_CONNECTION != 0 {
        return None;
    }
    let entities = &contents.store.entities;
    let following = &entities[viewer].links().following;
    let affordable = work.left() / 2 / PRICE_OF_A_STRAY;
    let search_within = |most: usize| search(contents, viewer, flags, most.min(affordable));
    // Adding up the lengths of the logs costs more than the usual search does.
    let found = search_within(STRAYS_FOR_A_LOG * following.len()).or_else(|| {
        let followed: usize = following.iter().map(|edge| entities[edge.entity].log.len()).sum();
        search_within(followed / ACTIVITIES_FOR_A_STRAY)
    })?;
    work.allows(found.len() * PRICE_OF_A_STRAY).then_some(found)
}

/// Lists visible activities, among which are all that have one of these entities as their subject or their object. Some
/// may be there twice. Gives `None` if that would be more than `most`.
pub fn find_involving(contents: &Contents, entities: &[u32], most: usize) -> Option<Vec<u32>> {
    let mut search = Search { contents, found: Vec::new(), room: most };
    for &entity in entities {
        if let Some(remote) = contents.store.entities.remote(entity) {
            search.add(remote.mention_count(), remote.activities())?;
        }
        let links = contents.store.entities[entity].links();
        search.add(links.authored.len(), links.authored.iter())?;
        search.add(links.outlived.len(), links.outlived.iter())?;
        search.add_log(entity)?;
    }
    Some(search.into_visible())
}

/// Does the work of [`find_strays`], and gives up if that would take more than `most` activities and entities.
fn search(contents: &Contents, viewer: u32, flags: Flags, most: usize) -> Option<Vec<u32>> {
    let mut search = Search { contents, found: Vec::new(), room: most };
    let links = contents.store.entities[viewer].links();
    let may_hide_own = contents.backlog.may_hide_from_one_log();
    if flags & BY_VIEWER != 0 && (may_hide_own || links.authored.len() > links.own_in_log as usize) {
        search.add(links.authored.len(), links.authored.iter())?;
    }
    if flags & ABOUT_VIEWER != 0 {
        search.add(links.outlived.len(), links.outlived.iter())?;
        if may_hide_own {
            search.add_log(viewer)?;
        }
    }
    if flags & ABOUT_OWNED != 0 {
        search.add_owned(viewer, LONGEST_CHAIN + 1)?;
    }
    Some(search.into_visible())
}

/// A search that gives up when it runs out of room.
struct Search<'a> {
    contents: &'a Contents,
    found: Vec<u32>,
    /// How many more activities and entities may be gone through.
    room: usize,
}

impl Search<'_> {
    fn into_visible(mut self) -> Vec<u32> {
        let visibility = Visibility::of(self.contents);
        self.found.retain(|&number| visibility.activity(number).is_some());
        self.found
    }

    fn add(&mut self, len: usize, activities: impl Iterator<Item = u32>) -> Option<()> {
        self.room = self.room.checked_sub(len)?;
        self.found.extend(activities);
        Some(())
    }

    /// Adds all that the holder's log lists, or listed until it was last settled.
    fn add_log(&mut self, holder: u32) -> Option<()> {
        let Contents { store, backlog } = self.contents;
        let mut runs = store.entities[holder].log.runs().iter().chain(backlog.cut_entries(holder));
        runs.try_for_each(|run| self.add(run.len(), run.iter().map(|entry| entry.number())))
    }

    /// Adds the activities on all that the owner owns, down to this many levels.
    fn add_owned(&mut self, owner: u32, levels: usize) -> Option<()> {
        let entities = &self.contents.store.entities;
        let owned = &entities[owner].links().owned;
        self.room = self.room.checked_sub(owned.len())?;
        for entity in owned.iter().filter(|_| levels > 0) {
            let outlived = &entities[entity].links().outlived;
            self.add(outlived.len(), outlived.iter())?;
            self.add_log(entity)?;
            self.add_owned(entity, levels - 1)?;
        }
        Some(())
    }
}
