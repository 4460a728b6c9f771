//! The measures of a run of pages.

use reco_ingest::events::History;
use serde::Serialize;
use std::collections::HashSet;

#[derive(Serialize)]
pub struct Scores {
    pub predictions: usize,
    /// The percentage of the pages that had the item viewed next.
    pub hit_rate: f64,
    /// The mean of 100 over that item's place, or of 0 where the page lacked it.
    pub mrr: f64,
    /// The distinct items on any page.
    pub coverage: usize,
    /// Those with fewer items than were asked for.
    pub short_pages: usize,
}

#[derive(Default)]
pub struct Tally {
    pages: usize,
    hits: usize,
    reciprocal_places: f64,
    shown: HashSet<String>,
    short_pages: usize,
}

impl Tally {
    /// `place` is from 0.
    fn count(&mut self, place: Option<usize>, is_short: bool) {
        self.pages += 1;
        self.short_pages += usize::from(is_short);
        if let Some(place) = place {
            self.hits += 1;
            self.reciprocal_places += 1.0 / (place + 1) as f64;
        }
    }

    /// `count` is the length of a full page.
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

/// For one page of the history's own most viewed items. It has seen the answers, so it is a generous baseline.
pub fn of_most_popular(history: &History, count: usize) -> Scores {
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
    for step in crate::events::replay(history, 0) {
        tally.count(places[step.event.item as usize], page.len() < count);
    }
    Scores { coverage: page.len(), ..tally.scores() }
}
