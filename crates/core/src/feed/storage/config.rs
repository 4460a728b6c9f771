//! The settings and the verbs of a network, kept together with the weights that follow from them.

use super::settings::Settings;
use super::verbs::{Rule, Verbs};
use super::weights::Weights;
use reco_base::error::Result;

/// What `RECO.FEED.CONFIG` and `RECO.FEED.VERB` have set. It is all that is needed to score an activity
/// whose flags are known.
#[derive(Clone, Default)]
pub struct Config {
    pub settings: Settings,
    pub verbs: Verbs,
    /// Worked out from the other two fields by `reweigh`.
    pub weights: Weights,
    /// How often the priorities of existing activities have changed, which outdates the bounds of every log.
    pub weights_version: u32,
}

impl Config {
    /// Checks the settings and the rules. The verbs are numbered in the order given, and each is kept even
    /// if its rule is the default, since its activities may be still to come.
    pub fn new(settings: Settings, verbs: Vec<(String, Rule)>) -> Result<Self> {
        settings.check()?;
        let mut config = Self { settings, ..Self::default() };
        for (name, rule) in verbs {
            config.verbs.define(&name, rule)?;
        }
        config.reweigh();
        Ok(config)
    }

    /// Works all the weights out again, after a change to the settings or to a rule.
    ///
    /// Returns true if the head start of a verb that has activities has changed.
    pub fn reweigh(&mut self) -> bool {
        let has_changed = self.verbs.reweigh(&self.settings);
        self.weights = Weights::new(&self.settings, &self.verbs);
        self.weights_version = self.weights_version.wrapping_add(has_changed.into());
        has_changed
    }
}
