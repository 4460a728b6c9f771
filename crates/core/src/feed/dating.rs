//! The time of a post that names none. It is the present, unless the post would then be lost.

use super::entity::Logged;
use super::network::Network;
use reco_base::error::{Result, fail};
use reco_base::time::{END_OF_TIME, MOST_MILLIS_AHEAD};

impl Network {
    /// `holders` are those of the post's holders that exist, and `triple` its subject, verb and object if
    /// they all do.
    pub(super) fn free_time(
        &mut self,
        holders: &[u32],
        triple: Option<(u32, u16, u32)>,
        now: i64,
    ) -> Result<i64> {
        let mut time = now;
        for &holder in holders {
            self.settle_if_longer(holder, self.settings.keep - 1);
            time = time.max(self.time_to_enter(holder, now));
        }
        let Some((subject, verb, object)) = triple else { return Ok(time) };
        if self.place_by_triple(subject, (object, verb, time)).is_err() {
            return Ok(time);
        }
        let (Ok(end) | Err(end)) = self.place_by_triple(subject, (object, verb, i64::MAX));
        let newest = self.entities[subject].links().authored.before(end);
        let newest = newest.map_or(time, |newest| self.activities[newest].time);
        // A burst is stopped as it reaches the limit. Times beyond that mean that the clock was set back.
        if newest == now + MOST_MILLIS_AHEAD || newest + 1 == END_OF_TIME {
            fail!("this activity was posted more than 1,000 times a second, and its times are 60 s ahead");
        }
        Ok(newest + 1)
    }

    /// A log that is full of activities dated ahead would drop the post at once, so it goes on top of them.
    fn time_to_enter(&self, holder: u32, now: i64) -> i64 {
        let log = &self.entities[holder].log;
        let time_of = |entry: Logged| self.activities[entry.number()].time;
        match self.place_beyond(holder, self.settings.keep - 1) {
            Some(last_kept) if time_of(log.get(last_kept)) > now => log.last().map_or(now, time_of),
            _ => now,
        }
    }
}
