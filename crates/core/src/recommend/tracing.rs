//! Follows one item through a blend, to tell why it is not on the page.

use super::items::Items;
use super::request::{Blend, Reason, Recommendation};
use super::selection::{Fate, Selection};
use crate::list::Filters;
use reco_base::error::{Code, Result};

impl Blend<'_> {
    /// Whether the id is a seed that must not be recommended.
    pub fn drops_as_a_seed(&self, id: &[u8]) -> bool {
        self.dropped_seeds().any(|seed| seed == id)
    }

    /// Gives the sources' entries for an id, whatever the filters and caps say of it, or `None` if no source offers it.
    pub fn entries_for(&self, id: &[u8]) -> Result<Option<Vec<Reason>>> {
        let mut only_this = Filters::new(self.filters.work());
        only_this.keep_only([id]);
        let mut items = Items::new(&only_this, self.list_count(), self.explain);
        let mut selection = Selection::plain(1);
        self.fill(&mut items, &mut selection)?;
        Ok(self.recommendations(selection.finish(), &items).pop().map(|item| item.from))
    }

    /// Runs the blend as if the page had no end, until the id comes up. Gives `None` if it does not, or only beyond
    /// the call's limits. A resting item never comes up.
    pub fn fate_of(&self, id: &[u8]) -> Result<Option<(Recommendation, Fate)>> {
        let mut items = self.items_without_seeds(self.filters);
        let mut selection = Selection::watching(id, self, &items)?;
        self.resting_ids().for_each(|id| items.ban(id));
        match self.fill(&mut items, &mut selection) {
            Err(error) if error.code != Code::Limit => return Err(error),
            _ => selection.finish(),
        };
        let Some((placed, fate)) = selection.sighted else { return Ok(None) };
        Ok(self.recommendations(&[placed], &items).pop().map(|item| (item, fate)))
    }
}
