//! Reads the members of one source of a combination, and only as many as the result can need.

use super::leaderboard::Board;
use super::settings::{Settings, SortKey};
use super::weighing::Weighing;
use crate::list::{End, IdList, RankedList, Shortlisted, go_on_if};
use reco_base::error::Result;
use std::borrow::Cow;
use std::ops::Range;

/// One source of a combination: members with their scores.
#[derive(Clone, Copy)]
pub enum Scores<'a> {
    Board(&'a Board),
    /// A sorted set, or the empty list that stands for a missing key.
    Plain(&'a dyn RankedList),
}

impl<'a> Scores<'a> {
    pub(super) fn board(self) -> Option<&'a Board> {
        if let Self::Board(board) = self { Some(board) } else { None }
    }

    /// Returns the settings that describe this source's scores, which for a sorted set are the defaults. A missing key
    /// has no scores and so suits any board: it gives `None`.
    pub(super) fn settings(self) -> Result<Option<Settings>> {
        Ok(match self {
            Self::Board(board) => Some(board.settings.clone()),
            Self::Plain(list) if list.len()? == 0 => None,
            Self::Plain(_) => Some(Settings::default()),
        })
    }

    pub(super) fn len(self) -> usize {
        match self {
            Self::Board(board) => board.len(),
            Self::Plain(list) => list.len().unwrap_or_default(),
        }
    }

    /// Calls `visit` with the name and the weighted score of each member, best first. `into` are the settings of the new
    /// board. If that is a copy with a `cap`, the members that cannot be within the cap may be left out.
    pub(super) fn each(
        self,
        cap: Option<usize>,
        weighing: &Weighing,
        into: &Settings,
        mut visit: impl FnMut(Cow<'a, [u8]>, SortKey) -> Result<()>,
    ) -> Result<()> {
        match self {
            Self::Board(board) => {
                let mut positions = match cap {
                    Some(cap) if cap < board.len() => positions_within_cap(board, cap, weighing, into),
                    _ => 0..board.len(),
                };
                let mut visited = Ok(());
                board.order.each(End::Top, positions.start, |name, key| {
                    visited = weighing.of_key(key).and_then(|score| visit(name.into(), score));
                    positions.start += 1;
                    visited.is_ok() && !positions.is_empty()
                });
                visited
            }
            Self::Plain(list) => {
                let mut left = cap.unwrap_or(usize::MAX);
                list.scan(best_end(into), 0, &mut |entry| {
                    visit(entry.id, weighing.of_plain(entry.score.first_column().unwrap_or_default())?)?;
                    left -= 1;
                    go_on_if(left > 0)
                })
            }
        }
    }

    /// Does what [`Self::each`] does, for only the members with these names, which it looks up.
    pub(super) fn each_of_named(
        self,
        names: &'a IdList,
        weighing: &Weighing,
        into: &Settings,
        mut visit: impl FnMut(Cow<'a, [u8]>, SortKey) -> Result<()>,
    ) -> Result<()> {
        match self {
            Self::Board(Board { order, .. }) => {
                let find =
                    |name| order.find(name).map(|place| (order.position(place), name, order.key(place)));
                let mut found: Vec<_> = names.iter().filter_map(find).collect();
                found.sort_unstable_by_key(|&(position, ..)| position);
                found.into_iter().try_for_each(|(_, name, key)| visit(name.into(), weighing.of_key(key)?))
            }
            Self::Plain(list) => {
                let sorted = list.sorted().expect("a source with members is a sorted set");
                let found = Shortlisted::look_up(sorted, best_end(into), names.clone(), |_, _| Ok(true))?;
                (0..found.len()).map(|position| found.entry(position)).try_for_each(|entry| {
                    visit(entry.id, weighing.of_plain(entry.score.first_column().unwrap_or_default())?)
                })
            }
        }
    }
}

/// The end of a sorted set that is the best one under these settings.
fn best_end(settings: &Settings) -> End {
    if settings.descends[0] { End::Top } else { End::Bottom }
}

/// Returns positions in `board` among which are all the members that a copy with this `cap` keeps.
///
/// If the copy ranks in another way, they are the `cap` members with the best first column, and all that tie with the
/// last of them in that column.
fn positions_within_cap(board: &Board, cap: usize, weighing: &Weighing, into: &Settings) -> Range<usize> {
    let from = &board.settings;
    let keeps_order_of_ties = into.first_wins_ties || !from.first_wins_ties;
    if from.descends == into.descends && from.is_integer == into.is_integer && keeps_order_of_ties {
        return 0..cap;
    }
    let end = if from.descends[0] == into.descends[0] { End::Top } else { End::Bottom };
    let (mut len, mut last_kept) = (cap - 1, None);
    board.order.each(end, len, |_, key| {
        // A score that cannot be converted fails the copy later, if it turns out to be needed.
        let first_column = weighing.of_key(key).ok().map(|key| key[0]);
        let ties = *last_kept.get_or_insert(first_column) == first_column;
        len += usize::from(ties);
        ties
    });
    if end == End::Top { 0..len } else { board.len() - len..board.len() }
}
