//! Holds a shopper to the model, and to a replica that is sent only the records.

use super::model::{Model, is_known};
use crate::expression::DAY_MILLIS;
use crate::list::IdList;
use crate::live::Event;
use crate::random::rounds;
use crate::saving::{records_of, restored};
use crate::shop::{Definition, Shopper, Track};
use fastrand::Rng;
use reco_base::record::Stored;

const START: i64 = 20_000 * DAY_MILLIS;

pub fn definition() -> Definition {
    let json = r#"{
        "events": ["view", "basket", "purchase", "share"],
        "learn": {"all": {"weights": {"view": 1, "basket": 3}},
                  "bought": {"weights": {"purchase": 1}, "from": ["purchase"]}},
        "history": {"items": 14, "daily": 20},
        "rules": {"max_shown": 3, "rest": "1h", "never": ["@purchase"]},
        "pages": {
            "a": {"recipe": "top"},
            "b": {"max_shown": 2, "experiment": "e", "goal": "purchase",
                  "arms": {"x": {"share": 1, "recipe": "top"}, "y": {"share": 2, "recipe": "@view"}}}
        }
    }"#;
    Definition::parse(json.as_bytes()).unwrap()
}

/// One call of `RECO.TRACK`.
#[derive(Clone)]
pub struct Call {
    /// The position of the event, or `None` for `shown`.
    kind: Option<usize>,
    ids: Vec<String>,
    time: i64,
    is_timed: bool,
    is_undo: bool,
}

impl Call {
    pub fn random(rng: &mut Rng, time: i64) -> Self {
        let count = if rng.u8(..8) == 0 { rng.usize(..12) } else { 1 };
        let spell = |number: usize| {
            [
                format!("{number}"),
                format!("0{number}"),
                format!("sku-{number}"),
                format!("{}", u64::MAX - number as u64),
            ][number % 4]
                .clone()
        };
        let mut ids: Vec<_> = rng.choose_multiple(0..30, count).into_iter().map(spell).collect();
        rng.shuffle(&mut ids);
        let kind = [None, None, Some(0), Some(0), Some(0), Some(1), Some(2), Some(3)][rng.usize(..8)];
        Self { kind, ids, time, is_timed: true, is_undo: kind.is_some() && rng.u8(..10) == 0 }
    }

    pub fn track<'a>(&self, definition: &'a Definition) -> Track<'a> {
        let event = self.kind.map_or("shown", |kind| &definition.events[kind]);
        Track::new(definition, event.as_bytes(), Some(b"b"), self.is_undo).unwrap()
    }

    pub fn change<'a>(&'a self, track: &Track<'a>) -> crate::shop::Change<'a> {
        track
            .change(
                self.ids.iter().map(String::as_bytes),
                is_known,
                self.is_timed.then_some(self.time),
                self.time,
            )
            .unwrap()
    }
}

fn texts(ids: &IdList) -> Vec<String> {
    ids.iter().map(|id| String::from_utf8_lossy(id).into()).collect()
}

/// The item and the seeds that a live index takes from a lesson.
fn as_learned<'a>(item: &'a [u8], seeds: impl Iterator<Item = &'a [u8]>) -> Vec<String> {
    let event = Event::new(item, seeds, 1.0, |_| false).unwrap();
    texts(&[item].iter().chain(event.seeds()).collect())
}

#[derive(Default)]
struct Comparison {
    shopper: Shopper,
    replica: Shopper,
    model: Model,
}

impl Comparison {
    /// Gives the number of new ids, and what each live index is to learn.
    fn expected(&mut self, call: &Call, definition: &Definition) -> (usize, [Vec<Vec<String>>; 2]) {
        let (mut fresh, mut lessons) = (0, [Vec::new(), Vec::new()]);
        let Some(kind) = call.kind else {
            return (self.model.show(&call.ids, (call.time, call.is_timed), definition), lessons);
        };
        let mut visit = self.model.visit(call.time, definition);
        for id in &call.ids {
            if call.is_undo {
                self.model.undo(kind, id, (call.time, call.is_timed));
                continue;
            }
            let Some(counts) = self.model.act(kind, id, (call.time, call.is_timed), definition) else {
                continue;
            };
            fresh += 1;
            for (learner, lessons) in definition.learners.iter().zip(&mut lessons).filter(|_| counts) {
                let seeds =
                    visit.iter().filter(|(kind, _)| learner.is_seed[*kind]).map(|(_, id)| id.as_bytes());
                lessons.push(as_learned(id.as_bytes(), seeds));
            }
            if is_known(id.as_bytes()) {
                visit.insert(0, (kind, id.clone()));
            }
        }
        self.model.bound(kind, definition);
        (fresh, lessons)
    }

