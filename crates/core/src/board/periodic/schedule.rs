//! The settings that make a board periodic, and the other settings that they cannot go with.

use super::calendar::{Calendar, Every, Period, zone_named};
use crate::board::combine::Aggregate;
use crate::board::settings::Settings;
use jiff::tz::TimeZone;
use reco_base::error::{Result, fail};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The most periods in a window, and the most past periods that a board keeps.
pub const MOST_PERIODS: usize = 1000;

/// How long a board's periods are, how many of them a read covers, and how many are kept.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Schedule {
    pub every: Every,
    /// The IANA name of the time zone that days, weeks and months follow, or `None` for UTC.
    pub zone: Option<String>,
    /// The number of periods that a read covers, the current one included.
    pub window: usize,
    /// How a member's scores in the periods of a window make one score.
    pub aggregate: Aggregate,
    /// The number of past periods that are kept.
    pub history: usize,
}

impl Schedule {
    /// The default of `history` for a window of this many periods.
    pub fn usual_history(window: usize) -> usize {
        window.saturating_sub(1).max(1)
    }

    /// Fails, with the reason, if a board with these settings cannot follow this schedule.
    pub fn check(&self, settings: &Settings) -> Result<()> {
        let Self { every, window, history, .. } = *self;
        if every == Every::Seconds(0) || !(1..=MOST_PERIODS).contains(&window) || history > MOST_PERIODS {
            fail!("EVERY must be at least a second, and WINDOW and HISTORY at most {MOST_PERIODS} periods");
        }
        if history + 1 < window {
            fail!("WINDOW {window} needs a HISTORY of at least {}", window - 1);
        }
        if self.zone.is_some() && matches!(every, Every::Seconds(_)) {
            fail!("ZONE needs EVERY DAY, WEEK or MONTH, since seconds count from the Unix epoch");
        }
        if settings.half_life_millis.is_some() {
            fail!("HALFLIFE cannot be used with EVERY, since scores either fade or end with their period");
        }
        if settings.cap.is_some() && window > 1 {
            fail!(
                "CAP cannot be used with WINDOW, which needs the scores that each period's cap would forget"
            );
        }
        Ok(())
    }

    /// Fails if the period that was `ago` before the current one is not kept.
    pub fn require_kept(&self, ago: usize) -> Result<()> {
        if ago > self.history {
            fail!("AGO {ago} is beyond this board's HISTORY of {}", self.history);
        }
        Ok(())
    }

    pub(super) fn calendar(&self) -> Result<Calendar> {
        Ok(Calendar { every: self.every, zone: self.zone.as_deref().map_or(Ok(TimeZone::UTC), zone_named)? })
    }

    /// The periods that a read covers while `current` is the current one.
    pub(super) fn span_at(&self, current: Period) -> Range<Period> {
        current + 1 - self.window as Period..current + 1
    }

    /// The oldest period that is kept while `current` is the current one.
    pub(super) fn oldest_at(&self, current: Period) -> Period {
        current - self.history as Period
    }
}
