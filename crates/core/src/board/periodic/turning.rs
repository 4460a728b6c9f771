//! Keeps a board's windows ready for the turn of the period, and frees the periods that have gone.

use super::board::Periodic;
use super::calendar::{Dated, Period};
use super::window::{Window, Windows};
use std::ops::Range;

/// The most look-ups that a turn may take without a spare window. They take about a quarter of a millisecond.
const MOST_LOOK_UPS_AT_A_TURN: usize = 4096;
/// Moving one member in a window takes about as long as this many look-ups.
const LOOK_UPS_FOR_A_MOVE: usize = 10;
/// How early the spare window takes in the current period, for each look-up that this needs. It is about twenty times
/// what they take, since upkeep gets only a share of a busy server's time.
const LEAD_MICROS_FOR_A_LOOK_UP: usize = 2;
const LEAST_LEAD_MILLIS: i64 = 500;

impl Periodic {
    fn look_ups_for(&self, members: usize) -> usize {
        members * (self.schedule.window + LOOK_UPS_FOR_A_MOVE)
    }

    /// The time from which the spare window is to include the current period.
    fn start_of_lead(&self, current: Dated) -> i64 {
        let members = self.periods.range(current.period..).map(|(_, board)| board.len()).sum();
        current.end
            - LEAST_LEAD_MILLIS
            - (self.look_ups_for(members) * LEAD_MICROS_FOR_A_LOOK_UP / 1000) as i64
    }

    /// The span that the spare window should have now, or `None` if the board is small enough to need none. Until
    /// shortly before the turn it leaves the current period out, so that most writes have only one window to update.
    fn span_of_spare(&self, windows: &Windows, current: Dated, now: i64) -> Option<Range<Period>> {
        let mut coming = self.periods.range(self.schedule.span_at(current.period).start..);
        if !coming.any(|(_, board)| self.look_ups_for(board.len()) > MOST_LOOK_UPS_AT_A_TURN) {
            return None;
        }
        let next = self.schedule.span_at(current.period + 1);
        let is_there = windows.spare.as_ref().is_some_and(|spare| spare.span == next);
        Some(if is_there || now >= self.start_of_lead(current) { next } else { next.start..current.period })
    }

    /// When the board next needs [`Self::upkeep_step`], in Unix milliseconds. `None` if it has no members, and so
    /// reads the same in every period.
    pub fn next_upkeep(&self, now: i64) -> Option<i64> {
        if self.periods.is_empty() {
            return None;
        }
        let current = self.current(now);
        if self.announced.get() != Some(current.period) {
            return Some(now);
        }
        let Some(windows) = &self.windows else { return Some(current.end) };
        let windows = windows.borrow();
        let span_of_spare = self.span_of_spare(&windows, current, now);
        let is_ready = windows.shown.span == self.schedule.span_at(current.period)
            && windows.spare.as_ref().map(|spare| &spare.span) == span_of_spare.as_ref()
            && windows.all().all(Window::is_finished);
        Some(match span_of_spare {
            _ if !is_ready => now,
            Some(span) if span.end == current.period => self.start_of_lead(current),
            _ => current.end,
        })
    }

    /// Aims the windows at where they should be at this time. [`Self::upkeep_step`] then does the work.
    pub fn plan_upkeep(&mut self, now: i64) {
        let current = self.current(now);
        let Some(windows) = &self.windows else { return };
        let mut windows = windows.borrow_mut();
        windows.turn_to(self.schedule.span_at(current.period), &self.periods);
        if let Some(span) = self.span_of_spare(&windows, current, now) {
            windows.spare.get_or_insert_with(|| self.empty_window()).aim_at(span, &self.periods);
        } else if let Some(mut unneeded) = windows.spare.take() {
            unneeded.board.clear();
        }
    }

    /// Does some tens of microseconds of work on the windows. Returns false once there is none left.
    pub fn upkeep_step(&mut self) -> bool {
        let mut windows = self.windows.iter_mut().flat_map(|windows| windows.get_mut().all_mut());
        let has_worked = windows.any(|window| window.step(&self.periods));
        drop(windows);
        if !has_worked {
            self.free_gone_periods();
        }
        has_worked
    }

    /// Frees the periods that the primary has removed, as far as no window still has to leave them behind.
    pub(super) fn free_gone_periods(&mut self) {
        let windows = self.windows.as_mut().map(|windows| &*windows.get_mut());
        let is_unused = |&period: &Period, _: &mut _| {
            windows.iter().flat_map(|windows| windows.all()).all(|window| !window.depends_on(period))
        };
        for (_, mut board) in self.periods.extract_if(..self.schedule.oldest_at(self.latest), is_unused) {
            board.clear();
        }
    }

    /// Notes that client-side caches are about to be told of the period at this time. Returns true if it is news.
    pub fn announce(&self, now: i64) -> bool {
        let current = Some(self.current(now).period);
        self.announced.replace(current) != current
    }

    /// Makes a board that has just come to this server ready for reads, so that the first of them need not wait.
    pub fn prepare(&self, now: i64) {
        self.announced.set(self.announced.get().or(Some(self.current(now).period)));
        self.shown(now);
    }
}
