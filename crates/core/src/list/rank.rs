//! Gives the entries of a list their ranks, under each of the three rules for ties.

use super::entry::{Entry, Score, Spelling};
use super::ranked_list::{RankedList, Ranking, Ties, Visit, go_on_if};
use reco_base::error::Result;
use reco_base::reply::{Reply, Writer};
use std::ops::ControlFlow;

/// An entry together with where it stands in its list.
#[derive(Clone, Debug, PartialEq)]
pub struct Ranked<'a> {
    pub entry: Entry<'a>,
    /// The number of entries before this one, from the end at which the read starts.
    pub position: usize,
    /// The entry's rank, from 0. It differs from the position only where ties share a rank.
    pub rank: usize,
}

impl Ranked<'_> {
    /// Writes the entry as `[id, score, rank]`, or as `[id, score, rank, last]` if `last` is given.
    #[inline]
    pub fn write_with(&self, last: Option<impl Reply>, out: &mut dyn Writer) {
        out.array(3 + usize::from(last.is_some()));
        out.text(&self.entry.id);
        self.entry.score.write(out);
        self.rank.write(out);
        if let Some(last) = last {
            last.write(out);
        }
    }
}

/// Works out the ranks of consecutive entries, by comparing each score with the one before it.
pub(super) struct Ranker {
    ties: Ties,
    /// The score and the rank of the last entry that was ranked.
    previous: Option<(Score, usize)>,
}

impl Ranker {
    pub fn new(ties: Ties) -> Self {
        Self { ties, previous: None }
    }

    /// Ranks the next entry. A walk that starts in the middle of a list must give its first entry's rank as
    /// `first_rank`, because that entry may tie with earlier ones that the ranker has not seen.
    pub fn rank<'a>(&mut self, entry: Entry<'a>, position: usize, first_rank: Option<usize>) -> Ranked<'a> {
        let rank = match &self.previous {
            _ if self.ties == Ties::Position => return Ranked { entry, position, rank: position },
            Some((score, rank)) if score.ties_with(&entry.score) => *rank,
            Some((_, rank)) if self.ties == Ties::Dense => rank + 1,
            _ => first_rank.unwrap_or(position),
        };
        self.previous = Some((entry.score.clone(), rank));
        Ranked { entry, position, rank }
    }
}

/// Visits the entries from position `start` on, with their ranks in the whole list.
#[inline]
pub(super) fn walk<'a>(
    list: &'a dyn RankedList,
    ranking: Ranking,
    start: usize,
    mut visit: impl FnMut(Ranked<'a>) -> Result<ControlFlow<()>>,
) -> Result<()> {
    if ranking.ties != Ties::Position {
        return walk_ties(list, ranking, start, &mut visit);
    }
    let mut next = start;
    list.scan(ranking.from, start, &mut |entry| {
        let position = next;
        next += 1;
        visit(Ranked { entry, position, rank: position })
    })
}

/// Does the work of [`walk`] for a ranking in which ties share a rank.
fn walk_ties<'a>(
    list: &'a dyn RankedList,
    ranking: Ranking,
    start: usize,
    visit: Visit<Ranked<'a>>,
) -> Result<()> {
    // Only a sorted list can tell the rank of an entry in its middle. Any other is ranked from position 0.
    let mut next = if list.sorted().is_some() { start } else { 0 };
    let mut ranker = Ranker::new(ranking.ties);
    list.scan(ranking.from, next, &mut |entry| {
        let position = next;
        next += 1;
        let first_rank = match list.sorted() {
            Some(sorted) if position == start => Some(sorted.tied_rank(position, &entry.score, ranking)?),
            _ => None,
        };
        let ranked = ranker.rank(entry, position, first_rank);
        if position < start { go_on_if(true) } else { visit(ranked) }
    })
}

/// Finds a member, with its position and rank in the whole list. An id that is in the list twice is found at its first
/// position.
#[inline]
pub fn find<'a>(list: &'a dyn RankedList, member: &'a [u8], ranking: Ranking) -> Result<Option<Ranked<'a>>> {
    if let Some(sorted) = list.sorted() {
        let Some((position, score)) = sorted.find(member, ranking.from)? else { return Ok(None) };
        let rank = ranking.rank_in(sorted, position, &score)?;
        return Ok(Some(Ranked {
            entry: Entry { id: member.into(), spelling: Spelling::Auto, score },
            position,
            rank,
        }));
    }
    let mut found = None;
    walk(list, ranking, 0, |ranked| {
        if *ranked.entry.id == *member {
            found = Some(ranked);
        }
        go_on_if(found.is_none())
    })?;
    Ok(found)
}
