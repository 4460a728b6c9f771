//! The marks and cursors of a split network, and their forms as text.

use crate::feed::reading::Cursor;
use crate::feed::steps::{decode, encode};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

/// The letter that starts a mark, by which it is told from the number that one key gives.
const PREFIX: char = 'p';

/// For each part, the stamp of the last post that a read saw there, or `None` if the read did not need that part.
#[derive(Clone)]
pub struct Mark(pub Vec<Option<u64>>);

impl Mark {
    /// The stamps are close together, so each is written as its distance from the highest, plus 1.
    pub fn text(&self) -> String {
        let highest = self.0.iter().flatten().copied().max().unwrap_or(0);
        let distances: Vec<_> =
            self.0.iter().map(|stamp| stamp.map_or(0, |stamp| highest - stamp + 1)).collect();
        format!("{PREFIX}{}", URL_SAFE_NO_PAD.encode(encode(&(highest, distances))))
    }

    /// Reads what `text` wrote, or the mark of a network in one key. A copy of that network keeps its posts' numbers,
    /// so the one number holds for every part.
    pub fn parse(text: &str) -> Option<Self> {
        let Some(encoded) = text.strip_prefix(PREFIX) else {
            return Some(Self(vec![Some(text.parse().ok()?)]));
        };
        let (highest, distances): (u64, Vec<u64>) = decode(&URL_SAFE_NO_PAD.decode(encoded).ok()?).ok()?;
        let stamp = |distance: u64| match distance.checked_sub(1) {
            Some(distance) => highest.checked_sub(distance).map(Some),
            None => Some(None),
        };
        distances.into_iter().map(stamp).collect::<Option<_>>().map(Self)
    }

    /// For each of this many parts, the stamp after which posts are unread. A mark from before the network was split
    /// anew gives its lowest stamp to all, so that nothing is missed.
    pub fn stamps(&self, parts: usize) -> Vec<u64> {
        let stamps = self.0.iter().map(|stamp| stamp.unwrap_or(0));
        if self.0.len() == parts { stamps.collect() } else { vec![stamps.min().unwrap_or(0); parts] }
    }
}

/// Where a page ended, with the posts that the first page saw.
pub struct SplitCursor {
    pub seen: Mark,
    pub place: Cursor,
}

impl SplitCursor {
    pub fn text(&self) -> String {
        format!("{}.{}", self.seen.text(), self.place.text())
    }

    pub fn parse(text: &[u8]) -> Option<Self> {
        let (seen, place) = str::from_utf8(text).ok()?.split_once('.')?;
        Some(Self { seen: Mark::parse(seen)?, place: Cursor::parse(place.as_bytes())? })
    }
}
