//! Changes to the settings and to the verbs' rules, and what follows from them.

use super::network::Network;
use super::settings::Settings;
use super::verbs::Rule;
use super::weights::Weights;
use crate::collections::Sorted;
use reco_base::error::Result;

impl Network {
    pub fn configure(&mut self, settings: Settings) -> Result<()> {
        settings.check()?;
        let before = std::mem::replace(&mut self.settings, settings);
        if before == self.settings {
            return Ok(());
        }
        if self.settings.max_age_millis == 0 {
            self.by_age = Sorted::EMPTY;
        } else if before.max_age_millis == 0 {
            let mut all: Vec<_> = self.activities.numbers().map(|number| self.age_order(number)).collect();
            all.sort_unstable();
            self.by_age = all.into_iter().map(|(.., number)| number).collect();
        }
        if self.settings.keep < before.keep {
            let holders: Vec<_> = self.entities.numbers().collect();
            for holder in holders {
                self.trim(holder);
            }
        }
        self.rescore();
        self.tidy();
        Ok(())
    }

    pub fn set_verb(&mut self, verb: &str, rule: Rule) -> Result<()> {
        if self.verbs.set(verb, rule)? {
            self.rescore();
        }
        Ok(())
    }

    pub(super) fn rescore(&mut self) {
        self.weights = Weights::new(&self.settings, &mut self.verbs);
        self.cache.clear();
    }
}
