//! Checks a recipe against the events and the keys that the rest of its definition names.

use super::rules::Rules;
use super::slots::Found;
use super::table::at_place;
use super::targets::{Counter, Learner, Span};
use crate::query::{RecommendQuery, Role};
use reco_base::error::{Result, fail, quoted};

/// What a recipe must agree with: the parts of a definition that are read before its pages.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub catalog: Option<&'a str>,
    pub events: &'a [String],
    pub learners: &'a [Learner],
    pub counters: &'a [Counter],
}

impl Surroundings<'_> {
    /// Fails for an entry of `never` that cannot stand for a list of ids.
    pub fn check_never(&self, rules: &Rules) -> Result<()> {
        for never in &rules.never {
            let slot = Found::default().slot(never.text.as_bytes(), Role::Ids(0), self.events);
            slot.map_err(at_place(&never.place))?;
        }
        Ok(())
    }

    /// Fails if the query reads one of the definition's own keys as another type. That key may not exist yet, so
    /// opening it would not show the mistake.
    pub fn check_own_keys(&self, query: &RecommendQuery<Vec<u8>>) -> Result<()> {
        let learns = |key: &[u8]| self.learners.iter().any(|learner| learner.key.as_bytes() == key);
        let counter_of = |key: &[u8]| self.counters.iter().find(|counter| counter.key.as_bytes() == key);
        for source in &query.sources {
            let (key, has_view) = (&source.key[..], source.view.is_some());
            if learns(key) && (!source.reads_rows() || has_view || source.label.is_some()) {
                fail!(
                    "{} is a live index, which needs OF, SEEDS or RECENT, and no ALIKE or VERSION",
                    quoted(key)
                );
            }
            if let Some(counter) = counter_of(key) {
                if source.reads_rows() || has_view {
                    fail!("{} is a board, which takes no OF, SEEDS, RECENT, BY or ALIKE", quoted(key));
                }
                match (source.ago, &counter.span) {
                    (Some(ago), Span::Window(schedule)) => schedule.require_kept(ago)?,
                    (Some(_), _) => fail!("{} has no window, which AGO needs", quoted(key)),
                    (None, _) => {}
                }
            }
            if self.catalog.is_some_and(|catalog| catalog.as_bytes() == key) && !has_view {
                fail!("{} is the catalogue, which needs BY or ALIKE", quoted(key));
            }
            if source.label.as_ref().is_some_and(|label| label.starts_with(['$', '@'])) {
                fail!("a blank stands for an id, and never for a VERSION");
            }
        }
        let filter_keys = query.filters.keys().iter().map(|(key, _)| key);
        let seed_keys = query.sources.iter().filter_map(|source| source.seeds()?.key());
        if let Some(key) = filter_keys.chain(seed_keys).find(|key| learns(key)) {
            fail!("{} is a live index, and no list of ids", quoted(key));
        }
        Ok(())
    }
}
