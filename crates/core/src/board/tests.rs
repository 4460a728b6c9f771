//! Tests boards with random operations against simple reference models, and with randomly damaged records.

use super::combine::Combination;
use super::leaderboard::{Board, Mode, Only};
use super::ranking::Standings;
use super::scores::Scores;
use super::settings::Settings;
use crate::list::{
    self, Bound, End, Filters, Head, Ranked, RankedList, Ranking, Score, ScoreRange, Ties, TopN,
};
use crate::random::{mutated, rounds};
use crate::saving::{records_of, restored};
use crate::work::Work;
use std::collections::HashMap;

/// Gives one member a score at the time `at`, in Unix milliseconds. Returns 1 if the member is new and stays on the
/// board, and otherwise 0.
fn add(board: &mut Board, mode: Mode, score: &str, member: &str, at: i64) -> usize {
    let key = board.settings.parse(score.as_bytes(), board.settings.moment(|| at)).unwrap();
    board.add(mode, Only::Any, &[(key, member.as_bytes())]).unwrap().new
}

fn read<'a>(page: &TopN, standings: &'a Standings) -> Vec<Ranked<'a>> {
    let mut entries = Vec::new();
    page.read(standings, &Filters::new(&Work::unlimited()))
        .unwrap()
        .each(|ranked| entries.push(ranked.clone()))
        .unwrap();
    entries
}

/// A slow and simple model of a board, with which the real one must agree.
struct Oracle {
    settings: Settings,
    /// For each member, the columns of its score and the number of the write that gave it that score.
    members: HashMap<String, (Vec<i64>, usize)>,
}

impl Oracle {
    /// Negates the columns in which higher is better, so that the better of two results compares as less.
    fn worse_is_higher(&self, columns: &[i64]) -> Vec<i64> {
        columns
            .iter()
            .zip(&self.settings.descends)
            .map(|(&value, &descends)| if descends { -value } else { value })
            .collect()
    }

    fn sorted(&self) -> Vec<(&String, &Vec<i64>)> {
        let mut all: Vec<_> = self.members.iter().collect();
        all.sort_by(|a, b| if self.settings.descends[0] { b.0.cmp(a.0) } else { a.0.cmp(b.0) });
        all.sort_by_cached_key(|(_, (columns, when))| {
            (self.worse_is_higher(columns), if self.settings.first_wins_ties { *when } else { 0 })
        });
        all.into_iter().map(|(member, (columns, _))| (member, columns)).collect()
    }

    fn add(&mut self, mode: Mode, mut columns: Vec<i64>, member: &str, when: usize) -> usize {
        let old = self.members.get(member).map(|old| old.0.clone());
        match (&old, mode) {
            (Some(old), Mode::Incr) => columns.iter_mut().zip(old).for_each(|(new, old)| *new += old),
            (Some(old), Mode::Best) if self.worse_is_higher(old) < self.worse_is_higher(&columns) => {
                return 0;
            }
            _ => {}
        }
        if old.as_ref() != Some(&columns) {
            self.members.insert(member.into(), (columns, when));
        }
        if self.settings.cap.is_some_and(|cap| self.members.len() > cap) {
            let last = self.sorted().pop().unwrap().0.clone();
            self.members.remove(&last);
        }
        usize::from(old.is_none() && self.members.contains_key(member))
    }

