//! Ranks: by position, shared among ties, or dense.

use super::entry::{Entry, Score, Spelling};
use super::ranked_list::{RankedList, Ranking, Ties, Visit, go_on_if};
use reco_base::error::Result;
use reco_base::reply::{Reply, Writer};
use std::ops::ControlFlow;

#[derive(Clone, Debug, PartialEq)]
pub struct Ranked<'a> {
    pub entry: Entry<'a>,
    pub position: usize,
    pub rank: usize,
}

impl Ranked<'_> {
    /// As `[id, score, rank]`, and then `last` if there is one.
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

/// Ranks entries that come in order.
pub(super) struct Ranker {
    ties: Ties,
    previous: Option<(Score, usize)>,
}

impl Ranker {
    pub fn new(ties: Ties) -> Self {
        Self { ties, previous: None }
    }

    /// `first_rank` is for a first entry that is not the first of its list.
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

fn walk_ties<'a>(
    list: &'a dyn RankedList,
    ranking: Ranking,
    start: usize,
    visit: Visit<Ranked<'a>>,
) -> Result<()> {
    // A list that is not sorted can only tell a rank by counting from its end.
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

/// The first place of one member, in the whole list.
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
