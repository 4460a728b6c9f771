//! The filters that decide which ids may be in a reply: `AMONG`, `EXCLUDE`, `NOTIN`, `IN` and `FILTER`.
//!
//! A *probe* asks one filter about one id. Testing an id takes one probe of each filter, however many ids the filter
//! holds.

use super::id_list::IdList;
use crate::work::{Work, price};
use ahash::AHashSet;
use reco_base::error::Result;
use std::rc::Rc;

/// A set of ids that can be asked whether it holds a given id. It may be a key, or a rule such as `FILTER`. It pays
/// for each answer from the call's [`Work`].
pub trait Membership {
    fn contains(&self, id: &[u8]) -> Result<bool>;

    /// The least that this many further probes will cost.
    fn least_price(&self, probes: usize) -> usize;

    /// Gives, for each of the ids in order, whether the set holds it. A set overrides this if one question about many
    /// ids costs less than a question about each.
    fn contains_each(&self, ids: &[&[u8]]) -> Result<Vec<bool>> {
        ids.iter().map(|id| self.contains(id)).collect()
    }

    /// The set as something whose ids can be listed. `None` if they cannot be, as for a rule.
    fn listing(&self) -> Option<&dyn Listing> {
        None
    }

    /// The set as a rule that can find its ids, if it is one.
    fn indexed(&self) -> Option<&dyn Indexed> {
        None
    }
}

impl<M: Membership> Membership for Rc<M> {
    #[inline]
    fn contains(&self, id: &[u8]) -> Result<bool> {
        M::contains(self, id)
    }

    fn least_price(&self, probes: usize) -> usize {
        M::least_price(self, probes)
    }

    fn listing(&self) -> Option<&dyn Listing> {
        M::listing(self)
    }

    fn indexed(&self) -> Option<&dyn Indexed> {
        M::indexed(self)
    }
}

/// The ids that pass some filters can be one filter among others.
impl Membership for &Filters<'_> {
    fn contains(&self, id: &[u8]) -> Result<bool> {
        self.passes(id)
    }

    fn least_price(&self, probes: usize) -> usize {
        Filters::least_price(self, probes)
    }
}

/// A rule that can find the ids which pass it, as a `FILTER` over a catalogue can. That takes work, so it is done in
/// steps, and only as far as a reader asks. After the last step the rule has a [`Listing`].
pub trait Indexed {
    /// Describes the next step, or gives `None` if all have been taken.
    fn next_step(&self) -> Option<Narrowing>;

    /// Takes the next step, and pays for it.
    fn narrow(&self) -> Result<()>;

    /// Says that these ids are about to be tested, so that the waits for their memory overlap.
    fn prefetch(&self, ids: &[&[u8]]);
}

/// A step that an [`Indexed`] rule has yet to take.
#[derive(Clone, Copy)]
pub struct Narrowing {
    /// About what the step costs.
    pub price: usize,
    /// The most ids that can pass, by what is known before the step.
    pub most_passing: usize,
}

/// A set whose ids can be listed. If it is small, a reader can look its ids up in a long ranked list, and need not scan
/// that list.
pub trait Listing {
    fn len(&self) -> usize;

    /// Copies all the ids, in any order.
    fn ids(&self) -> Result<IdList>;

    /// The name of the key, if this is a set or a sorted set of the server's.
    fn native_key(&self) -> Option<&[u8]> {
        None
    }
}

impl<T: AsRef<[u8]>> Listing for AHashSet<T> {
    fn len(&self) -> usize {
        self.iter().len()
    }

    fn ids(&self) -> Result<IdList> {
        Ok(self.iter().collect())
    }
}

/// All the filters of one call, with the account of the work that reading through them takes. An id *passes* if every
/// filter lets it through.
pub struct Filters<'a> {
    /// The only ids that may pass, if the call has named any.
    among: Option<AHashSet<&'a [u8]>>,
    /// The ids that the call has named to be left out.
    excluded: Option<AHashSet<&'a [u8]>>,
    /// The sets that must be probed, each with true if an id must be inside the set, or false if it must be outside.
    sets: Vec<(Box<dyn Membership + 'a>, bool)>,
    work: &'a Work,
}

