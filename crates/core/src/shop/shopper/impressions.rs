//! Counts a shopper's impressions, and keeps the items that rest.
//!
//! An impression is kept as a 32-bit *fingerprint* of its item and its rule, and an item's count is how often that is
//! among the latest ones. Once in some millions of impressions two items share a fingerprint, and one rests early.

use super::change::{Change, Happening};
use super::id::{Id, Positions};
use super::log::read_log;
use super::sections::{Section, Sections, check_entries, entries};
use crate::shop::definition::RestRule;
use ahash::AHashSet;
use reco_base::error::Result;
use reco_base::record::{Put, Reader, require};
use reco_base::time::END_OF_TIME;
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// How many calls with `AT` are remembered, so that they count once if they are sent again.
const MOST_REPORTS: usize = 64;

/// A short hash of an impression or of a call.
pub type Fingerprint = u32;
const FINGERPRINT_BYTES: usize = size_of::<Fingerprint>();

fn fingerprint(id: &[u8], rule: &RestRule) -> Fingerprint {
    xxh3_64_with_seed(id, rule.tag.into()) as Fingerprint
}

/// The fingerprints in a section, oldest first.
#[inline]
pub fn fingerprints(section: &[u8]) -> impl ExactSizeIterator<Item = Fingerprint> {
    section.as_chunks().0.iter().map(|bytes| Fingerprint::from_le_bytes(*bytes))
}

fn occurrences(section: &[u8], wanted: Fingerprint) -> usize {
    fingerprints(section).map(|own| u32::from(own == wanted)).sum::<u32>() as usize
}

/// Stores the last `most` of these fingerprints as a section.
fn store_latest(sections: &mut Sections, section: Section, bytes: &[u8], most: usize) {
    sections.set(section, &bytes[bytes.len().saturating_sub(most.saturating_mul(FINGERPRINT_BYTES))..]);
}

/// Copies a section of fingerprints, without those that are `unwanted`.
fn without(section: &[u8], unwanted: &mut [Fingerprint]) -> Vec<u8> {
    if unwanted.is_empty() {
        return section.to_vec();
    }
    unwanted.sort_unstable();
    let mut kept = Vec::with_capacity(section.len());
    for own in fingerprints(section).filter(|own| unwanted.binary_search(own).is_err()) {
        kept.extend_from_slice(&own.to_le_bytes());
    }
    kept
}

/// An item that has begun to rest under one rule. The section has them oldest first.
#[derive(Clone, Copy)]
pub struct Rest<'a> {
    pub tag: u16,
    pub since: i64,
    pub id: Id<'a>,
}

impl<'a> Rest<'a> {
    #[inline(always)]
    fn read(reader: &mut Reader<'a>) -> Result<Self> {
        Ok(Self { tag: reader.uint()?, since: reader.uint()?, id: Id::read(reader)? })
    }

    /// Whether the item still rests under this rule at this time.
    #[inline]
    pub fn lasts(&self, rule: &RestRule, time: i64) -> bool {
        self.tag == rule.tag && time - self.since < rule.rest_millis
    }
}

pub fn rests_of(sections: &Sections) -> impl Iterator<Item = Rest<'_>> {
    entries(sections.get(Section::Resting), Rest::read)
}

/// Packs the last `most` of these rests.
fn packed(rests: &[Rest], most: usize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(16 * rests.len());
    for rest in &rests[rests.len().saturating_sub(most)..] {
        bytes.put_uint(rest.tag.into());
        bytes.put_uint(rest.since as u64);
        rest.id.put(&mut bytes);
    }
    bytes
}

/// Fails if the sections about impressions are damaged.
pub fn check_impressions(sections: &Sections) -> Result<()> {
    for section in [Section::Impressions, Section::Reports] {
        require(sections.get(section).len().is_multiple_of(FINGERPRINT_BYTES), "a shopper's impressions")?;
    }
    check_entries(sections.get(Section::Resting), |reader| {
        let rest = Rest::read(reader)?;
        require(rest.since < END_OF_TIME, "the time of a rest")?;
        rest.id.check()
    })
}

/// The fingerprint by which a call is known if it is sent again, or `None` if it needs none. A call without `AT` is
/// always new, and the log itself knows an event on one item.
pub fn report_of(change: &Change) -> Option<Fingerprint> {
    let (kind, name) = match &change.happening {
        _ if !change.is_timed => return None,
        Happening::Action(_) | Happening::Undo(_) if change.ids.len() == 1 => return None,
        Happening::Shown(page, _) => (0, *page),
        Happening::Action(action) => (1, action.event),
        Happening::Undo(action) => (2, action.event),
    };
    let of_call = xxh3_64_with_seed(name, change.time as u64).wrapping_add(kind);
    let of_ids = change.ids.iter().map(|tracked| xxh3_64_with_seed(tracked.id, of_call));
    Some(of_ids.fold(of_call, u64::wrapping_add) as Fingerprint)
}

