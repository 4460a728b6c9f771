//! An activity's weight for a viewer, and the rank that comes of that and its time.

use super::activity::Activity;
use super::flags::{ABOUT_OWNED, ABOUT_VIEWER, BY_CONNECTION, BY_VIEWER, Flags, Item, PRIVATE, flag_if};
use super::network::Network;
use crate::decay::{Moment, TimeScaled};

/// A place in a newsfeed; the greater comes first. It does not depend on the time of reading.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    exponent: i64,
    mantissa_bits: u64,
    time: i64,
    sequence: u64,
}

impl Network {
    /// The greatest head start that flags can give for this viewer. The closer it is, the sooner
    /// aggregation stops, so it leaves out flags that cannot occur.
    pub(super) fn greatest_boost(&self, viewer: u32) -> i64 {
        let entity = &self.entities[viewer];
        let links = entity.links();
        let possible = flag_if(BY_VIEWER, !links.authored.is_empty())
            | flag_if(ABOUT_VIEWER, entity.acted_on > 0 || !links.outlived.is_empty())
            | flag_if(ABOUT_OWNED, !links.owned.is_empty())
            | BY_CONNECTION
            | flag_if(PRIVATE, !entity.log.is_empty());
        let subsets = (0..=possible).filter(|flags| flags & !possible == 0);
        subsets.map(|flags| self.weights.head_starts_of_flags[usize::from(flags)]).fold(0, i64::max)
    }

    /// The priority that its time and verb give, which is the same for every viewer.
    #[inline]
    pub(super) fn unboosted_priority(&self, activity: &Activity) -> i64 {
        activity.time + self.verbs[activity.verb].head_start
    }

    #[inline]
    pub(super) fn priority(&self, activity: &Activity, flags: Flags) -> i64 {
        self.unboosted_priority(activity) + self.weights.head_starts_of_flags[usize::from(flags)]
    }

    #[inline]
    pub(super) fn weight(&self, item: Item) -> f64 {
        self.weight_of(self.activities[item.activity].verb, item.flags)
    }

    #[inline(always)]
    pub(super) fn weight_of(&self, verb: u16, flags: Flags) -> f64 {
        self.verbs[verb].boosted_weight * self.weights.of_flags[usize::from(flags)]
    }

    #[inline]
    pub(super) fn time_scaled(&self, weight: f64, time: i64) -> TimeScaled {
        TimeScaled::new(weight, Moment::new(time, self.settings.half_life_millis))
    }

    #[inline]
    pub(super) fn rank(&self, weight: f64, time: i64, sequence: u64) -> Rank {
        let TimeScaled { exponent, mantissa } = self.time_scaled(weight, time);
        Rank { exponent, mantissa_bits: mantissa.to_bits(), time, sequence }
    }
}
