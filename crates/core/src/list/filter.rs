//! The filters that decide which ids may be in a reply: `AMONG`, `EXCLUDE`, `NOTIN`, `IN` and `FILTER`.
//!
//! A *probe* asks one filter about one id. Testing an id takes one probe of each filter, however many ids the filter
//! holds.

use ahash::AHashSet;
use reco_base::error::{Result, fail};
use std::cell::Cell;

/// A set of ids that can be asked whether it holds a given id. It may be a key, or a rule such as `FILTER`.
pub trait Membership {
    fn contains(&self, id: &[u8]) -> Result<bool>;

    /// Gives, for each of the ids in order, whether the set holds it. A set overrides this if one question about many
    /// ids costs less than a question about each.
    fn contains_each(&self, ids: &[&[u8]]) -> Result<Vec<bool>> {
        ids.iter().map(|id| self.contains(id)).collect()
    }

    /// The set as something whose ids can be listed. `None` if they cannot be, as for a rule.
    fn listing(&self) -> Option<&dyn Listing> {
        None
    }
}

/// A set whose ids can be listed. If it is small, a reader can look its ids up in a long ranked list, and need not scan
/// that list.
pub trait Listing {
    fn len(&self) -> usize;

    /// Copies all the ids, in any order.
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

/// All the filters of one call, with a limit on the work that reading through them may take. An id *passes* if every
/// filter lets it through.
pub struct Filters<'a> {
    /// The only ids that may pass, if the call has named any.
    among: Option<AHashSet<&'a [u8]>>,
    /// The ids that the call has named to be left out.
    excluded: Option<AHashSet<&'a [u8]>>,
    /// The sets that must be probed, each with true if an id must be inside the set, or false if it must be outside.
    sets: Vec<(Box<dyn Membership + 'a>, bool)>,
    /// The most steps that the call may take. Testing an id is one step, and so is looking an id up in a list. Each
    /// probe of a set is one more.
    most_steps: usize,
    /// The steps taken so far.
    steps: Cell<usize>,
}

impl Default for Filters<'_> {
    fn default() -> Self {
        Self::within(usize::MAX)
    }
}

impl<'a> Filters<'a> {
    /// Makes an empty set of filters. All the reads through it may together take at most `most_steps` steps.
    #[inline]
    pub fn within(most_steps: usize) -> Self {
        Self { among: None, excluded: None, sets: Vec::new(), most_steps, steps: Cell::new(0) }
    }

    /// Lets only these ids pass. They replace the ids of any earlier call of this function.
    pub fn keep_only(&mut self, ids: impl IntoIterator<Item = &'a [u8]>) {
        self.among = Some(ids.into_iter().collect());
    }

    /// The ids that [`Self::keep_only`] was given, if it has been called. No other id can pass.
    #[inline]
    pub fn among(&self) -> Option<&AHashSet<&'a [u8]>> {
        self.among.as_ref()
    }

    /// True if the call has named an empty list of ids to keep, so that no id can pass and nothing need be probed.
    pub fn lets_none_pass(&self) -> bool {
        self.among.as_ref().is_some_and(|among| among.is_empty())
    }

    /// Keeps these ids from passing, in addition to any that are excluded already.
    pub fn exclude(&mut self, ids: impl IntoIterator<Item = &'a [u8]>) {
        self.excluded.get_or_insert_default().extend(ids);
    }

    /// Adds a set that an id must be in if `inside` is true, and must not be in if `inside` is false.
    pub fn require(&mut self, set: impl Membership + 'a, inside: bool) {
        self.sets.push((Box::new(set), inside));
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.among.is_none() && self.excluded.is_none() && self.sets.is_empty()
    }

    /// The smallest of the listable sets that an id must be in, from `AMONG` or `IN`. Every id that passes is in it.
    /// `None` if there is no such set.
    pub fn shortlist(&self) -> Option<&dyn Listing> {
        let required = self.sets.iter().filter(|(_, inside)| *inside).filter_map(|(set, _)| set.listing());
        required
            .chain(self.among.iter().map(|among| among as &dyn Listing))
            .min_by_key(|listing| listing.len())
    }

    /// The listable sets that an id must not be in, from `EXCLUDE` and `NOTIN`. An id fails exactly if it is in one of
    /// them. `None` if there is also a filter of another kind, so that the failing ids cannot be listed.
    pub(super) fn exceptions(&self) -> Option<Vec<&dyn Listing>> {
        if self.among.is_some() {
            return None;
        }
        let sets = self.sets.iter().map(|(set, inside)| if *inside { None } else { set.listing() });
        sets.chain(self.excluded.iter().map(|excluded| Some(excluded as &dyn Listing))).collect()
    }

    /// Fails at once if testing this many entries is sure to exceed the limit on steps. It takes no steps itself.
    pub(super) fn expect_tests(&self, entries: usize) -> Result<()> {
        let is_each_probed = self.among.is_none() && self.excluded.is_none();
        self.expect_steps(entries.saturating_mul(1 + usize::from(is_each_probed)))
    }

    /// Fails if fewer than this many steps are left.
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

    /// Counts steps against the call's limit, and fails if they exceed it.
    #[inline]
    pub(super) fn take_steps(&self, steps: usize) -> Result<()> {
        self.expect_steps(steps)?;
        self.steps.update(|taken| taken + steps);
        Ok(())
    }

    /// Tests many ids with one question to each set, and gives the positions in `ids` of those that pass.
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

    /// Whether the ids that the call has named, with `AMONG` or `EXCLUDE`, rule this id out.
    #[inline]
    fn is_excluded(&self, id: &[u8]) -> bool {
        self.excluded.as_ref().is_some_and(|excluded| excluded.contains(id))
            || self.among.as_ref().is_some_and(|among| !among.contains(id))
    }

    /// Whether the id passes every filter. It fails if the call has run out of steps.
    #[inline]
    pub fn passes(&self, id: &[u8]) -> Result<bool> {
        if self.is_empty() {
            return Ok(true);
        }
        self.take_steps(1)?;
        self.passes_all_but(id, None)
    }

    /// Whether the id passes every filter but the set `listed`, which is not probed because the id was taken from it.
    #[inline]
    pub(super) fn passes_all_but(&self, id: &[u8], listed: Option<&dyn Listing>) -> Result<bool> {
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
