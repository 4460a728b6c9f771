//! Flags, and the weights and ranks that come of them.

use super::verbs::Verbs;
use super::{Network, Settings};
use crate::decay::{Grown, Moment};

/// What an activity is to one viewer. A verb's own flag follows from the verb, so it has no bit.
pub type Flags = u8;

pub const BY_VIEWER: Flags = 1;
pub const ABOUT_VIEWER: Flags = 2;
pub const ABOUT_OWNED: Flags = 4;
pub const BY_CONNECTION: Flags = 8;
pub const PRIVATE: Flags = 16;

/// In the order of the bits.
const FLAG_NAMES: [&str; 5] = ["by_viewer", "about_viewer", "about_owned", "by_connection", "private"];

pub fn flag_names(flags: Flags) -> impl Iterator<Item = &'static str> {
    let mut rest = flags;
    std::iter::from_fn(move || {
        let name = FLAG_NAMES.get(rest.trailing_zeros() as usize)?;
        rest &= rest - 1;
        Some(*name)
    })
}

/// The bit and the proper spelling. Case is ignored, so that `HIDE PRIVATE` does what it says.
pub fn built_in_flag(name: &str) -> Option<(Flags, &'static str)> {
    let bit = FLAG_NAMES.iter().position(|known| known.eq_ignore_ascii_case(name))?;
    Some((1 << bit, FLAG_NAMES[bit]))
}

/// An activity in a viewer's newsfeed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Item {
    pub activity: u32,
    pub flags: Flags,
}

#[derive(Clone)]
pub struct Weights {
    of_flags: [f64; 1 << FLAG_NAMES.len()],
    /// No activity weighs less.
    pub least: f64,
    /// False while all activities weigh the same.
    varies: bool,
}

impl Default for Weights {
    fn default() -> Self {
        Self { of_flags: [1.0; _], least: 1.0, varies: false }
    }
}

impl Weights {
    pub fn new(settings: &Settings, verbs: &mut Verbs) -> Self {
        verbs.apply_boosts(|flag| settings.boost(flag));
        let of_flags: [f64; _] = std::array::from_fn(|flags| {
            flag_names(flags as Flags).map(|flag| settings.boost(flag)).product()
        });
        let of_verbs = || verbs.numbers().map(|verb| verbs[verb].boosted_weight);
        let least = of_verbs().fold(1.0, f64::min) * of_flags.into_iter().fold(1.0, f64::min);
        Self { least, varies: of_verbs().chain(of_flags).any(|weight| weight != 1.0), of_flags }
    }
}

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
        let (has_log, links) = (!self.entities[viewer].log.is_empty(), self.entities[viewer].links());
        let possible = [
            (BY_VIEWER, !links.authored.is_empty()),
            (ABOUT_VIEWER, has_log || !links.outlived.is_empty()),
            (ABOUT_OWNED, !links.owned.is_empty()),
            (BY_CONNECTION, true),
            (PRIVATE, has_log),
        ];
        let possible =
            possible.into_iter().fold(0, |all, (flag, can_occur)| if can_occur { all | flag } else { all });
        let of_flags = self
            .weights
            .of_flags
            .into_iter()
            .zip(0..)
            .filter(|(_, flags): &(_, Flags)| flags & !possible == 0);
        let verbs = self.verbs.numbers().map(|verb| &self.verbs[verb]).filter(|verb| verb.activities > 0);
        Some(
            verbs.map(|verb| verb.boosted_weight).reduce(f64::max)?
                * of_flags.map(|(weight, _)| weight).fold(1.0, f64::max),
        )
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
    pub(super) fn grown(&self, weight: f64, time: i64) -> Grown {
        Grown::new(weight, Moment::new(time, self.settings.half_life_millis))
    }

    pub(super) fn rank(&self, weight: f64, time: i64, sequence: u64) -> Rank {
        self.ranks([weight], time, sequence)[0]
    }

    /// The ranks that one activity would have under several weights.
    #[inline]
    pub(super) fn ranks<const N: usize>(&self, weights: [f64; N], time: i64, sequence: u64) -> [Rank; N] {
        let moment = Moment::new(time, self.settings.half_life_millis);
        weights.map(|weight| {
            let Grown { exponent, mantissa } = Grown::new(weight, moment);
            Rank { exponent, mantissa_bits: mantissa.to_bits(), time, sequence }
        })
    }
}
