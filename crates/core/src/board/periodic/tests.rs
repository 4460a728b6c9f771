//! Checks periodic boards against plain maps, with the clock passed in, and the calendar against known dates.

use super::board::Periodic;
use super::calendar::{Calendar, Every, zone_named};
use super::schedule::Schedule;
use crate::board::combine::Aggregate;
use crate::board::leaderboard::{Board, Mode, Only};
use crate::board::settings::Settings;
use crate::board::value::AnyBoard;
use crate::list::End;
use crate::random::{mutated, rounds};
use crate::saving::{records_of, restored};
use fastrand::Rng;
use reco_base::record::Stored;
use std::collections::BTreeMap;

const PERIOD_MILLIS: i64 = 10_000;
const START: i64 = 1_800_000_000_000;

/// Each member's score, and the number of the write that gave it.
type Scores = BTreeMap<String, (f64, usize)>;

struct Model {
    settings: Settings,
    schedule: Schedule,
    periods: BTreeMap<i64, Scores>,
    writes: usize,
}

impl Model {
    fn at_random(rng: &mut Rng) -> Self {
        let window = rng.choice([1, 2, 3, 7, 40]).unwrap();
        Self {
            settings: Settings {
                descends: vec![rng.bool()],
                first_wins_ties: rng.bool(),
                is_integer: rng.u8(..3) == 0,
                ..Settings::default()
            },
            schedule: Schedule {
                every: Every::Seconds(10),
                zone: None,
                window,
                aggregate: if rng.u8(..3) == 0 { Aggregate::Best } else { Aggregate::Sum },
                history: window - 1 + rng.usize(..3),
            },
            periods: BTreeMap::new(),
            writes: 0,
        }
    }

    fn is_better(&self, one: f64, other: f64) -> bool {
        if self.settings.descends[0] { one > other } else { one < other }
    }

    fn add(&mut self, mode: Mode, period: i64, name: &str, given: f64) {
        let old = self.periods.get(&period).and_then(|scores| scores.get(name)).map(|old| old.0);
        let new = match (mode, old) {
            (Mode::Incr, Some(old)) => old + given,
            (Mode::Best, Some(old)) if !self.is_better(given, old) => old,
            _ => given,
        };
        if old != Some(new) {
            self.writes += 1;
            self.periods.entry(period).or_default().insert(name.into(), (new, self.writes));
        }
    }

    /// The members of `len` periods up to `last`, best first.
    fn ranked(&self, last: i64, len: usize) -> Vec<(String, f64)> {
        let mut totals = Scores::new();
        for (name, &(score, write)) in
            self.periods.range(last + 1 - len as i64..=last).flat_map(|(_, scores)| scores)
        {
            let combined = match (totals.get(name), self.schedule.aggregate) {
                (Some(&(total, last_write)), Aggregate::Sum) => (total + score, last_write.max(write)),
                (Some(&best), _) if self.is_better(best.0, score) || (best.0 == score && best.1 < write) => {
                    best
                }
                _ => (score, write),
            };
            totals.insert(name.clone(), combined);
        }
        let mut ranked: Vec<_> = totals.into_iter().collect();
        ranked.sort_by(|(a_name, a), (b_name, b)| {
            let directed =
                |order: std::cmp::Ordering| if self.settings.descends[0] { order.reverse() } else { order };
            let tie =
                if self.settings.first_wins_ties { a.1.cmp(&b.1) } else { directed(a_name.cmp(b_name)) };
            directed(a.0.total_cmp(&b.0)).then(tie)
        });
        ranked.into_iter().map(|(name, (score, _))| (name, score)).collect()
    }
}

fn ranked(board: &Board) -> Vec<(String, f64)> {
    let mut entries = Vec::new();
    board.order.each(End::Top, 0, |name, key| {
        let score = board.settings.score(key, None).first_column().unwrap();
        entries.push((String::from_utf8(name.into()).unwrap(), score));
        true
    });
    entries
}

fn tend(board: &mut Periodic, now: i64, steps: usize) {
    board.announce(now);
    board.plan_upkeep(now);
    (0..steps).all(|_| board.upkeep_step());
}

