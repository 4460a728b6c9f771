//! The periodic board: which periods a read sees, and which one a write goes to.

use super::calendar::{Calendar, Dated, Period};
use super::records::{clearing_record, members_record, removal_record};
use super::schedule::Schedule;
use super::window::{Periods, Window, Windows};
use crate::board::combine::Aggregate;
use crate::board::leaderboard::{Added, Board, Mode, Only};
use crate::board::settings::{Settings, SortKey, integer_from_word};
use crate::list::{End, IdList};
use reco_base::error::{Result, fail};
use smallvec::SmallVec;
use std::cell::{Cell, Ref, RefCell};
use std::ops::{Deref, Range};

/// A leaderboard with a board for each period. Its methods take the present time, `now`, in Unix milliseconds.
#[derive(Clone)]
pub struct Periodic {
    pub schedule: Schedule,
    pub(super) calendar: Calendar,
    /// An empty board with the settings of all periods. Its sequence numbers run through them all, so that under
    /// `TIES FIRST` a window can tell who was first.
    pub(super) blank: Board,
    /// The periods that have members. Those that are past `history` from `latest` have gone, and only wait to be freed.
    pub(super) periods: Periods,
    /// The latest period in which the primary is known to have been.
    pub(super) latest: Period,
    /// The latest period that this server has taken for the current one. A clock that is put back does not undo a turn.
    clock: Cell<Dated>,
    /// The period that client-side caches have last been told of.
    pub(super) announced: Cell<Option<Period>>,
    /// `None` if a read covers only one period. A read moves the windows on if upkeep has not done so yet.
    pub(super) windows: Option<RefCell<Windows>>,
}

/// The board that one read sees.
pub enum Shown<'a> {
    Stored(&'a Board),
    Window(Ref<'a, Board>),
    /// A window of the past, which was made for this read.
    Made(Box<Board>),
}

impl Deref for Shown<'_> {
    type Target = Board;

    #[inline]
    fn deref(&self) -> &Board {
        match self {
            Self::Stored(board) => board,
            Self::Window(board) => board,
            Self::Made(board) => board,
        }
    }
}

impl Periodic {
    /// Makes a board without members. Fails if the schedule and the settings do not suit each other.
    pub fn new(settings: Settings, schedule: Schedule) -> Result<Self> {
        schedule.check(&settings)?;
        let calendar = schedule.calendar()?;
        let mut board = Self {
            blank: Board::new(settings)?,
            periods: Periods::new(),
            latest: 0,
            clock: calendar.dated(0).into(),
            announced: None.into(),
            windows: None,
            schedule,
            calendar,
        };
        if board.schedule.window > 1 {
            board.windows = Some(Windows { shown: board.empty_window(), spare: None }.into());
        }
        Ok(board)
    }

    /// Makes a board whose current period has the members and the settings of `first`.
    pub fn starting_with(first: Board, schedule: Schedule, now: i64) -> Result<Self> {
        let mut board = Self::new(first.settings.clone(), schedule)?;
        let (check, mut checked) = (board.check_of_scores(), Ok(()));
        first.order.each(End::Top, 0, |_, key| {
            checked = check(&first.settings, key);
            checked.is_ok()
        });
        checked?;
        board.latest = board.current(now).period;
        board.change_period(board.latest, |period| *period = first);
        Ok(board)
    }

    pub fn settings(&self) -> &Settings {
        &self.blank.settings
    }

    pub(super) fn empty_window(&self) -> Window {
        Window::new(&self.blank, self.schedule.aggregate)
    }

    // Reads.

    /// The current period, with its times.
    #[inline]
    pub fn current(&self, now: i64) -> Dated {
        let known = self.clock.get();
        if now >= known.end || self.latest > known.period {
            self.clock.set(self.calendar.dated(self.calendar.period_of(now).max(self.latest)));
        }
        self.clock.get()
    }

    fn period(&self, period: Period) -> &Board {
        self.periods.get(&period).unwrap_or(&self.blank)
    }