    fn make(&mut self, call: &Call, definition: &Definition) {
        let track = call.track(definition);
        let change = call.change(&track);
        let effects = self.shopper.record(&change, Some(&definition.events));
        let lessons = [0, 1].map(|learner| {
            let lessons = effects.lessons(&definition.learners[learner], call.kind.unwrap_or(0));
            lessons.map(|(item, seeds)| as_learned(item, seeds)).collect::<Vec<_>>()
        });
        assert_eq!((effects.fresh_ids, lessons), self.expected(call, definition));
        for (kind, event) in definition.events.iter().enumerate() {
            assert_eq!(texts(&self.shopper.items_of(event.as_bytes(), usize::MAX)), self.model.history(kind));
        }
        for (number, rule) in definition.rest_rules.iter().enumerate() {
            let mut resting = texts(&self.shopper.resting(rule, || call.time));
            resting.sort();
            assert_eq!(resting, self.model.resting(number, call.time, definition));
        }
        if effects.has_changed {
            self.replica.apply(&change.record()).unwrap();
        }
        assert_eq!(records_of(&self.replica), records_of(&self.shopper));
        self.replica = restored(&records_of(&self.shopper)).unwrap();
    }
}

/// Mostly within a visit, and now and then the same millisecond, a new visit or a new day.
fn pause(rng: &mut Rng) -> i64 {
    match rng.u8(..40) {
        0 => rng.i64(0..3 * DAY_MILLIS),
        1..4 => rng.i64(1_799_999..1_800_002),
        4..8 => 0,
        _ => rng.i64(1..600_000),
    }
}

#[test]
fn random_events_in_order_with_retries_match_a_shopper_who_forgets_nothing() {
    let definition = definition();
    for mut rng in rounds(150) {
        let (mut comparison, mut time, is_timed) = (Comparison::default(), START, rng.bool());
        for _ in 0..400 {
            time += pause(&mut rng);
            let call = Call { is_timed, ..Call::random(&mut rng, time) };
            for _ in 0..rng.usize(1..3) {
                comparison.make(&call, &definition);
            }
        }
    }
}

#[test]
fn random_events_that_come_late_and_repeatedly_count_once() {
    let definition = definition();
    for mut rng in rounds(1500) {
        let (mut comparison, mut time, mut calls) = (Comparison::default(), START, Vec::new());
        // With so few ids, the log has room to remember them all.
        while calls.iter().map(|call: &Call| call.ids.len()).sum::<usize>() < 38 {
            time += pause(&mut rng);
            calls.push(Call::random(&mut rng, time));
        }
        for _ in 0..80 {
            comparison.make(&calls[rng.usize(..calls.len())], &definition);
        }
    }
}

#[test]
fn random_histories_that_are_merged_equal_one_history_of_all_their_events() {
    let definition = definition();
    for mut rng in rounds(500) {
        let (mut shoppers, mut time) = (<[Shopper; 3]>::default(), START);
        for _ in 0..rng.usize(..150) {
            time += 1 + pause(&mut rng);
            let call = Call::random(&mut rng, time);
            // An undoing frees room in a full history, which an item that was pushed out of the other does not refill.
            let call = Call { is_undo: call.is_undo && call.kind == Some(2), ..call };
            let track = call.track(&definition);
            for shopper in [rng.usize(..2), 2] {
                shoppers[shopper].record(&call.change(&track), None);
            }
        }
        let [mut account, visitor, whole] = shoppers;
        account.absorb(&visitor, &definition);
        let account: Shopper = restored(&records_of(&account)).unwrap();
        for event in &definition.events {
            let [merged, expected] =
                [&account, &whole].map(|shopper| texts(&shopper.items_of(event.as_bytes(), usize::MAX)));
            assert_eq!(merged, expected);
        }
    }
}

#[test]
fn a_bot_takes_bounded_memory_and_old_events_that_it_has_forgotten_count_nothing() {
    let (definition, mut shopper) = (definition(), Shopper::default());
    let mut track = |kind, id: usize, time| {
        let call = Call { kind, ids: vec![format!("{id}0")], time, is_timed: true, is_undo: false };
        let counted = shopper.record(&call.change(&call.track(&definition)), None).counted().count();
        (counted, shopper.bytes())
    };
    let mut counted = 0;
    for id in 0..20_000 {
        let time = START + id as i64 * DAY_MILLIS / 2000;
        counted += track(Some(0), id, time).0;
        assert!(track(None, id, time).1 < 10_000);
    }
    assert_eq!(counted, 10 * definition.limits.daily);
    assert_eq!(track(Some(0), 0, START).0, 0);
}

#[test]
fn events_that_a_shop_no_longer_has_make_room_for_new_ones() {
    let mut shopper = Shopper::default();
    for number in 0..100 {
        let json = format!(r#"{{"events": ["view", "e{number}"], "pages": {{"b": {{"recipe": "top"}}}}}}"#);
        let definition = Definition::parse(json.as_bytes()).unwrap();
        for kind in [0, 1] {
            let call = Call {
                kind: Some(kind),
                ids: vec![number.to_string()],
                time: START + number,
                is_timed: true,
                is_undo: false,
            };
            shopper.record(&call.change(&call.track(&definition)), None);
        }
    }
    assert_eq!(shopper.items_of(b"view", usize::MAX).len(), 100);
    assert_eq!(
        [&b"e99"[..], b"e69", b"e0"].map(|event| texts(&shopper.items_of(event, 9)).concat()),
        ["99", "69", ""]
    );
}
