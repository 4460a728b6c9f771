//! Random writes: each changes the model, and gives the command that does the same to a server.

use super::choices::*;
use super::model::*;
use crate::helpers::networks::now;
use fastrand::Rng;
use serde_json::{Value, json};
use std::cmp::Reverse;
use std::collections::BTreeSet;

fn privacy_and_data(rng: &mut Rng, line: &mut String) -> (bool, Option<Name>) {
    (switch(rng, line, 5, "PRIVATE"), option(rng, line, 2, "DATA", &DATA))
}

impl Model {
    /// Applies a random write, and gives its command and its reply, which is nil for a refusal.
    pub(super) fn write(&mut self, rng: &mut Rng) -> (String, Value) {
        let (mut triple, mut time) =
            ([pick(rng, &self.names), pick(rng, &VERBS), pick(rng, &self.names)], some_time(rng));
        if !self.activities.is_empty() && rng.u8(..3) == 0 {
            let earlier = &self.activities[rng.usize(..self.activities.len())];
            (triple, time) = (earlier.triple, if rng.bool() { earlier.time } else { time });
            if rng.u8(..3) == 0 {
                triple.reverse();
            }
        }
        let [subject, verb, object] = triple;
        match rng.u8(..50) {
            0..3 => self.configure(rng),
            3..6 => {
                let mut line = format!("VERB {verb}");
                let settings = Verb {
                    weight: option(rng, &mut line, 2, "WEIGHT", &WEIGHTS),
                    is_mutual: switch(rng, &mut line, 2, "MUTUAL"),
                    repeats: switch(rng, &mut line, 2, "REPEAT"),
                    flag: option(rng, &mut line, 2, "FLAG", &FLAGS[5..]),
                };
                self.verbs.insert(verb, settings);
                (line, json!("OK"))
            }
            6..10 => self.describe(rng, subject, object),
            10..18 => self.follow(rng, subject, object),
            18..20 => {
                let existed = self.affinities.remove(&(subject, object)).is_some();
                (format!("UNFOLLOW {subject} {object}"), json!(u8::from(existed)))
            }
            20..23 => {
                let mut line = format!("RETRACT {subject} {verb} {object}");
                let at = option(rng, &mut line, 2, "AT", &[time]);
                let is_meant =
                    |old: &mut Activity| old.triple == triple && at.is_none_or(|at| at == old.time);
                (line, json!(self.activities.extract_if(.., is_meant).count()))
            }
            23 => {
                let mut line = format!("FORGET {subject}");
                let with_owned = switch(rng, &mut line, 2, "OWNED");
                (line, json!(self.forget(subject, with_owned)))
            }
            24..27 => {
                let mut line = format!("POST {subject} {verb} {object} XX AT {time}");
                let (is_private, data) = privacy_and_data(rng, &mut line);
                let data = data.or_else(|| option(rng, &mut line, 2, "DATA", &[NO_DATA]));
                (line, json!(self.edit(triple, time, is_private, data).then_some(time)))
            }
            _ => (self.post(rng, triple, time), json!(time)),
        }
    }

    fn configure(&mut self, rng: &mut Rng) -> (String, Value) {
        let (flag, boost) = (pick(rng, &FLAGS), pick(rng, &WEIGHTS));
        let mut command = format!("CONFIG BOOST {flag} {boost}");
        let line = &mut command;
        self.boosts.insert(flag, boost);
        self.keep = option(rng, line, 3, "KEEP", &[1, 3, 8, 20, 99]).unwrap_or(self.keep);
        self.reserve = option(rng, line, 4, "RESERVE", &[0, 1, 2, 5]).or(self.reserve);
        self.length = option(rng, line, 3, "LENGTH", &[1, 4, 10, 99]).unwrap_or(self.length);
        self.is_cached = option(rng, line, 3, "CACHE", &[0, 9999]).map_or(self.is_cached, |cache| cache > 0);
        for (name, millis) in [("HALFLIFE", &mut self.half_life), ("PERIOD", &mut self.period)] {
            let seconds = option(rng, line, 3, name, &[1, 86_400, 4 * 86_400, 30 * 86_400]);
            *millis = seconds.map_or(*millis, |seconds| seconds * 1000);
        }
        // The limit falls at noon, so that no activity crosses it while the test runs.
        let noon = FIRST_DAY + rng.i64(0..6) * DAY + DAY / 2;
        if let Some(age) = option(rng, line, 3, "MAXAGE", &[0, 0, (now() - noon) / 1000]) {
            self.oldest = if age == 0 { 0 } else { noon };
        }
        self.trim();
        (command, json!("OK"))
    }

