//! Works out what one tracked event means under a shop's definition: for the shopper, and for the shop's counts.

use super::counts::DayCounts;
use super::definition::{Counter, Definition, Design, Learner, PageDefinition, SHOWN};
use super::shopper::{Action, Change, Effects, Happening, Shopper, TrackedId, Trial};
use super::value::{Shop, Tally};
use crate::expression::DAY_MILLIS;
use crate::list::require_valid_id;
use ahash::AHashSet;
use reco_base::error::{Result, fail};
use smallvec::SmallVec;

/// The most ids of one event.
pub const MOST_TRACKED_IDS: usize = 1000;

/// One event as a caller reports it, checked against a definition.
pub struct Track<'a> {
    definition: &'a Definition,
    /// The position of the event among the shop's, or `None` for `shown`.
    event: Option<usize>,
    page: Option<&'a PageDefinition>,
    is_undo: bool,
}

/// Gives each id once, in the order of their last appearances.
fn distinct<'a>(
    ids: impl DoubleEndedIterator<Item = &'a [u8]> + ExactSizeIterator,
) -> SmallVec<[&'a [u8]; 16]> {
    /// Up to this many ids, comparing each with each is quicker than a hash table.
    const FEW: usize = 32;
    let mut seen = if ids.len() > FEW { Some(AHashSet::with_capacity(ids.len())) } else { None };
    let mut kept = SmallVec::new();
    for id in ids.rev() {
        if seen.as_mut().map_or_else(|| !kept.contains(&id), |seen| seen.insert(id)) {
            kept.push(id);
        }
    }
    kept.reverse();
    kept
}

impl<'a> Track<'a> {
    /// Fails for an unknown event or page, and for `shown` without a page or with `UNDO`.
    pub fn new(definition: &'a Definition, event: &[u8], page: Option<&[u8]>, is_undo: bool) -> Result<Self> {
        let page = page.map(|name| definition.require_page(name)).transpose()?;
        let event = match event == SHOWN.as_bytes() {
            true if is_undo => fail!("the event {SHOWN} cannot be undone"),
            true if page.is_none() => fail!("the event {SHOWN} needs PAGE"),
            true => None,
            false => Some(definition.require_event(event)?),
        };
        Ok(Self { definition, event, page, is_undo })
    }

    /// The position of the event among the shop's, unless it is `shown` or is being undone.
    pub fn action(&self) -> Option<usize> {
        self.event.filter(|_| !self.is_undo)
    }

    /// The live indexes that the event teaches, each with the event's weight there.
    pub fn learners(&self) -> impl Iterator<Item = (&'a Learner, f64)> + use<'a> {
        let event = self.action();
        let weighted = self
            .definition
            .learners
            .iter()
            .filter_map(move |learner| Some((learner, learner.weights[event?])));
        weighted.filter(|&(_, weight)| weight > 0.0)
    }

    /// The boards that count the event, each with the event's weight there.
    pub fn counters(&self) -> impl Iterator<Item = (&'a Counter, f64)> + use<'a> {
        let event = self.action();
        let weighted = self
            .definition
            .counters
            .iter()
            .filter_map(move |counter| Some((counter, counter.weights[event?])));
        weighted.filter(|&(_, weight)| weight > 0.0)
    }

    /// The running experiments that have the event as their goal.
    fn goals(&self) -> impl Iterator<Item = &'a Design> + use<'a> {
        let name = self.action().map(|event| &self.definition.events[event]);
        self.definition.designs().filter(move |design| Some(&design.goal) == name)
    }

    /// The catalogue that the ids must be looked up in. Only an event that can teach, or be a seed, needs it.
    pub fn catalog(&self) -> Option<&'a str> {
        let is_a_seed = |event: usize| self.definition.learners.iter().any(|learner| learner.is_seed[event]);
        let is_used = self.action().is_some_and(is_a_seed) || self.teaches_or_counts();
        self.definition.catalog.as_deref().filter(|_| is_used)
    }

    fn teaches_or_counts(&self) -> bool {
        self.learners().next().is_some() || self.counters().next().is_some()
    }

    /// Whether the event could change the shop's counts, for some shopper.
    pub fn may_write_the_shop(&self) -> bool {
        (self.page.is_some() && !self.is_undo) || self.goals().next().is_some()
    }

    /// Makes the change for the shopper, as yet without any experiment. `is_known` tells whether the catalogue has an
    /// id. `at` is the time that the caller gave, if any. It fails for an empty or overlong id.
    pub fn change(
        &self,
        ids: impl DoubleEndedIterator<Item = &'a [u8]> + ExactSizeIterator,
        is_known: impl Fn(&[u8]) -> bool,
        at: Option<i64>,
        now: i64,
    ) -> Result<Change<'a>> {
        let Definition { events, most_items, limits, rest_rules, .. } = self.definition;
        let action = |event: usize| Action {
            event: events[event].as_bytes(),
            most_items: most_items[event],
            daily: if self.teaches_or_counts() { limits.daily } else { 0 },
            visit_millis: limits.visit_millis,
        };
        let happening = match self.event {
            None => Happening::Shown(self.page_name().as_bytes(), limits.impressions),
            Some(event) if self.is_undo => Happening::Undo(action(event)),
            Some(event) => Happening::Action(action(event)),
        };
        let mut tracked = SmallVec::with_capacity(ids.len());
        for id in distinct(ids) {
            require_valid_id(id)?;
            tracked.push(TrackedId { id, is_known: is_known(id) });
        }
        let (time, rest_rules) = (at.unwrap_or(now), SmallVec::from_slice(rest_rules));
        Ok(Change {
            happening,
            ids: tracked,
            time,
            is_timed: at.is_some(),
            rest_rules,
            trials: SmallVec::new(),
        })
    }

    fn page_name(&self) -> &'a str {
        self.page.map_or("", |page| &page.name)
    }

    /// The experiments that the event makes this shopper enter, or convert in. `name` is the shopper's key.
    pub fn trials(&self, shop: &Shop, name: &[u8], shopper: Option<&Shopper>) -> SmallVec<[Trial<'a>; 1]> {
        let trial_so_far = |design| shopper.and_then(|shopper| shop.trial_of(design, shopper));
        let trial = |design: &'a Design, has_converted| Trial {
            experiment: design.name.as_bytes(),
            started_at: shop.start_of(design),
            arm: design.arms[shop.arm_of(design, name, shopper)].name.as_bytes(),
            has_converted,
        };
        if self.event.is_none() {
            let design = self.page.and_then(|page| page.experiment.as_ref());
            return design
                .filter(|design| trial_so_far(design).is_none())
                .map(|design| trial(design, false))
                .into_iter()
                .collect();
        }
        let unconverted =
            self.goals().filter(|design| trial_so_far(design).is_some_and(|trial| !trial.has_converted));
        unconverted.map(|design| trial(design, true)).collect()
    }

    /// What the event adds to the shop's counts, once the shopper has recorded `change` with these effects.
    pub fn tally(&self, change: &Change, effects: &Effects) -> Option<Tally> {
        let mut counts = DayCounts { day: (change.time / DAY_MILLIS) as u32, ..DayCounts::default() };
        match self.event {
            _ if !effects.has_changed => return None,
            None => counts.impressions = effects.fresh_ids as u64,
            Some(_) if self.page.is_some() => counts.clicks = effects.fresh_ids as u64,
            Some(_) => {}
        }
        Tally::new(self.page_name(), counts, &change.trials)
    }
}