/// Makes the same random write to the model and the primary, and sends it to the replica.
fn write_at_random(
    rng: &mut Rng,
    model: &mut Model,
    [primary, replica]: &mut [Periodic; 2],
    now: i64,
    members: usize,
) {
    let (current, history) = (now / PERIOD_MILLIS, model.schedule.history as i64);
    let name = |rng: &mut Rng| format!("m{}", rng.usize(..members));
    match rng.u8(..20) {
        0 => {
            let name = name(rng);
            let was_seen =
                model.periods.range(current - history..).any(|(_, scores)| scores.contains_key(&name));
            model.periods.values_mut().for_each(|scores| _ = scores.remove(&name));
            assert_eq!(primary.remove(name.as_bytes(), now) == Some(true), was_seen);
            replica.remove(name.as_bytes(), 0);
        }
        1 => {
            let shown = model.ranked(current, model.schedule.window);
            let start = rng.usize(..=shown.len());
            let some = start..shown.len().min(start + rng.usize(1..30));
            let positions = if rng.u8(..8) == 0 { 0..shown.len() } else { some };
            for (_, scores) in model.periods.range_mut(model.schedule.span_at(current)) {
                shown[positions.clone()].iter().for_each(|(name, _)| _ = scores.remove(name));
            }
            if !positions.is_empty() {
                replica.apply(&primary.remove_positions(positions, now)).unwrap();
            }
        }
        _ => {
            let mode = rng.choice([Mode::Incr, Mode::Incr, Mode::Set, Mode::Best]).unwrap();
            let at = rng.bool().then(|| now + rng.i64(-(history + 2) * PERIOD_MILLIS..2 * PERIOD_MILLIS));
            let unit = if model.settings.is_integer { 1.0 } else { 0.1 };
            let given: Vec<_> = (0..rng.usize(1..members / 3))
                .map(|_| (f64::from(rng.i32(-3..9)) * unit, name(rng)))
                .collect();
            let period = at.unwrap_or(now) / PERIOD_MILLIS;
            if period >= current - history {
                given.iter().for_each(|(score, name)| model.add(mode, period, name, *score));
            }
            let key = |score: f64| model.settings.parse(score.to_string().as_bytes(), None).unwrap();
            let pairs: Vec<_> = given.iter().map(|(score, name)| (key(*score), name.as_bytes())).collect();
            if let Some(record) = primary.add((mode, Only::Any), &pairs, at, now).unwrap().record {
                replica.apply(&record).unwrap();
            }
        }
    }
}

#[test]
fn random_writes_and_turns_agree_with_plain_maps_however_far_the_upkeep_has_come() {
    let mut turns_with_a_spare = 0;
    for mut rng in rounds(40) {
        let mut model = Model::at_random(&mut rng);
        let mut boards =
            [(); 2].map(|()| Periodic::new(model.settings.clone(), model.schedule.clone()).unwrap());
        let (mut now, members) = (START, rng.choice([9, 60, 900]).unwrap());
        for _ in 0..150 {
            write_at_random(&mut rng, &mut model, &mut boards, now, members);
            let (before, [primary, replica]) = (now, &mut boards);
            now +=
                if rng.u8(..50) == 0 { rng.i64(0..9 * PERIOD_MILLIS) } else { rng.i64(0..PERIOD_MILLIS / 3) };
            let (current, window) = (now / PERIOD_MILLIS, model.schedule.window);
            let has_a_spare =
                primary.windows.as_ref().is_some_and(|windows| windows.borrow().spare.is_some());
            turns_with_a_spare += usize::from(has_a_spare && current != before / PERIOD_MILLIS);

            // The replica's clock runs ahead, and it must still see what a write on the primary has read.
            tend(replica, now + rng.i64(0..500), rng.usize(..9));
            if rng.bool() {
                tend(primary, now, rng.usize(..40));
            }
            if rng.u8(..4) == 0 {
                let expected = model.ranked(current, window);
                assert_eq!(ranked(&primary.shown(now)), expected);
                assert_eq!(ranked(&replica.as_of(now)), expected);
                let ago = rng.usize(..=model.schedule.history);
                assert_eq!(ranked(primary.past(ago, now)), model.ranked(current - ago as i64, 1));
            }
            if rng.bool() && primary.has_periods_to_remove(now) {
                replica.apply(&primary.remove_old_periods(now)).unwrap();
            }
            if rng.u8(..30) == 0 {
                assert!(records_of(primary) == records_of(replica));
                *replica = restored(&records_of(primary)).unwrap();
            }
        }
    }
    assert!(turns_with_a_spare > 100, "only {turns_with_a_spare} turns had a spare window");
}

fn window_of_seven(is_integer: bool) -> Periodic {
    let schedule =
        Schedule { every: Every::Seconds(10), zone: None, window: 7, aggregate: Aggregate::Sum, history: 6 };
    Periodic::new(Settings { is_integer, ..Settings::default() }, schedule).unwrap()
}

fn increment(board: &mut Periodic, name: &str, amount: &str, now: i64) -> Result<(), String> {
    let pairs = [(board.settings().parse(amount.as_bytes(), None).unwrap(), name.as_bytes())];
    board.add((Mode::Incr, Only::Any), &pairs, None, now).map(drop).map_err(|error| error.to_string())
}

