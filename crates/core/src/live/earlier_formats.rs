//! Keeps the events in AOFs of format 1 learning what they first learned.
//!
//! Format 1 took every event whose item is among its own seeds for a revisit, which counts less. From format 2 on,
//! such an event counts in full if its weight is above 1, as a purchase after a view does. An AOF holds both kinds as
//! `RECO.LIVE.ADD`, so an event that counts in full ends with a marker, and one without the marker is a revisit.
//!
//! The records of format 1 need no conversion: they only lack the ids that are kept out.

use super::event::Event;
use reco_base::error::Result;

/// The last word of a replicated event that counts in full although its item is among its seeds.
pub const REPLAY_MARKER: &str = "INFULL";

impl<'a> Event<'a> {
    /// The event that a command from the primary or the AOF stands for. Such a command names only the seeds that
    /// counted where it was first learned, so none is left out here.
    pub fn replayed(
        item: &'a [u8],
        seeds: impl IntoIterator<Item = &'a [u8]>,
        weight: f64,
        has_marker: bool,
    ) -> Result<Self> {
        let event = Self::new(item, seeds, weight, |_| false)?;
        Ok(if has_marker { event } else { Self { is_revisit: event.own_place.is_some(), ..event } })
    }

    /// The word with which this event must be replicated for `replayed` to give it back, if it needs one.
    pub fn replay_marker(&self) -> Option<&'static str> {
        if self.own_place.is_some() && !self.is_revisit { Some(REPLAY_MARKER) } else { None }
    }
}
