//! `AMONG`, `EXCLUDE`, `NOTIN`, `IN` and `FILTER`. A filter costs one probe for a candidate, whatever its own size.

use ahash::AHashSet;
use reco_base::error::{Result, fail};
use std::cell::Cell;

pub trait Membership {
    fn contains(&self, id: &[u8]) -> Result<bool>;

    /// Many probes at once, for a set to which each question is costly.
    fn contains_each(&self, ids: &[&[u8]]) -> Result<Vec<bool>> {
        ids.iter().map(|id| self.contains(id)).collect()
    }

    /// `None` for a rule, whose members cannot be listed.
    fn listing(&self) -> Option<&dyn Listing> {
        None
    }
}

/// Ids that can be gone through, in place of a long list that they filter.
pub trait Listing {
    fn len(&self) -> usize;

    /// In any order.
    fn ids(&self) -> Result<Vec<Vec<u8>>>;
}

impl<T: AsRef<[u8]>> Listing for AHashSet<T> {
    fn len(&self) -> usize {
        self.iter().len()
    }

    fn ids(&self) -> Result<Vec<Vec<u8>>> {
        Ok(self.iter().map(|id| id.as_ref().to_vec()).collect())
    }
}

pub struct Filters<'a> {
    among: Option<AHashSet<&'a [u8]>>,
    excluded: Option<AHashSet<&'a [u8]>>,
    /// Each set, and whether an id must be inside it or outside.
    sets: Vec<(Box<dyn Membership + 'a>, bool)>,
    /// A step is an entry that is tested or looked up, or a probe of one set.
    most_steps: usize,
    steps: Cell<usize>,
}

impl Default for Filters<'_> {
    fn default() -> Self {
        Self::within(usize::MAX)
    }
}

impl<'a> Filters<'a> {
    /// None yet. All reads through them may take this many steps together.
    #[inline]
    pub fn within(most_steps: usize) -> Self {
        Self { among: None, excluded: None, sets: Vec::new(), most_steps, steps: Cell::new(0) }
    }

    /// In place of any that were named before.
    pub fn keep_only(&mut self, ids: impl IntoIterator<Item = &'a [u8]>) {
        self.among = Some(ids.into_iter().collect());
    }

    /// The only ids that can pass, if they are named.
    #[inline]
    pub fn among(&self) -> Option<&AHashSet<&'a [u8]>> {
        self.among.as_ref()
    }

    /// True if that is known without a probe.
    pub fn lets_none_pass(&self) -> bool {
        self.among.as_ref().is_some_and(|among| among.is_empty())
    }

    pub fn exclude(&mut self, ids: impl IntoIterator<Item = &'a [u8]>) {
        self.excluded.get_or_insert_default().extend(ids);
    }

    pub fn require(&mut self, set: impl Membership + 'a, inside: bool) {
        self.sets.push((Box::new(set), inside));
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.among.is_none() && self.excluded.is_none() && self.sets.is_empty()
    }

    /// The shortest listing that has every id which passes.
    pub fn shortlist(&self) -> Option<&dyn Listing> {
        let required = self.sets.iter().filter(|(_, inside)| *inside).filter_map(|(set, _)| set.listing());
        required
            .chain(self.among.iter().map(|among| among as &dyn Listing))
            .min_by_key(|listing| listing.len())
    }

    /// Listings that together have every id which fails, if there are such.
    pub(super) fn exceptions(&self) -> Option<Vec<&dyn Listing>> {
        if self.among.is_some() {
            return None;
        }
        let sets = self.sets.iter().map(|(set, inside)| if *inside { None } else { set.listing() });
        sets.chain(self.excluded.iter().map(|excluded| Some(excluded as &dyn Listing))).collect()
    }

    /// Fails at once if testing that many entries is sure to take too many steps.
    pub(super) fn expect_tests(&self, entries: usize) -> Result<()> {
        let is_each_probed = self.among.is_none() && self.excluded.is_none();
        self.expect_steps(entries.saturating_mul(1 + usize::from(is_each_probed)))
    }

    #[inline]
    fn expect_steps(&self, steps: usize) -> Result<()> {
        if steps > self.most_steps - self.steps.get() {
            fail!(
                Limit,
                "its filters would take more entries and probes than reco.max-filter-steps allows ({}); use fewer \
                 filters, a smaller key for IN, or a page nearer the top",
                self.most_steps
            );
        }
        Ok(())
    }

    #[inline]
    pub(super) fn take_steps(&self, steps: usize) -> Result<()> {
        self.expect_steps(steps)?;
        self.steps.update(|taken| taken + steps);
        Ok(())
    }

    /// The places of the ids that pass.
    pub fn passing(&self, ids: &[&[u8]]) -> Result<Vec<usize>> {
        self.take_steps(ids.len())?;
        let mut places: Vec<_> = (0..ids.len()).filter(|&at| !self.is_excluded(ids[at])).collect();
        for (set, inside) in &self.sets {
            self.take_steps(places.len())?;
            let still_passing: Vec<_> = places.iter().map(|&at| ids[at]).collect();
            let mut answers = set.contains_each(&still_passing)?.into_iter();
            places.retain(|_| answers.next() == Some(*inside));
        }
        Ok(places)
    }

    #[inline]
    fn is_excluded(&self, id: &[u8]) -> bool {
        self.excluded.as_ref().is_some_and(|excluded| excluded.contains(id))
            || self.among.as_ref().is_some_and(|among| !among.contains(id))
    }

    #[inline]
    pub fn passes(&self, id: &[u8]) -> Result<bool> {
        if self.is_empty() {
            return Ok(true);
        }
        self.take_steps(1)?;
        self.passes_beside(id, None)
    }

    /// For an id that comes from `listed`, which is not asked again.
    #[inline]
    pub(super) fn passes_beside(&self, id: &[u8], listed: Option<&dyn Listing>) -> Result<bool> {
        if self.is_excluded(id) {
            return Ok(false);
        }
        for (set, inside) in &self.sets {
            if listed.is_some_and(|listed| set.listing().is_some_and(|own| std::ptr::addr_eq(own, listed))) {
                continue;
            }
            self.take_steps(1)?;
            if set.contains(id)? != *inside {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
