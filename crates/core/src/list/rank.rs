//! Ranks: by position, shared among ties, or dense.

use super::entry::{Entry, Score, Spelling};
use super::ranked_list::{RankedList, Ranking, SortedList, Ties, Visit, go_on_if};
use ahash::AHashMap;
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
    let mut previous: Option<(Score, usize)> = None;
    list.scan(ranking.from, next, &mut |entry| {
        let position = next;
        next += 1;
        let rank = match (&previous, list.sorted()) {
            (Some((score, rank)), _) if score.ties_with(&entry.score) => *rank,
            (Some((_, rank)), _) if ranking.ties == Ties::Dense => rank + 1,
            (None, Some(sorted)) => sorted.tied_rank(position, &entry.score, ranking)?,
            _ => position,
        };
        previous = Some((entry.score.clone(), rank));
        if position < start { go_on_if(true) } else { visit(Ranked { entry, position, rank }) }
    })
}

#[inline]
pub(super) fn find_sorted<'a>(
    list: &dyn SortedList,
    member: &'a [u8],
    ranking: Ranking,
) -> Result<Option<Ranked<'a>>> {
    let Some((position, score)) = list.find(member, ranking.from)? else { return Ok(None) };
    let rank =
        if ranking.ties == Ties::Position { position } else { list.tied_rank(position, &score, ranking)? };
    Ok(Some(Ranked { entry: Entry { id: member.into(), spelling: Spelling::Auto, score }, position, rank }))
}

/// The first place of one member.
#[inline]
pub fn find<'a>(list: &'a dyn RankedList, member: &'a [u8], ranking: Ranking) -> Result<Option<Ranked<'a>>> {
    if let Some(sorted) = list.sorted() {
        return find_sorted(sorted, member, ranking);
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

/// The first place of each member, in at most one scan.
pub fn locate<'a>(
    list: &'a dyn RankedList,
    members: &[&'a [u8]],
    ranking: Ranking,
) -> Result<Vec<Option<Ranked<'a>>>> {
    if list.sorted().is_some() {
        return members.iter().map(|member| find(list, member, ranking)).collect();
    }
    let mut places: AHashMap<&[u8], Option<Ranked>> = members.iter().map(|&member| (member, None)).collect();
    let mut missing = places.len();
    walk(list, ranking, 0, |ranked| {
        if let Some(place @ None) = places.get_mut(&*ranked.entry.id) {
            *place = Some(ranked);
            missing -= 1;
        }
        go_on_if(missing > 0)
    })?;
    Ok(members.iter().map(|member| places[member].clone()).collect())
}

/// A member with up to `reach` entries on each side, or nothing if it is absent.
pub fn around<'a>(
    list: &'a dyn RankedList,
    member: &'a [u8],
    reach: usize,
    ranking: Ranking,
) -> Result<Vec<Ranked<'a>>> {
    let mut window = Vec::new();
    if let Some(centre) = find(list, member, Ranking { ties: Ties::Position, ..ranking })? {
        walk(list, ranking, centre.position.saturating_sub(reach), |ranked| {
            let is_last = ranked.position == centre.position.saturating_add(reach);
            window.push(ranked);
            go_on_if(!is_last)
        })?;
    }
    Ok(window)
}
