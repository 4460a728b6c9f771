//! An activity's weight for a viewer, and the rank that comes of that and its time.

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
    /// The most that an activity can weigh for this viewer, unless all weigh the same. The closer it is,
    /// the sooner aggregation stops, so it leaves out unused verbs and flags that cannot occur.
    pub(super) fn greatest_weight(&self, viewer: u32) -> Option<f64> {
        if !self.weights.varies {
            return None;
        }
        let has_log = !self.entities[viewer].log.is_empty();
        let links = self.entities[viewer].links();
        let possible = flag_if(BY_VIEWER, !links.authored.is_empty())
            | flag_if(ABOUT_VIEWER, has_log || !links.outlived.is_empty())
            | flag_if(ABOUT_OWNED, !links.owned.is_empty())
            | BY_CONNECTION
            | flag_if(PRIVATE, has_log);
        let of_flags = (0..=possible)
            .filter(|flags| flags & !possible == 0)
            .map(|flags| self.weights.of_flags[usize::from(flags)])
            .fold(1.0, f64::max);
        let used_verbs =
            self.verbs.numbers().map(|verb| &self.verbs[verb]).filter(|verb| verb.activities > 0);
        let of_verbs = used_verbs.map(|verb| verb.boosted_weight).reduce(f64::max)?;
        Some(of_verbs * of_flags)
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

    pub(super) fn rank(&self, weight: f64, time: i64, sequence: u64) -> Rank {
        self.ranks([weight], time, sequence)[0]
    }

    /// The ranks that one activity would have under several weights.
    #[inline]
    pub(super) fn ranks<const N: usize>(&self, weights: [f64; N], time: i64, sequence: u64) -> [Rank; N] {
        let moment = Moment::new(time, self.settings.half_life_millis);
        weights.map(|weight| {
            let TimeScaled { exponent, mantissa } = TimeScaled::new(weight, moment);
            Rank { exponent, mantissa_bits: mantissa.to_bits(), time, sequence }
        })
    }
}
