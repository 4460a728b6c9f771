//! Derives one board from a span of periods, and moves it to another span in steps.
//!
//! A member's score in a window is always worked out afresh from its periods, oldest first. So sums of doubles never
//! drift, and are the same to the last bit on every server, in whatever order each has done the work.

use super::calendar::Period;
use crate::board::combine::Aggregate;
use crate::board::leaderboard::Board;
use crate::board::settings::SortKey;
use crate::board::tree::Prefetch;
use crate::list::End;
use smallvec::SmallVec;
use std::collections::BTreeMap;
use std::ops::Range;

/// The boards of the periods that have members.
pub type Periods = BTreeMap<Period, Board>;

/// About how many look-ups one step makes. Those of a step are prefetched together.
const LOOK_UPS_IN_A_STEP: usize = 128;

/// The entry of a period at which the work on it has stopped: its sort key and its name. Unlike a position, it stays
/// right while other entries come, move and go.
type Bookmark = (SortKey, Box<[u8]>);

/// The members of a span of periods with their combined scores.
#[derive(Clone)]
pub struct Window {
    /// Every member has its right score here, except those that are still ahead in a period that is `pending`.
    pub board: Board,
    pub span: Range<Period>,
    aggregate: Aggregate,
    /// The periods whose members have to be worked out again, each with how far that has come.
    pending: BTreeMap<Period, Option<Bookmark>>,
    /// True if the board has only right scores, so that the pending work is only to add what it lacks.
    only_lacks_members: bool,
}

impl Window {
    /// Makes a window of no period. `blank` is an empty board with the right settings.
    pub fn new(blank: &Board, aggregate: Aggregate) -> Self {
        Self {
            board: blank.clone(),
            span: 0..0,
            aggregate,
            pending: BTreeMap::new(),
            only_lacks_members: true,
        }
    }

    pub fn is_finished(&self) -> bool {
        self.pending.is_empty()
    }

    /// Whether the window needs this period, and must hear of every change to it.
    pub fn depends_on(&self, period: Period) -> bool {
        self.span.contains(&period) || self.pending.contains_key(&period)
    }

    fn overlaps(&self, span: &Range<Period>) -> bool {
        self.span.start.max(span.start) < self.span.end.min(span.end)
    }

    /// About how many members would have to be worked out for this window to be finished at another span.
    pub fn work_to_reach(&self, span: &Range<Period>, periods: &Periods) -> usize {
        let is_work = |period: &Period| match self.overlaps(span) {
            true => span.contains(period) != self.span.contains(period) || self.pending.contains_key(period),
            false => span.contains(period),
        };
        periods.iter().filter(|(period, _)| is_work(period)).map(|(_, board)| board.len()).sum()
    }

    /// Makes this a window of no period.
    pub fn clear(&mut self) {
        self.board.clear();
        self.pending.clear();
        self.span = 0..0;
    }

    /// Sets the window's span, and notes the work that this takes. A window that keeps none of its periods starts
    /// empty.
    pub fn aim_at(&mut self, span: Range<Period>, periods: &Periods) {
        if span == self.span {
            return;
        }
        if !self.overlaps(&span) {
            self.clear();
        }
        let changing = periods.keys().filter(|period| span.contains(period) != self.span.contains(period));
        self.pending.extend(changing.map(|&period| (period, None)));
        self.only_lacks_members = self.board.len() == 0;
        self.span = span;
    }

    /// Works out the next few members that are pending. Returns false if there were none.
    pub fn step(&mut self, periods: &Periods) -> bool {
        let Some((period, bookmark)) = self.pending.pop_last() else { return false };
        let Some(Board { order, .. }) = periods.get(&period) else { return true };
        let most = (LOOK_UPS_IN_A_STEP / self.span.clone().count().max(4)).max(1);
        let start = bookmark.map_or(0, |(key, name)| order.count_through(&key, &name));
        let (mut names, mut last_key) = (SmallVec::<[_; 32]>::new(), &[][..]);
        order.each(End::Top, start, |name, key| {
            names.push(name);
            last_key = key;
            names.len() < most
        });
        if let Some(&last) = names.last().filter(|_| start + names.len() < order.len()) {
            self.pending.insert(period, Some((last_key.into(), last.into())));
        }
        if self.only_lacks_members {
            prefetch_members([&self.board].into_iter(), &names, &[Prefetch::Bucket, Prefetch::Name]);
            names.retain(|name| !self.board.contains(name));
        }
        self.refresh(&names, periods);
        true
    }

    pub fn finish(&mut self, periods: &Periods) {
        while self.step(periods) {}
    }

    /// Works out these members' scores from their periods, and adds, moves or removes each to match.
    pub fn refresh(&mut self, names: &[&[u8]], periods: &Periods) {
        let boards: SmallVec<[_; 8]> = periods.range(self.span.clone()).map(|(_, board)| board).collect();
        for names in names.chunks((LOOK_UPS_IN_A_STEP / boards.len().max(1)).max(1)) {
            prefetch_members(boards.iter().copied().chain([&self.board]), names, &Prefetch::ALL);
            for name in names {
                let Some(key) = self.combined_key(name, &boards) else {
                    self.board.remove(name);
                    continue;
                };
                let place = self.board.order.find_to_move(name, Some(&key));
                if place.is_none_or(|place| self.board.order.key(place) != &key[..]) {
                    self.board.order.put(name, place, &key);
                }
            }
        }
    }

    /// A member's sort key over these boards, or `None` if it is on none. Under `TIES FIRST`, a sum was reached with
    /// the member's last write, and a best score with the write that gave it.
    fn combined_key(&self, name: &[u8], boards: &[&Board]) -> Option<SortKey> {
        let settings = &self.board.settings;
        let mut keys = boards.iter().filter_map(|Board { order, .. }| Some(order.key(order.find(name)?)));
        if self.aggregate == Aggregate::Best {
            return keys.min().map(SortKey::from_slice);
        }
        let first = SortKey::from_slice(keys.next()?);
        Some(keys.fold(first, |total, key| {
            // No write takes a sum past 64 bits, so only a damaged record can make this fail.
            let Ok(mut sum) = settings.sum(&total, key, || Ok(0.0)) else { return total };
            sum.extend(total.get(sum.len()).max(key.get(sum.len())).copied());
            sum
        }))
    }
}

/// The window that reads see, and any that is being prepared to follow it.
#[derive(Clone)]
pub struct Windows {
    pub shown: Window,
    pub spare: Option<Window>,
}

impl Windows {
    pub fn all(&self) -> impl Iterator<Item = &Window> {
        [&self.shown].into_iter().chain(&self.spare)
    }

    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut Window> {
        [&mut self.shown].into_iter().chain(&mut self.spare)
    }

    /// Makes the window that is nearest to this span the one that reads see, and aims it there.
    pub fn turn_to(&mut self, span: Range<Period>, periods: &Periods) {
        if self.shown.span != span
            && let Some(spare) = &mut self.spare
            && spare.work_to_reach(&span, periods) < self.shown.work_to_reach(&span, periods)
        {
            std::mem::swap(&mut self.shown, spare);
        }
        self.shown.aim_at(span, periods);
    }
}

/// Starts fetching these members of all these boards into the processor's cache. It takes each stage for all of them
/// before the next, so that their cache misses overlap.
#[inline]
fn prefetch_members<'a>(
    boards: impl Iterator<Item = &'a Board> + Clone,
    names: &[&[u8]],
    stages: &[Prefetch],
) {
    for &stage in stages {
        for board in boards.clone() {
            names.iter().for_each(|name| board.order.prefetch_member(name, stage));
        }
    }
}
