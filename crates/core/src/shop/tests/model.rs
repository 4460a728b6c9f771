//! A shopper who forgets nothing, written from the manual as plainly as possible.

use crate::expression::DAY_MILLIS;
use crate::shop::Definition;
use std::collections::BTreeMap;

struct Event {
    kind: usize,
    id: String,
    time: i64,
    has_counted: bool,
    is_in_history: bool,
}

#[derive(Default)]
pub struct Model {
    /// Newest first.
    events: Vec<Event>,
    /// For each rule and item, the impressions so far, and when a rest began.
    impressions: BTreeMap<(usize, String), (usize, Option<i64>)>,
    reports: Vec<(Vec<String>, i64)>,
}

/// The catalogue lacks the ids that end in 9.
pub fn is_known(id: &[u8]) -> bool {
    !id.ends_with(b"9")
}

impl Model {
    pub fn history(&self, kind: usize) -> Vec<String> {
        let events = self.events.iter().filter(|event| event.kind == kind && event.is_in_history);
        events.map(|event| event.id.clone()).collect()
    }

    /// The items of the visit at this time that may be seeds, each with the kind of its event: the later ones and then
    /// the earlier ones, each nearest first.
    pub fn visit(&self, time: i64, definition: &Definition) -> Vec<(usize, String)> {
        let (mut later, earlier): (Vec<_>, Vec<_>) = self.events.iter().partition(|event| event.time > time);
        later.reverse();
        let mut visit = Vec::new();
        for side in [later, earlier] {
            let mut nearer = time;
            for event in side {
                if (nearer - event.time).abs() > definition.limits.visit_millis {
                    break;
                }
                nearer = event.time;
                if event.is_in_history && is_known(event.id.as_bytes()) {
                    visit.push((event.kind, event.id.clone()));
                }
            }
        }
        visit
    }

    /// Records an event on one item. Gives `None` if it has been sent before, and otherwise whether it counts.
    pub fn act(
        &mut self,
        kind: usize,
        id: &str,
        (time, is_timed): (i64, bool),
        definition: &Definition,
    ) -> Option<bool> {
        let is_same = |event: &Event| event.kind == kind && event.id == id;
        if is_timed && self.events.iter().any(|event| is_same(event) && event.time == time) {
            return None;
        }
        let that_day = |event: &&Event| event.has_counted && event.time / DAY_MILLIS == time / DAY_MILLIS;
        let counted: Vec<_> = self.events.iter().filter(that_day).collect();
        let has_weight = definition.learners.iter().any(|learner| learner.weights[kind] > 0.0);
        let is_within_limits = counted.len() < definition.limits.daily && !counted.into_iter().any(is_same);
        let has_counted = has_weight && is_known(id.as_bytes()) && is_within_limits;

        let is_latest = !self.events.iter().any(|event| is_same(event) && event.time > time);
        self.events
            .iter_mut()
            .filter(|event| is_latest && is_same(event))
            .for_each(|event| event.is_in_history = false);
        let place = self.events.iter().take_while(|event| event.time > time).count();
        self.events.insert(place, Event { kind, id: id.into(), time, has_counted, is_in_history: is_latest });
        self.impressions.retain(|(_, shown), _| shown != id);
        Some(has_counted)
    }

    /// Pushes the oldest items out of a history that is too long.
    pub fn bound(&mut self, kind: usize, definition: &Definition) {
        let history = self.events.iter_mut().filter(|event| event.kind == kind && event.is_in_history);
        history.skip(definition.most_items[kind]).for_each(|event| event.is_in_history = false);
    }

    pub fn undo(&mut self, kind: usize, id: &str, (time, is_timed): (i64, bool)) {
        let time = self.events.first().filter(|_| !is_timed).map_or(time, |newest| newest.time);
        let is_same = |event: &Event| event.kind == kind && event.id == id;
        if !self.events.iter().any(|event| is_same(event) && event.time > time) {
            self.events
                .iter_mut()
                .filter(|event| is_same(event))
                .for_each(|event| event.is_in_history = false);
            let place = self.events.iter().take_while(|event| event.time > time).count();
            self.events
                .insert(place, Event { kind, id: id.into(), time, has_counted: false, is_in_history: false });
        }
    }

    /// Records impressions, and gives how many were new.
    pub fn show(&mut self, ids: &[String], (time, is_timed): (i64, bool), definition: &Definition) -> usize {
        if is_timed {
            let mut report = (ids.to_vec(), time);
            report.0.sort();
            if self.reports.contains(&report) {
                return 0;
            }
            self.reports.push(report);
        }
        for (number, rule) in definition.rest_rules.iter().enumerate() {
            // Any impression ends the rests that are over by its time.
            self.impressions.retain(|(own, _), (_, since)| {
                *own != number || since.is_none_or(|since| time < since + rule.rest_millis)
            });
            let is_overtaken =
                |id: &String| self.events.iter().any(|event| event.id == *id && event.time > time);
            for id in ids.iter().filter(|id| !is_overtaken(id)) {
                let (count, since) = self.impressions.entry((number, id.clone())).or_default();
                *count += 1;
                if *count == rule.max_shown {
                    *since = Some(time);
                }
            }
        }
        ids.len()
    }

    /// The items that rest under the rule at this position, sorted.
    pub fn resting(&self, number: usize, now: i64, definition: &Definition) -> Vec<String> {
        let lasts = |since: i64| now < since + definition.rest_rules[number].rest_millis;
        let resting = self
            .impressions
            .iter()
            .filter(|((own, _), (_, since))| *own == number && since.is_some_and(lasts));
        resting.map(|((_, id), _)| id.clone()).collect()
    }
}