    fn assert_agrees(&self, board: &Board, rng: &mut fastrand::Rng) {
        let standings = Standings::new(board, || 0);
        let column = |&value: &i64| {
            if self.settings.is_integer { Score::Int(value) } else { Score::Float(value as f64) }
        };
        let score = |columns: &[i64]| {
            if let [only] = columns {
                column(only)
            } else {
                Score::Columns(columns.iter().map(column).collect())
            }
        };
        for from in [End::Top, End::Bottom] {
            let (mut sorted, ties) =
                (self.sorted(), [Ties::Position, Ties::Shared, Ties::Dense][rng.usize(..3)]);
            if from == End::Bottom {
                sorted.reverse();
            }
            let (ranking, mut rank, mut expected) = (Ranking { from, ties }, 0, Vec::new());
            for (at, (member, columns)) in sorted.iter().enumerate() {
                if at > 0 && (ties == Ties::Position || sorted[at - 1].1 != *columns) {
                    rank = if ties == Ties::Dense { rank + 1 } else { at };
                }
                let found = list::find(&standings, member.as_bytes(), ranking).unwrap().unwrap();
                assert_eq!((found.position, found.rank, &found.entry.score), (at, rank, &score(columns)));
                expected.extend((columns[0] >= 1).then_some(found));
            }
            let scores = ScoreRange { min: Bound::parse(b"(0"), max: None };
            let page = TopN {
                extent: usize::MAX.into(),
                offset: rng.usize(..100),
                ranking,
                scores,
                ..TopN::default()
            };
            assert!(read(&page, &standings) == expected[page.offset.min(expected.len())..]);
        }
        assert_eq!(board.len(), self.members.len());

        let (count, mut head) = (rng.usize(1..200), Head { with_scores: rng.bool(), ..Head::default() });
        if standings.read_head(count, &mut head).is_some() {
            let best = self.sorted().into_iter().take(count);
            assert!(best.clone().map(|(member, _)| member.as_bytes()).eq(head.ids));
            assert!(!head.with_scores || best.map(|(_, columns)| columns[0] as f64).eq(head.scores));
        } else {
            assert!(head.with_scores && (self.settings.is_integer || self.settings.descends.len() > 1));
        }
    }
}

#[test]
fn random_operations_agree_with_a_sorted_vector_under_every_mix_of_settings() {
    for mut rng in rounds(40) {
        let descends = (0..rng.usize(1..=5)).map(|_| rng.bool()).collect();
        let cap = (rng.u8(..4) == 0).then(|| rng.usize(1..100));
        let settings = Settings {
            descends,
            first_wins_ties: rng.bool(),
            is_integer: rng.bool(),
            cap,
            half_life_millis: None,
        };
        let (mut board, mut oracle) = (
            Board::new(settings.clone()).unwrap(),
            Oracle { settings: settings.clone(), members: HashMap::new() },
        );
        let (members, spread) =
            (if cap.is_some() { 150 } else { [30, 300, 7000][rng.usize(..3)] }, [0, 2, 9999][rng.usize(..3)]);
        let mut when = 0;
        // The four phases make the board grow, churn, shrink to almost nothing, and grow again.
        for removals_in_100 in [5, 40, 100, 5] {
            for _ in 0..members * if removals_in_100 == 100 { 4 } else { 1 } {
                let number = rng.usize(..members);
                let repeats = if number == 77 { 30 } else { usize::from(number % 9 == 0) };
                let member = format!("{number}{}", "-with-a-long-name".repeat(repeats));
                if rng.u8(..100) < removals_in_100 {
                    assert_eq!(board.remove(member.as_bytes()), oracle.members.remove(&member).is_some());
                    continue;
                }
                let mode =
                    [Mode::Set, Mode::Best, Mode::Incr][rng.usize(..if cap.is_some() { 2 } else { 3 })];
                let columns: Vec<_> = settings.descends.iter().map(|_| rng.i64(-spread..=spread)).collect();
                let text = columns.iter().map(i64::to_string).collect::<Vec<_>>().join(",");
                when += 1;
                assert_eq!(
                    add(&mut board, mode, &text, &member, 0),
                    oracle.add(mode, columns, &member, when)
                );
            }
            oracle.assert_agrees(&board, &mut rng);
            match rng.u8(..5) {
                0 => board = restored::<Board>(&records_of(&board)).unwrap(),
                1 => board = Combination::of_one(Scores::Board(&board)).into_board(settings.clone()).unwrap(),
                2 => {
                    let start = rng.usize(..=board.len()) / 4;
                    let doomed = start..rng.usize(start..=board.len());
                    let names: Vec<_> =
                        oracle.sorted().drain(doomed.clone()).map(|(name, _)| name.clone()).collect();
                    names.iter().for_each(|name| _ = oracle.members.remove(name));
                    board.remove_positions(doomed);
                }
                _ => {}
            }
        }
    }
}