    /// The current period, or the window that ends with it.
    #[inline]
    pub fn shown(&self, now: i64) -> Shown<'_> {
        let current = self.current(now).period;
        let Some(windows) = &self.windows else { return Shown::Stored(self.period(current)) };
        // The windows are borrowed already if one command reads the board twice. It then sees the same window both
        // times.
        if let Ok(mut windows) = windows.try_borrow_mut() {
            let span = self.schedule.span_at(current);
            if windows.shown.span != span || !windows.shown.is_finished() {
                windows.turn_to(span, &self.periods);
                windows.shown.finish(&self.periods);
            }
        }
        Shown::Window(Ref::map(windows.borrow(), |windows| &windows.shown.board))
    }

    /// What the primary saw at this time, whatever this server's clock says. A write that reads the board needs this,
    /// in order to come out the same on a replica.
    pub fn as_of(&self, time: i64) -> Shown<'_> {
        let period = self.calendar.period_of(time).max(self.latest);
        if period == self.current(time).period {
            return self.shown(time);
        }
        let mut window = self.empty_window();
        window.aim_at(self.schedule.span_at(period), &self.periods);
        window.finish(&self.periods);
        Shown::Made(window.board.into())
    }

    /// The one period that was `ago` before the current one. The board must [keep](Schedule::require_kept) so many.
    pub fn past(&self, ago: usize, now: i64) -> &Board {
        self.period(self.current(now).period - ago as Period)
    }

    /// The period that a write for the time `at`, or else for now, goes to. `None` if that period has gone. A time
    /// can lie in a period that is yet to begin here, since the sender's clock may be a little ahead.
    fn period_to_write(&self, at: Option<i64>, now: i64) -> Option<Period> {
        let current = self.current(now);
        let elsewhen = at.filter(|at| !(current.start..current.end).contains(at));
        let period = elsewhen.map_or(current.period, |at| self.calendar.period_of(at));
        (period >= self.schedule.oldest_at(current.period)).then_some(period)
    }

    /// The board in which a write for this time shows: what reads see if they cover its period, and otherwise that
    /// period.
    pub fn showing_write(&self, at: Option<i64>, now: i64) -> Shown<'_> {
        match self.period_to_write(at, now) {
            Some(period) if self.schedule.span_at(self.current(now).period).contains(&period) => {
                self.shown(now)
            }
            Some(period) => Shown::Stored(self.period(period)),
            None => Shown::Stored(&self.blank),
        }
    }

    // Writes.

    /// Gives the function that refuses a score of which a window's sum could overflow.
    fn check_of_scores(&self) -> impl Fn(&Settings, &[u64]) -> Result<()> + use<> {
        let Schedule { window, aggregate, .. } = self.schedule;
        let adds_integers = self.settings().is_integer && window > 1 && aggregate == Aggregate::Sum;
        move |settings, key| {
            if !adds_integers {
                return Ok(());
            }
            let most = i64::MAX as u64 / window as u64;
            let size = |column| integer_from_word(settings.directed(column, key[column])).unsigned_abs();
            if (0..settings.descends.len()).any(|column| size(column) > most) {
                fail!("a score beyond {most} could overflow 64 bits in the sum of {window} periods");
            }
            Ok(())
        }
    }

    /// Applies a change to the board of one period, which need not have members yet.
    pub(super) fn change_period<R>(&mut self, period: Period, change: impl FnOnce(&mut Board) -> R) -> R {
        let board = self.periods.entry(period).or_insert_with(|| self.blank.clone());
        board.next_sequence = self.blank.next_sequence;
        let result = change(board);
        self.blank.next_sequence = board.next_sequence;
        if board.len() == 0 {
            self.periods.remove(&period);
        }
        result
    }

    /// Brings these members up to date in each window that one of these periods matters to.
    pub(super) fn refresh(&mut self, names: &[&[u8]], periods: Range<Period>) {
        for window in self.windows.iter_mut().flat_map(|windows| windows.get_mut().all_mut()) {
            if periods.clone().any(|period| window.depends_on(period)) {
                window.refresh(names, &self.periods);
            }
        }
    }

    /// Notes that the primary has been in this period, which removes those that are then past `HISTORY`.
    pub(super) fn reach(&mut self, period: Period) {
        if period > self.latest {
            self.latest = period;
            self.free_gone_periods();
        }
    }

    /// Does what [`Board::add`] does, in the period of the time `at` or else in the current one. A write for a period
    /// that has gone changes nothing.
    pub fn add(
        &mut self,
        (mode, only): (Mode, Only),
        pairs: &[(SortKey, &[u8])],
        at: Option<i64>,
        now: i64,
    ) -> Result<Added> {
        let (check, current) = (self.check_of_scores(), self.current(now).period);
        pairs.iter().try_for_each(|(given, _)| check(self.settings(), given))?;
        self.blank.require_mode(mode)?;
        let Some(period) = self.period_to_write(at, now) else { return Ok(Added::default()) };
        let record = Some(members_record(current, period));
        let added =
            self.change_period(period, |board| board.add_checked((mode, only), pairs, record, check))?;
        if added.has_changed {
            let names: SmallVec<[_; 4]> = pairs.iter().map(|&(_, name)| name).collect();
            self.refresh(&names, period..period + 1);
            self.reach(current);
        }
        Ok(added)
    }

    /// Removes a member from every period. Gives `None` if it was in none, and otherwise whether a read could see it.
    pub fn remove(&mut self, name: &[u8], now: i64) -> Option<bool> {
        let oldest = self.schedule.oldest_at(self.current(now).period);
        let mut newest = None;
        self.periods.retain(|&period, board| {
            if board.remove(name) {
                newest = Some(period);
            }
            board.len() > 0
        });
        for window in self.windows.iter_mut().flat_map(|windows| windows.get_mut().all_mut()) {
            window.board.remove(name);
        }
        newest.map(|newest| newest >= oldest)
    }

    /// Removes the members that a read sees at these positions, from the periods that it covers. Gives the record that
    /// does the same on a replica.
    pub fn remove_positions(&mut self, positions: Range<usize>, now: i64) -> Vec<u8> {
        let (current, mut names) = (self.current(now).period, IdList::default());
        if positions.len() == self.shown(now).len() {
            self.clear_span_at(current);
            return clearing_record(current);
        }
        self.shown(now).order.each(End::Top, positions.start, |name, _| {
            names.push(name);
            names.len() < positions.len()
        });
        self.remove_from_span_at(current, &names.iter().collect::<Vec<_>>());
        removal_record(current, names.iter())
    }

    /// Removes these members from the periods that a read covers while `current` is the current one.
    pub(super) fn remove_from_span_at(&mut self, current: Period, names: &[&[u8]]) {
        let span = self.schedule.span_at(current);
        for (_, board) in self.periods.range_mut(span.clone()) {
            names.iter().for_each(|name| _ = board.remove(name));
        }
        self.periods.retain(|_, board| board.len() > 0);
        self.refresh(names, span);
        self.reach(current);
    }

    /// Empties the periods that a read covers while `current` is the current one, without a look at any member.
    pub(super) fn clear_span_at(&mut self, current: Period) {
        for (_, mut board) in self.periods.extract_if(self.schedule.span_at(current), |_, _| true) {
            board.clear();
        }
        for window in self.windows.iter_mut().flat_map(|windows| windows.get_mut().all_mut()) {
            window.clear();
        }
        self.reach(current);
        self.free_gone_periods();
    }

    /// Whether a period is past `HISTORY` by the clock, and the primary has yet to remove it.
    pub fn has_periods_to_remove(&self, now: i64) -> bool {
        let [removed, hidden] = [self.latest, self.current(now).period].map(|at| self.schedule.oldest_at(at));
        self.periods.range(removed..hidden).next().is_some()
    }

    /// Removes the periods that are past `HISTORY`, and gives the record that does the same on a replica.
    pub fn remove_old_periods(&mut self, now: i64) -> Vec<u8> {
        self.reach(self.current(now).period);
        members_record(self.latest, self.latest)
    }
}
