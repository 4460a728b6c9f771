//! Changes to the settings and to the verbs' rules, and what follows from them.

use super::network::Network;
use super::settings::Settings;
use super::verbs::Rule;
use super::weights::Weights;
use crate::collections::NumberSet;
use reco_base::error::Result;

/// Each trim and floor of the backlog makes reads dearer. Only settings that go up and down pile them up.
const MOST_CUTS: usize = 64;

impl Network {
    pub fn configure(&mut self, settings: Settings) -> Result<()> {
        settings.check()?;
        if settings == self.settings {
            return Ok(());
        }
        let before = std::mem::replace(&mut self.settings, settings);
        let (keep, reserve) = (self.settings.keep, self.settings.reserve());
        if keep < before.keep || reserve < before.reserve() {
            self.limit_backlog();
            let is_forgetting = !self.backlog.departing.is_empty();
            let forgotten =
                if is_forgetting { self.entities.forgotten().clone() } else { NumberSet::default() };
            self.backlog.add_trim(keep, reserve, forgotten);
        }
        self.rescore();
        Ok(())
    }

    pub fn set_verb(&mut self, verb: &str, rule: Rule) -> Result<()> {
        self.make_room_for_verb(verb);
        if self.verbs.set(verb, rule)? {
            self.rescore();
        }
        Ok(())
    }

    pub(super) fn rescore(&mut self) {
        let greatest_rise = self.verbs.reweigh(&self.settings);
        self.weights = Weights::new(&self.settings, &self.verbs);
        if let Some(rise) = greatest_rise {
            self.backlog.start_sweep(rise.max(0));
        }
        self.cache.clear();
    }

    /// Activities that are still to be freed keep their verbs, which must not be why a new one is refused.
    pub(super) fn make_room_for_verb(&mut self, verb: &str) {
        while self.verbs.is_full() && self.verbs.find(verb).is_none() && self.reclaim_step() {}
    }

    pub(super) fn limit_backlog(&mut self) {
        while self.backlog.trims.len() + self.backlog.floors.len() >= MOST_CUTS {
            self.reclaim_step();
        }
    }
}
