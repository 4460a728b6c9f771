//! The weights and head starts of the built-in flags, worked out once for each change of the settings.
//!
//! `reading/mod.rs` explains head starts and priority.

use super::flags::{FLAG_NAMES, Flags, flag_names};
use super::settings::Settings;
use super::verbs::Verbs;

/// The most by which rounding can put two priorities in the wrong order. An activity whose priority is higher
/// than another's by more than this is sure to have the higher score.
pub const ROUNDING_MILLIS: i64 = 4;

/// The weight of every set of built-in flags, and the bounds on head starts that let a read stop early.
/// Head starts are in milliseconds.
#[derive(Clone)]
pub struct Weights {
    /// The product of the boosts of each set of flags, indexed by its `Flags` value.
    pub of_flags: [f64; 1 << FLAG_NAMES.len()],
    /// The head start of each set of flags, indexed by its `Flags` value.
    pub head_starts_of_flags: [i64; 1 << FLAG_NAMES.len()],
    /// The least head start of any set of flags. It is at most 0, which is that of the empty set.
    pub least_of_flags: i64,
    /// A lower bound on the head start of every verb. It is at most 0.
    pub least_of_verbs: i64,
    /// An upper bound on the head start of every verb. It is at least 0.
    pub greatest_of_verbs: i64,
    /// False if every verb and every set of flags has the weight 1, so that newer always means better.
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
            // Both bounds cover 0, since a post can bring a new verb, which has no rule and so no head start.
            least_of_verbs: verbs().map(|verb| verb.head_start).fold(0, i64::min),
            greatest_of_verbs: verbs().map(|verb| verb.head_start).fold(0, i64::max),
            varies: verbs().map(|verb| verb.boosted_weight).chain(of_flags).any(|weight| weight != 1.0),
        }
    }
}
