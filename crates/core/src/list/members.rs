//! Finds the ranks and the neighbours of given members, counting only the entries that pass the filters.

use super::passing::Passing;
use super::rank::{Ranked, find};
use super::ranked_list::go_on_if;
use ahash::AHashMap;
use reco_base::error::Result;

impl<'a> Passing<'a, '_> {
    /// Gives each member's entry with its position and rank among the entries that pass, or `None` for a member that is
    /// absent or does not pass. An id that is in the list twice is found at its first position.
    ///
    /// The list is scanned at most once. This `Passing` must have been made without bounds on scores.
    pub fn locate(&mut self, members: &[&'a [u8]]) -> Result<Vec<Option<Ranked<'a>>>> {
        let Self { list, filters, ranking, .. } = *self;
        if filters.is_empty() && list.sorted().is_some() {
            return members.iter().map(|member| find(list, member, ranking)).collect();
        }
        // The members that pass the filters. In a sorted list, each has its position in the whole list. In any other
        // list that position is not known yet, and 0 stands for it.
        let mut wanted = AHashMap::with_capacity(members.len());
        filters.work().spend(list.sorted().map_or(0, |sorted| members.len() * sorted.prices().rank))?;
        for &member in members {
            let position = match list.sorted() {
                Some(sorted) => sorted.position(member, ranking.from)?,
                None => Some(0),
            };
            if let Some(position) = position
                && filters.passes(member)?
            {
                wanted.insert(member, position);
            }
        }
        let furthest = wanted.values().copied().max().unwrap_or(0);
        self.plan_for(furthest)?;
        self.expect_to_test(furthest)?;

        // If the failing entries have been looked up, the read can jump straight to each member.
        let mut places = AHashMap::with_capacity(wanted.len());
        for (&member, &position) in &wanted {
            if let Some(within) = self.position_within(position) {
                self.walk(within, true, &mut |ranked| {
                    places.insert(member, ranked);
                    go_on_if(false)
                })?;
            }
        }
        // Otherwise one walk from the start finds all the members that are left.
        if places.len() < wanted.len() {
            self.walk(0, true, &mut |ranked| {
                if let Some((&member, _)) = wanted.get_key_value(&*ranked.entry.id) {
                    places.entry(member).or_insert(ranked);
                }
                go_on_if(places.len() < wanted.len())
            })?;
        }
        Ok(members.iter().map(|member| places.get(member).cloned()).collect())
    }

    /// Gives a member with up to `reach` passing entries on each side of it. The result is empty if the member is
    /// absent or does not pass. If it `fills`, entries from one side make up for those that the other lacks.
    pub fn around(&mut self, member: &'a [u8], reach: usize, fills: bool) -> Result<Vec<Ranked<'a>>> {
        let Some(Some(centre)) = self.locate(&[member])?.pop() else { return Ok(Vec::new()) };
        let before = reach.min(centre.position);
        let start = centre.position - before;
        let len = if fills { reach } else { before }.saturating_add(1).saturating_add(reach);
        let page = self.page(start, len.into(), true)?;
        if !fills || page.len() == len || start == 0 {
            return Ok(page);
        }
        self.page(start.saturating_sub(len - page.len()), len.into(), true)
    }
}