#[test]
fn random_trending_values_stay_exact_through_thirty_years_at_a_one_second_half_life() {
    const YEAR: i64 = 31_557_600_000;
    for mut rng in rounds(2) {
        let settings =
            Settings { half_life_millis: Some(1000), first_wins_ties: rng.bool(), ..Settings::default() };
        let (mut board, mut values, mut now) = (Board::new(settings).unwrap(), [(0.0, 0); 8], 56 * YEAR);
        while now < 86 * YEAR {
            now += if rng.u8(..20) == 0 { rng.i64(0..YEAR / 6) } else { rng.i64(0..700) };
            let at_now = |(value, then): (f64, i64)| value * ((then - now) as f64 / 1000.0).exp2();
            let (member, amount, mode) =
                (rng.usize(..8), 1.0 + rng.f64() * 99.0, [Mode::Set, Mode::Best, Mode::Incr][rng.usize(..3)]);
            let old = at_now(values[member]);
            values[member] = (
                if mode == Mode::Incr {
                    old + amount
                } else if mode == Mode::Best {
                    old.max(amount)
                } else {
                    amount
                },
                now,
            );
            add(&mut board, mode, &amount.to_string(), &member.to_string(), now);

            let standings = Standings::new(&board, || now);
            let page = TopN {
                extent: 8.into(),
                ranking: Ranking { from: End::Top, ties: Ties::Dense },
                ..TopN::default()
            };
            let mut previous: Option<(f64, i64)> = None;
            for ranked in read(&page, &standings) {
                let (value, then) = values[usize::from(ranked.entry.id[0] - b'0')];
                let (read, expected) = (ranked.entry.score.first_column().unwrap(), at_now((value, then)));
                assert!((read - expected).abs() <= expected * 1e-12 + 1e-300, "{read} is not {expected}");
                // Members must stay in their true order and untied, even after their scores have faded to 0 as doubles.
                let is_ahead =
                    |(better, when): (f64, i64)| (better / value).log2() >= (then - when) as f64 / 1000.0;
                assert!(previous.is_none_or(is_ahead));
                assert_eq!(ranked.rank, ranked.position);
                previous = Some((value, then));
            }
        }
    }
}

#[test]
fn random_damage_to_records_is_refused_or_harmless() {
    let (mut refused, mut accepted) = (0, 0);
    for mut rng in rounds(5000) {
        let settings = Settings {
            half_life_millis: rng.bool().then_some(1000),
            first_wins_ties: rng.bool(),
            cap: rng.bool().then_some(3),
            ..Settings::default()
        };
        let mut board = Board::new(settings).unwrap();
        ["a", "b", "c"].iter().for_each(|member| _ = add(&mut board, Mode::Set, "2", member, 0));
        let (mut saved, at) = (records_of(&board), rng.usize(..2));
        saved[at] = mutated(&mut rng, &saved[at], b"\0\xff\xf0\x7f09-");
        let Ok(mut board) = restored::<Board>(&saved) else {
            refused += 1;
            continue;
        };
        accepted += 1;
        add(&mut board, Mode::Best, "1", "a", 0);
        let standings = Standings::new(&board, || 0);
        let page = read(&TopN { extent: 9.into(), ..TopN::default() }, &standings);
        assert!(
            page.len() == board.len()
                && page.is_sorted_by(|a, b| a.entry.score.first_column() >= b.entry.score.first_column())
        );
        assert_eq!(records_of(&restored::<Board>(&records_of(&board)).unwrap()), records_of(&board));
    }
    assert!(refused > 1000 && accepted > 500, "{refused} were refused, and {accepted} accepted");
}