    fn describe(&mut self, rng: &mut Rng, entity: Name, owner: Name) -> (String, Value) {
        let mut line = format!("ENTITY {entity}");
        let data = option(rng, &mut line, 2, "DATA", &DATA);
        if data.is_none() || rng.bool() {
            if rng.u8(..4) == 0 {
                line += " OWNER \"\"";
                self.owner.remove(entity);
            } else {
                line += &format!(" OWNER {owner}");
                if owner == entity || self.chain(owner).any(|above| above == entity) {
                    return (line, Value::Null);
                }
                self.owner.insert(entity, owner);
            }
        }
        self.data.extend(data.map(|data| (entity, data)));
        (line, json!("OK"))
    }

    pub fn follow(&mut self, rng: &mut Rng, from: Name, to: Name) -> (String, Value) {
        let mut line = format!("FOLLOW {from} {to}");
        let affinity = option(rng, &mut line, 2, "AFFINITY", &[0.0, 0.3, 0.7, 1.0]).unwrap_or(1.0);
        let is_new = (from != to).then(|| self.affinities.insert((from, to), affinity).is_none());
        (line, json!(is_new.map(u8::from)))
    }

    pub fn post(&mut self, rng: &mut Rng, triple: [Name; 3], time: i64) -> String {
        let mut line = format!("POST {} AT {time}", triple.join(" "));
        let mut owners: BTreeSet<_> = self.chain(triple[2]).chain([triple[0], triple[2]]).collect();
        if rng.u8(..4) == 0 {
            let more = [pick(rng, &self.names), pick(rng, &self.names)];
            line += &format!(" TO 2 {}", more.join(" "));
            owners.extend(more);
        }
        let (is_private, data) = privacy_and_data(rng, &mut line);
        if !self.edit(triple, time, is_private, data) {
            self.posts += 1;
            let (number, logs) = (self.posts, owners.clone());
            self.activities.insert(0, Activity { triple, time, number, is_private, data, logs, owners });
        }
        self.activities.sort_by_key(|activity| Reverse(activity.time));
        self.trim();
        line
    }

    fn edit(&mut self, triple: [Name; 3], time: i64, is_private: bool, data: Option<Name>) -> bool {
        let Some(old) = self.activities.iter_mut().find(|old| (old.triple, old.time) == (triple, time))
        else {
            return false;
        };
        old.data = data.or(old.data).filter(|_| data != Some(NO_DATA));
        old.is_private |= is_private;
        true
    }

    fn forget(&mut self, entity: Name, with_owned: bool) -> usize {
        let is_meant =
            |name: &Name| *name == entity || (with_owned && self.chain(name).any(|up| up == entity));
        let gone: Vec<_> = self.names.iter().copied().filter(is_meant).collect();
        let stay = |names: &[Name]| !names.iter().any(|name| gone.contains(name));
        self.data.retain(|name, _| stay(&[name]));
        self.owner.retain(|owned, owner| stay(&[owned, owner]));
        self.affinities.retain(|(from, to), _| stay(&[from, to]));
        for Activity { triple: [subject, _, object], logs, .. } in &mut self.activities {
            logs.retain(|log| stay(&[subject, object, log]));
        }
        self.trim()
    }
}
