//! Presents a board as a ranked list, which is how the list commands and recommendations read it.

use super::leaderboard::Board;
use crate::decay::Moment;
use crate::list::{
    End, Entry, Head, Prices, RankedList, Ranking, Score, ScoreRange, SortedList, Spelling, Ties, Visit,
};
use crate::work::price;
use reco_base::error::Result;
use reco_base::number;
use std::ops::{ControlFlow, Range};

/// A view of a board as a ranked list, at one moment. The moment matters only to a trending board, whose scores fade.
pub struct Standings<'a> {
    board: &'a Board,
    /// The moment at which scores are read. It is `None` unless the board is a trending one.
    now: Option<Moment>,
}

impl<'a> Standings<'a> {
    /// Views the board at the time that `unix_millis` returns. That function is called only for a trending board.
    #[inline]
    pub fn new(board: &'a Board, unix_millis: impl FnOnce() -> i64) -> Self {
        Self { board, now: board.settings.moment(unix_millis) }
    }

    #[inline]
    fn score_of_key(&self, key: &[u64]) -> Score {
        self.board.settings.score(key, self.now)
    }

    /// Turns a position that is counted from the top into one that is counted from the end `from`. The same call also
    /// turns it back.
    #[inline]
    fn counted_from(&self, position: usize, from: End) -> usize {
        if from == End::Top { position } else { self.board.len() - 1 - position }
    }

    /// Views the board as [`Self::new`] does, but with faded scores that are the same to the last bit on every machine.
    /// A write that a replica works out again needs this.
    pub fn reproducible(board: &'a Board, unix_millis: i64) -> Self {
        let now =
            board.settings.half_life_millis.map(|half_life| Moment::reproducible(unix_millis, half_life));
        Self { board, now }
    }
}

impl RankedList for Standings<'_> {
    fn len(&self) -> Result<usize> {
        Ok(self.board.len())
    }

    fn scan<'a>(&'a self, from: End, skip: usize, visit: Visit<Entry<'a>>) -> Result<()> {
        let mut visited = Ok(ControlFlow::Continue(()));
        self.board.order.each(from, skip, |name, key| {
            visited =
                visit(Entry { id: name.into(), spelling: Spelling::Auto, score: self.score_of_key(key) });
            matches!(visited, Ok(ControlFlow::Continue(())))
        });
        visited.map(drop)
    }

    fn read_head<'a>(&'a self, count: usize, head: &mut Head<'a>) -> Option<()> {
        let settings = &self.board.settings;
        if head.with_scores && !settings.has_plain_scores() {
            return None;
        }
        self.board.order.head(count, |name, key| {
            head.ids.push(name);
            if head.with_scores {
                head.scores.push(number::from_word(settings.directed(0, key[0])));
            }
        });
        Some(())
    }

    fn sorted(&self) -> Option<&dyn SortedList> {
        Some(self)
    }

    fn higher_is_better(&self) -> bool {
        self.board.settings.descends[0]
    }
}

impl SortedList for Standings<'_> {
    fn find(&self, member: &[u8], from: End) -> Result<Option<(usize, Score)>> {
        let order = &self.board.order;
        let Some(place) = order.find(member) else { return Ok(None) };
        let score = self.score_of_key(order.key(place));
        Ok(Some((self.counted_from(order.position(place), from), score)))
    }

    fn position(&self, member: &[u8], from: End) -> Result<Option<usize>> {
        let order = &self.board.order;
        Ok(order.find(member).map(|place| self.counted_from(order.position(place), from)))
    }

    fn score(&self, member: &[u8]) -> Result<Option<Score>> {
        let order = &self.board.order;
        Ok(order.find(member).map(|place| self.score_of_key(order.key(place))))
    }

    fn prices(&self) -> Prices {
        let reach = price::reach(self.board.len());
        // Only a plain score is read without arithmetic or an allocation.
        let reading = if self.board.settings.has_plain_scores() { 0 } else { 30 };
        let (score, rank) = (reading + 50 + 2 * reach, reading + 80 + 3 * reach);
        Prices { next: reading + 15 + reach / 4, score, sort_key: rank, rank }
    }

    fn tied_rank(&self, position: usize, _: &Score, ranking: Ranking) -> Result<usize> {
        let (order, len) = (&self.board.order, self.board.len());
        // This count includes the entry's own run, whose number from the top is therefore `runs - 1`.
        let runs = order.runs_through(self.counted_from(position, ranking.from));
        Ok(match (ranking.ties, ranking.from) {
            (Ties::Dense, End::Top) => runs - 1,
            (Ties::Dense, End::Bottom) => order.runs_through(len - 1) - runs,
            (_, End::Top) => order.start_of_run(runs - 1),
            (_, End::Bottom) => len - order.start_of_run(runs),
        })
    }

    fn positions_of(&self, scores: ScoreRange) -> Result<Range<usize>> {
        let is_high_enough = |key: &[u64]| scores.is_high_enough(&self.score_of_key(key));
        let is_low_enough = |key: &[u64]| scores.is_low_enough(&self.score_of_key(key));
        let order = &self.board.order;
        let (start, end) = if self.higher_is_better() {
            (order.count_while(|key| !is_low_enough(key)), order.count_while(is_high_enough))
        } else {
            (order.count_while(|key| !is_high_enough(key)), order.count_while(is_low_enough))
        };
        Ok(start..end.max(start))
    }
}