#[test]
fn upkeep_at_the_times_that_a_board_asks_for_leaves_a_turn_no_work_and_frees_all_in_the_end() {
    let (mut board, mut now) = (window_of_seven(false), START);
    let empty_bytes = board.bytes();
    for period in 0..20 {
        for member in (0..2000).filter(|_| period < 10) {
            increment(&mut board, &format!("m{}", 500 * period + member), "1", now).unwrap();
        }
        let turn = now + PERIOD_MILLIS;
        while let Some(due) = board.next_upkeep(now).filter(|&due| due < turn) {
            now = now.max(due);
            board.remove_old_periods(now);
            tend(&mut board, now, usize::MAX);
            assert!(board.next_upkeep(now).is_none_or(|next| next > now));
        }
        now = turn;
        let mut windows = board.windows.as_ref().unwrap().borrow_mut();
        windows.turn_to(board.schedule.span_at(now / PERIOD_MILLIS), &board.periods);
        assert!(windows.shown.is_finished(), "in period {period}");
    }
    assert_eq!((board.next_upkeep(now), board.bytes()), (None, empty_bytes));
}

#[test]
fn a_clock_that_is_put_back_undoes_no_turn() {
    let mut board = window_of_seven(false);
    increment(&mut board, "a", "1", START).unwrap();
    increment(&mut board, "a", "2", START - 1).unwrap();
    let reloaded: Periodic = restored(&records_of(&board)).unwrap();
    assert_eq!(ranked(reloaded.past(0, START - 1)), [("a".into(), 3.0)]);
}

#[test]
fn no_write_lets_the_sum_of_a_window_overflow() {
    let (mut board, most) = (window_of_seven(true), (i64::MAX / 7).to_string());
    for period in 0..7 {
        increment(&mut board, "a", &most, START + period * PERIOD_MILLIS).unwrap();
        assert!(
            increment(&mut board, "a", "1", START + period * PERIOD_MILLIS).unwrap_err().contains("overflow")
        );
    }
    assert!(increment(&mut board, "b", &i64::MIN.to_string(), START).is_err());
    assert_eq!(ranked(&board.shown(0)), [("a".into(), i64::MAX as f64)]);
}

#[test]
fn random_damage_to_records_is_refused_or_harmless() {
    let mut refused = 0;
    for mut rng in rounds(2000) {
        let mut model = Model::at_random(&mut rng);
        let mut boards =
            [(); 2].map(|()| Periodic::new(model.settings.clone(), model.schedule.clone()).unwrap());
        (0..4).for_each(|_| write_at_random(&mut rng, &mut model, &mut boards, START, 9));
        let mut records = records_of(&boards[0]);
        let at = rng.usize(..records.len());
        records[at] = mutated(&mut rng, &records[at], b"\0\x01\x7f\x80\xff0199-R");
        let Ok(AnyBoard::Periodic(mut board)) = restored(&records) else {
            refused += 1;
            continue;
        };
        tend(&mut board, START, usize::MAX);
        let reloaded: Periodic = restored(&records_of(&*board)).unwrap();
        assert_eq!(reloaded.shown(START).len(), board.shown(START).len());
    }
    assert!(refused > 1000);
}

#[test]
fn periods_start_at_midnight_through_changes_of_the_clocks() {
    let millis = |time: &str| time.parse::<jiff::Timestamp>().unwrap().as_millisecond();
    for (every, zone, start, end) in [
        (Every::Day, "Europe/Berlin", "2026-03-29T00:00+01", "2026-03-30T00:00+02"),
        (Every::Day, "europe/berlin", "2026-10-25T00:00+02", "2026-10-26T00:00+01"),
        // Here the clocks skipped midnight, and there they were put back from 00:01 to 23:01.
        (Every::Day, "America/Sao_Paulo", "2018-11-04T01:00-02", "2018-11-05T00:00-02"),
        (Every::Day, "America/St_Johns", "2006-10-29T00:00-02:30", "2006-10-30T00:00-03:30"),
        (Every::Week, "America/New_York", "2026-03-02T00:00-05", "2026-03-09T00:00-04"),
        (Every::Week, "UTC", "2026-12-28T00:00Z", "2027-01-04T00:00Z"),
        (Every::Month, "Asia/Kathmandu", "2028-02-01T00:00+05:45", "2028-03-01T00:00+05:45"),
        (Every::Month, "Pacific/Auckland", "2026-12-01T00:00+13", "2027-01-01T00:00+13"),
        (Every::Seconds(3600), "UTC", "2026-01-01T05:00Z", "2026-01-01T06:00Z"),
    ] {
        let calendar = Calendar { every, zone: zone_named(zone).unwrap() };
        let [start, end] = [start, end].map(millis);
        let period = calendar.period_of(start);
        assert_eq!((calendar.dated(period).start, calendar.dated(period).end), (start, end), "{zone}");
        assert!(
            (start..end).step_by(600_000).chain([end - 1]).all(|time| calendar.period_of(time) == period)
        );
        assert_eq!([start - 1, end].map(|time| calendar.period_of(time)), [period - 1, period + 1]);
        assert!(calendar.dated(calendar.period_of(i64::MAX)).end > start && calendar.period_of(0) >= -1);
    }
    assert!(
        ["Mars/Olympus", "", "../etc/passwd", "Etc/Unknown"].iter().all(|name| zone_named(name).is_err())
    );
}