impl<'a> Filters<'a> {
    /// Makes an empty set of filters.
    #[inline]
    pub fn new(work: &'a Work) -> Self {
        Self { among: None, excluded: None, sets: Vec::new(), work }
    }

    #[inline]
    pub fn work(&self) -> &'a Work {
        self.work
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

    /// True if there is exactly one filter.
    pub(super) fn is_single(&self) -> bool {
        usize::from(self.among.is_some()) + usize::from(self.excluded.is_some()) + self.sets.len() == 1
    }

    /// The smallest of the listable sets that an id must be in, from `AMONG` or `IN`. Every id that passes is in it.
    /// `None` if there is no such set.
    pub fn shortlist(&self) -> Option<&dyn Listing> {
        let required = self.sets.iter().filter(|(_, inside)| *inside).filter_map(|(set, _)| set.listing());
        required
            .chain(self.among.iter().map(|among| among as &dyn Listing))
            .min_by_key(|listing| listing.len())
    }

    /// The filter that can find its own ids, if there is one.
    pub fn indexed(&self) -> Option<&dyn Indexed> {
        self.sets.iter().find_map(|(set, _)| set.indexed())
    }

    /// The next step of that filter, if it costs no more than `price`, and leaves the call as much work again.
    pub(super) fn step_within(&self, price: usize) -> Option<Narrowing> {
        self.indexed()?.next_step().filter(|step| step.price <= price.min(self.work.left() / 2))
    }

    /// Takes each step of that filter that costs no more than `price`.
    pub fn narrow_within(&self, price: usize) -> Result<()> {
        while let (Some(_), Some(rule)) = (self.step_within(price), self.indexed()) {
            rule.narrow()?;
        }
        Ok(())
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

    /// The least that it costs to test this many distinct ids.
    pub(super) fn least_price(&self, ids: usize) -> usize {
        let not_excluded = ids.saturating_sub(self.excluded.as_ref().map_or(0, |excluded| excluded.len()));
        let probed = if self.among.is_some() { 0 } else { not_excluded };
        let probes = self.sets.first().map_or(0, |(first, _)| first.least_price(probed));
        ids.saturating_mul(self.price_of_test(b"")).saturating_add(probes)
    }

    /// What a test of this id costs besides the sets' own prices, which hold for a short id.
    #[inline]
    fn price_of_test(&self, id: &[u8]) -> usize {
        let of_named =
            |ids: &Option<AHashSet<&[u8]>>| ids.as_ref().map_or(0, |ids| price::own_probe(ids.len()));
        of_named(&self.among) + of_named(&self.excluded) + id.len() * (1 + self.sets.len())
    }

    /// Tests many ids with one question to each set, and gives the positions in `ids` of those that pass.
    pub fn passing(&self, ids: &[&[u8]]) -> Result<Vec<usize>> {
        self.work.spend(ids.iter().map(|id| self.price_of_test(id)).sum())?;
        let mut places: Vec<_> = (0..ids.len()).filter(|&at| !self.is_excluded(ids[at])).collect();
        for (set, inside) in &self.sets {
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

    /// Whether the id passes every filter. It fails if the call has done all the work that it may.
    #[inline]
    pub fn passes(&self, id: &[u8]) -> Result<bool> {
        if self.is_empty() {
            return Ok(true);
        }
        self.passes_all_but(id, None)
    }

    /// Whether the id passes every filter but the set `listed`, which is not probed because the id was taken from it.
    #[inline]
    pub(super) fn passes_all_but(&self, id: &[u8], listed: Option<&dyn Listing>) -> Result<bool> {
        self.work.spend(self.price_of_test(id))?;
        if self.is_excluded(id) {
            return Ok(false);
        }
        for (set, inside) in &self.sets {
            if listed.is_some_and(|listed| set.listing().is_some_and(|own| std::ptr::addr_eq(own, listed))) {
                continue;
            }
            if set.contains(id)? != *inside {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
