//! What the boosts make of each verb and of each set of flags.

use super::flags::{FLAG_NAMES, Flags, flag_names};
use super::settings::Settings;
use super::verbs::Verbs;

#[derive(Clone)]
pub struct Weights {
    /// For each value of `Flags`.
    pub of_flags: [f64; 1 << FLAG_NAMES.len()],
    /// No activity weighs less.
    pub least: f64,
    /// False while all activities weigh the same.
    pub varies: bool,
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
