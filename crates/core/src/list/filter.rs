//! `AMONG`, `EXCLUDE`, `NOTIN`, `IN` and `FILTER`. A filter costs one probe for a candidate, whatever its own size.

use ahash::AHashSet;
use reco_base::error::Result;

pub trait Membership {
    fn contains(&self, id: &[u8]) -> Result<bool>;

    /// Many probes at once, for a set to which each question is costly.
    fn contains_each(&self, ids: &[&[u8]]) -> Result<Vec<bool>> {
        ids.iter().map(|id| self.contains(id)).collect()
    }
}

#[derive(Default)]
pub struct Filters<'a> {
    among: Option<AHashSet<&'a [u8]>>,
    excluded: Option<AHashSet<&'a [u8]>>,
    /// Each set, and whether an id must be inside it or outside.
    sets: Vec<(Box<dyn Membership + 'a>, bool)>,
}

impl<'a> Filters<'a> {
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

    /// The places of the ids that pass.
    pub fn passing(&self, ids: &[&[u8]]) -> Result<Vec<usize>> {
        let mut places: Vec<_> = (0..ids.len()).filter(|&at| !self.is_excluded(ids[at])).collect();
        for (set, inside) in &self.sets {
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
        if self.is_excluded(id) {
            return Ok(false);
        }
        for (set, inside) in &self.sets {
            if set.contains(id)? != *inside {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
