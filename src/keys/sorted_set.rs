//! Lets a Redis sorted set serve as a ranked list, in the order of `ZREVRANGE`.
//!
//! The module API can step through a sorted set and find a member's score. Ranks, counts and jumps need the server's
//! own commands.

use reco_base::error::{Result, fail};
use reco_base::number;
use reco_core::list::{
    Bound, End, Entry, Prices, RankedList, Ranking, Score, ScoreRange, SortedList, Spelling, Ties, Visit,
    go_on_if,
};
use reco_core::work::price;
use reco_server::{OwnedText, SharedKey, ZCOUNT, ZRANGE, ZRANK, ZREVRANGE, ZREVRANK};
use std::ops::Range;

/// The most members that a scan skips by stepping over them. To skip more, a command that seeks by rank is cheaper.
const MOST_STEPPED_OVER: usize = 32;

/// An open key that holds a sorted set, as a ranked list with the highest score first.
pub struct SortedSet<'a>(pub &'a SharedKey<'a>);

fn entry(member: &[u8], score: f64) -> Entry<'static> {
    Entry { id: member.to_vec().into(), spelling: Spelling::Auto, score: Score::Float(score) }
}

impl SortedSet<'_> {
    /// Fails for `DENSE`, the one rule for ties that a sorted set cannot answer without a walk over all its members.
    pub fn require_supported(ties: Ties) -> Result<()> {
        if ties == Ties::Dense {
            fail!(
                "DENSE would have to walk the whole sorted set; use SHARED, or copy it to a board \
                 with RECO.BOARD.CREATE FROM"
            );
        }
        Ok(())
    }

    /// Counts the members with scores between two bounds, which are written as `ZCOUNT` takes them.
    fn count_between(&self, min: &str, max: &str) -> Result<usize> {
        let reply = self.0.ask(&ZCOUNT, &[&OwnedText::new(min), &OwnedText::new(max)])?;
        Ok(reply.integer().unwrap_or(0) as usize)
    }

    /// Asks the server for the members at these ranks, with their scores.
    fn entries_at(&self, from: End, ranks: Range<usize>) -> Result<Vec<Entry<'static>>> {
        let command = if from == End::Top { &ZREVRANGE } else { &ZRANGE };
        let [first, last] = [ranks.start, ranks.end - 1].map(|rank| OwnedText::new(rank.to_string()));
        let reply = self.0.ask(command, &[&first, &last, &OwnedText::new("WITHSCORES")])?;
        let (mut elements, mut entries) = (reply.elements(), Vec::new());
        while let (Some(member), Some(score)) = (elements.next(), elements.next()) {
            entries.push(entry(member.bytes(), number::parse(score.bytes()).unwrap_or_default()));
        }
        Ok(entries)
    }

    /// Visits the members from the rank `start` on. The module API can seek only by score, so this asks for ranges by
    /// command, each twice as long as the last, until the score changes. From there on, it steps.
    fn scan_by_rank(&self, from: End, mut start: usize, visit: Visit<Entry<'static>>) -> Result<()> {
        const LONGEST_RANGE: usize = 1024;
        let (mut count, mut last_score) = (4, None);
        while start < self.0.len() {
            for next in self.entries_at(from, start..start + count)? {
                let score = next.score.first_column().unwrap_or_default();
                if last_score.is_some_and(|last| last != score) {
                    return self
                        .0
                        .each_member(score, from == End::Top, |member, score| visit(entry(member, score)));
                }
                last_score = Some(score);
                if visit(next)?.is_break() {
                    return Ok(());
                }
            }
            start += count;
            count = (count * 2).min(LONGEST_RANGE);
        }
        Ok(())
    }
}

impl RankedList for SortedSet<'_> {
    fn len(&self) -> Result<usize> {
        Ok(self.0.len())
    }

    fn scan<'a>(&'a self, from: End, mut skip: usize, visit: Visit<Entry<'a>>) -> Result<()> {
        if skip > MOST_STEPPED_OVER {
            return self.scan_by_rank(from, skip, &mut |entry| visit(entry));
        }
        let first_score = if from == End::Top { f64::INFINITY } else { f64::NEG_INFINITY };
        self.0.each_member(first_score, from == End::Top, |member, score| {
            if skip == 0 {
                return visit(entry(member, score));
            }
            skip -= 1;
            go_on_if(true)
        })
    }

    fn sorted(&self) -> Option<&dyn SortedList> {
        Some(self)
    }
}

impl SortedList for SortedSet<'_> {
    fn find(&self, member: &[u8], from: End) -> Result<Option<(usize, Score)>> {
        let Some(score) = self.0.member_score(member) else { return Ok(None) };
        let command = if from == End::Top { &ZREVRANK } else { &ZRANK };
        let rank = self.0.ask(command, &[&OwnedText::new(member)])?.integer();
        Ok(rank.map(|rank| (rank as usize, Score::Float(score))))
    }

    fn score(&self, member: &[u8]) -> Result<Option<Score>> {
        Ok(self.0.member_score(member).map(Score::Float))
    }

    fn sort_key(&self, member: &[u8]) -> Result<Option<(u128, Score)>> {
        Ok(self.0.member_score(member).map(|score| ((!number::to_word(score)).into(), Score::Float(score))))
    }

    fn count_in_native_key(&self, key: &[u8]) -> Result<Option<usize>> {
        self.0.count_common(key)
    }

    fn prices(&self) -> Prices {
        let len = self.0.len();
        let (reach, score) = (price::reach(len), price::key_probe(len));
        Prices { next: 70 + reach, score, sort_key: score, rank: price::COMMAND + 2 * score + 12 * reach }
    }

    fn tied_rank(&self, _: usize, score: &Score, ranking: Ranking) -> Result<usize> {
        Self::require_supported(ranking.ties)?;
        let beyond = format!("({:e}", score.first_column().unwrap_or_default());
        if ranking.from == End::Top {
            self.count_between(&beyond, "+inf")
        } else {
            self.count_between("-inf", &beyond)
        }
    }

    fn positions_of(&self, scores: ScoreRange) -> Result<Range<usize>> {
        let text = |value: f64, is_exclusive| format!("{}{value:e}", if is_exclusive { "(" } else { "" });
        let above = |bound: Bound, is_exclusive| self.count_between(&text(bound.value, is_exclusive), "+inf");
        let start = scores.max.map_or(Ok(0), |max| above(max, !max.is_exclusive))?;
        let end = scores.min.map_or(Ok(self.0.len()), |min| above(min, min.is_exclusive))?;
        Ok(start..end.max(start))
    }

    fn can_find(&self) -> bool {
        ZREVRANK.is_present()
    }

    fn can_jump(&self) -> bool {
        [&ZRANK, &ZREVRANK, &ZRANGE, &ZREVRANGE].iter().all(|command| command.is_present())
    }
}
