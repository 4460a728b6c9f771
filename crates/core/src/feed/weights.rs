//! What the boosts make of each set of flags, and weights as head starts.
//!
//! A weight of 2 is worth being one half-life newer. So an activity's time plus its head start, its
//! *priority*, orders as its score does but for rounding, and is cheap to bound.

use super::flags::{FLAG_NAMES, Flags, flag_names};
use super::settings::Settings;
use super::verbs::Verbs;

/// An activity whose priority is higher by more than this has the higher score.
pub const ROUNDING_MILLIS: i64 = 4;

#[derive(Clone)]
pub struct Weights {
    /// For each value of `Flags`.
    pub of_flags: [f64; 1 << FLAG_NAMES.len()],
    pub head_starts_of_flags: [i64; 1 << FLAG_NAMES.len()],
    /// No set of flags has a smaller head start.
    pub least_of_flags: i64,
    /// The bounds of the verbs' head starts.
    pub least_of_verbs: i64,
    pub greatest_of_verbs: i64,
    /// False while all activities weigh the same.
    pub varies: bool,
}

impl Default for Weights {
    fn default() -> Self {
        Self {
            of_flags: [1.0; _],
            head_starts_of_flags: [0; _],
            least_of_flags: 0,
            least_of_verbs: 0,
            greatest_of_verbs: 0,
            varies: false,
        }
    }
}

impl Weights {
    pub fn new(settings: &Settings, verbs: &Verbs) -> Self {
        let of_flags: [f64; _] = std::array::from_fn(|flags| {
            flag_names(flags as Flags).map(|flag| settings.boost(flag)).product()
        });
        let head_starts_of_flags = of_flags.map(|weight| settings.head_start(weight));
        let verbs = || verbs.numbers().map(|verb| &verbs[verb]);
        Self {
            of_flags,
            head_starts_of_flags,
            least_of_flags: head_starts_of_flags.into_iter().fold(0, i64::min),
            // A verb that is posted later has no rule, and so no head start.
            least_of_verbs: verbs().map(|verb| verb.head_start).fold(0, i64::min),
            greatest_of_verbs: verbs().map(|verb| verb.head_start).fold(0, i64::max),
            varies: verbs().map(|verb| verb.boosted_weight).chain(of_flags).any(|weight| weight != 1.0),
        }
    }
}
