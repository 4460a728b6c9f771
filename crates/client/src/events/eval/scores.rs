//! Measures a run of pages by the items that were viewed next.

use reco_ingest::events::History;
use serde::Serialize;
use std::collections::HashSet;

/// The measures of how well a run of pages foresaw the items that were viewed next.
#[derive(Debug, Serialize)]
pub struct Scores {
    /// How many pages there were.
    pub predictions: usize,
    /// The percentage of the pages that had the item which was viewed next.
    pub hit_rate: f64,
    /// The mean reciprocal rank, from 0 to 100. A page counts 100 divided by the place of the item that was
    /// viewed next, from 1, or 0 if it lacked that item.
    pub mrr: f64,
    /// How many distinct items were on any page.
    pub coverage: usize,
    /// How many pages had fewer items than the call asked for.
    pub short_pages: usize,
}

/// The running counts from which the [`Scores`] are worked out.
#[derive(Default)]
pub struct Tally {
    pages: usize,
    hits: usize,
    reciprocal_places: f64,
    shown: HashSet<String>,
    short_pages: usize,
}

impl Tally {
    /// Counts one page. `place` is where on it the item that was viewed next stood, from 0, or `None` if it was
    /// not there.
    fn count(&mut self, place: Option<usize>, is_short: bool) {
        self.pages += 1;
        self.short_pages += usize::from(is_short);
        if let Some(place) = place {
            self.hits += 1;
            self.reciprocal_places += 1.0 / (place + 1) as f64;
        }
    }

    /// Counts a page after which the item `viewed` was viewed. `count` is the length of a full page.
    pub fn add_page(&mut self, page: Vec<String>, viewed: &[u8], count: usize) {
        self.count(page.iter().position(|id| id.as_bytes() == viewed), page.len() < count);
        self.shown.extend(page);
    }

    pub fn scores(&self) -> Scores {
        let percent = |sum: f64| 100.0 * sum / self.pages as f64;
        Scores {
            predictions: self.pages,
            hit_rate: percent(self.hits as f64),
            mrr: percent(self.reciprocal_places),
            coverage: self.shown.len(),
            short_pages: self.short_pages,
        }
    }
}

/// Measures a page that always has the history's `count` most viewed items. That page is made from the very
/// events that it is to predict, so it is a generous baseline. `predicted` has the item of each of those events.
pub fn of_most_popular(history: &History, count: usize, predicted: impl IntoIterator<Item = u32>) -> Scores {
    let mut views = vec![0_usize; history.items.len()];
    for event in &history.events {
        views[event.item as usize] += 1;
    }
    let mut page: Vec<_> = (0..views.len()).collect();
    page.sort_by_key(|&item| std::cmp::Reverse(views[item]));
    page.truncate(count);
    let mut places = vec![None; views.len()];
    for (place, &item) in page.iter().enumerate() {
        places[item] = Some(place);
    }

    let mut tally = Tally::default();
    for item in predicted {
        tally.count(places[item as usize], page.len() < count);
    }
    Scores { coverage: page.len(), ..tally.scores() }
}
