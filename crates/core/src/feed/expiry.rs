//! `MAXAGE`. Reads go by their own clock, but only a primary's decides what is removed.

use super::holdings::Holdings;
use super::network::Network;

impl Network {
    /// No activity passes `MAXAGE` before this time.
    pub fn next_expiry(&self) -> Option<i64> {
        if self.settings.max_age_millis == 0 {
            return None;
        }
        let earliest = self.ages.earliest_time()?;
        Some(earliest.saturating_add(self.settings.max_age_millis).saturating_add(1))
    }

    /// The time to give `expire_before`, if anything may have passed `MAXAGE`.
    pub fn expiry_due(&self, now: i64) -> Option<i64> {
        if self.next_expiry()? <= now { Some(self.settings.oldest(now)) } else { None }
    }

    pub fn expire_before(&mut self, time: i64) {
        self.limit_backlog();
        self.backlog.add_floor(time, self.last_post);
    }

    /// How format 1 replicated an expiry.
    pub(super) fn expire_oldest(&mut self, mut count: usize) {
        while count > 0 && self.ages.earliest_time().is_some() {
            if let Some(oldest) = self.ages.look_for_oldest(&self.activities) {
                count -= usize::from(Holdings::of(self).exists(oldest));
                self.delete(oldest);
            }
        }
        self.tidy();
    }
}
