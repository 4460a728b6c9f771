//! Replays the events in an AOF of format 1 so that they teach an index what they first taught it.
//!
//! Format 1 takes every event whose item is among its own seeds for a revisit, which counts less. From format 2 on,
//! such an event counts in full if its weight is above 1, as a purchase after a view does. An AOF holds both kinds as
//! `RECO.LIVE.ADD`. So an event that counts in full is replicated with a marker at its end, and one that is replayed
//! without the marker is a revisit.
//!
//! No records need a conversion. Format 2 only lacks the blocked ids, and format 1 also those that are kept out.

use super::event::Event;
use reco_base::error::Result;

/// The last word of a replicated event that counts in full although its item is among its seeds.
pub const REPLAY_MARKER: &str = "INFULL";

impl<'a> Event<'a> {
    /// Makes the event that a command from the primary or the AOF stands for. Such a command names only the seeds that
    /// counted where it was first learned, so no seed is left out here. `has_marker` says whether the command ends with
    /// [`REPLAY_MARKER`].
    pub fn replayed(
        item: &'a [u8],
        seeds: impl IntoIterator<Item = &'a [u8]>,
        weight: f64,
        has_marker: bool,
    ) -> Result<Self> {
        let event = Self::new(item, seeds, weight, |_| false)?;
        Ok(if has_marker { event } else { Self { is_revisit: event.own_place.is_some(), ..event } })
    }

    /// The word that must end this event's replicated command, if it needs one for [`Self::replayed`] to make the same
    /// event again.
    pub fn replay_marker(&self) -> Option<&'static str> {
        if self.own_place.is_some() && !self.is_revisit { Some(REPLAY_MARKER) } else { None }
    }
}