pub fn has_report(sections: &Sections, report: Fingerprint) -> bool {
    occurrences(sections.get(Section::Reports), report) > 0
}

pub fn add_report(sections: &mut Sections, report: Fingerprint) {
    let reports = [sections.get(Section::Reports), &report.to_le_bytes()].concat();
    store_latest(sections, Section::Reports, &reports, MOST_REPORTS);
}

/// Counts an impression of each of the change's ids under each rule, and lets those rest that reach the rule's
/// `max_shown`. An impression during a rest is ignored, so the count starts from nothing when the rest ends. So is one
/// that arrives after a later event on its item.
pub fn show(sections: &mut Sections, change: &Change, most_for_a_rule: usize) {
    let Change { ids, rest_rules, time, .. } = change;
    let mut rests: Vec<_> = rests_of(sections).collect();
    let rests_before = rests.len();
    rests.retain(|rest| rest_rules.iter().any(|rule| rest.lasts(rule, *time)));
    let has_ended_a_rest = rests.len() < rests_before;

    let positions = Positions::of(ids.iter().map(|tracked| tracked.id));
    let earlier = sections.get(Section::Impressions);
    let (mut added, mut finished) = (Vec::with_capacity(FINGERPRINT_BYTES * ids.len()), Vec::new());
    let mut is_overtaken = SmallVec::<[bool; 32]>::from_elem(false, ids.len());
    let later =
        read_log(sections.get(Section::Log)).take_while(|entry| change.is_timed && entry.time > *time);
    later.filter_map(|entry| positions.find(entry.id)).for_each(|at| is_overtaken[at] = true);
    for rule in rest_rules {
        let mut is_ignored = is_overtaken.clone();
        for at in rests.iter().filter(|rest| rest.tag == rule.tag).filter_map(|rest| positions.find(rest.id))
        {
            is_ignored[at] = true;
        }
        for (tracked, _) in ids.iter().zip(is_ignored).filter(|(_, is_ignored)| !is_ignored) {
            let own = fingerprint(tracked.id, rule);
            if occurrences(earlier, own) + 1 < rule.max_shown {
                added.extend_from_slice(&own.to_le_bytes());
            } else {
                finished.push(own);
                rests.push(Rest { tag: rule.tag, since: *time, id: Id::new(tracked.id) });
            }
        }
    }

    let most = most_for_a_rule * rest_rules.len();
    let mut impressions = without(earlier, &mut finished);
    impressions.append(&mut added);
    if has_ended_a_rest || !finished.is_empty() {
        let rests = packed(&rests, most);
        sections.set(Section::Resting, &rests);
    }
    store_latest(sections, Section::Impressions, &impressions, most);
}

/// Starts the count of these items again, and ends their rests.
pub fn start_again(sections: &mut Sections, ids: &[&[u8]], rules: &[RestRule]) {
    let earlier = sections.get(Section::Impressions);
    let all = rules.iter().flat_map(|rule| ids.iter().map(move |id| fingerprint(id, rule)));
    let mut counted: Vec<_> = all.filter(|&own| occurrences(earlier, own) > 0).collect();
    if !counted.is_empty() {
        let impressions = without(earlier, &mut counted);
        sections.set(Section::Impressions, &impressions);
    }
    let positions = Positions::of(ids.iter().copied());
    if rests_of(sections).any(|rest| positions.find(rest.id).is_some()) {
        let others: Vec<_> = rests_of(sections).filter(|rest| positions.find(rest.id).is_none()).collect();
        let rests = packed(&others, usize::MAX);
        sections.set(Section::Resting, &rests);
    }
}

/// Adds the impressions and the rests of another shopper, as the newer ones. `most` bounds each of the two.
pub fn join_impressions(sections: &mut Sections, other: &Sections, most: usize) {
    for (section, most) in [(Section::Impressions, most), (Section::Reports, MOST_REPORTS)] {
        let both = [sections.get(section), other.get(section)].concat();
        store_latest(sections, section, &both, most);
    }
    let mut rests: Vec<_> = rests_of(sections).chain(rests_of(other)).collect();
    rests.sort_by_key(|rest| std::cmp::Reverse(rest.since));
    let mut seen = AHashSet::new();
    rests.retain(|rest| seen.insert((rest.tag, rest.id)));
    rests.reverse();
    let rests = packed(&rests, most);
    sections.set(Section::Resting, &rests);
}
