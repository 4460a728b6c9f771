//! The first page that a stored newsfeed last gave as JSON, kept with it to be given again.
//!
//! The text has gaps for the scores, which fall with time. It serves only while writing the page
//! afresh would give the same, so it changes no answer.

use super::cache::Newsfeed;
use super::page::Page;
use super::{Group, Network, Query, Source};
use crate::decay::{Grown, Moment};
use crate::error::Result;
use crate::number;

const LONGEST_KEPT: usize = 64 << 10;
const LONGEST_SCORE: usize = 24;

#[derive(PartialEq)]
struct Options {
    count: usize,
    group: Group,
    show: usize,
    since: i64,
    hydrate: bool,
    hidden: Vec<String>,
    /// Counts the changes to data that the page could show.
    edits: u64,
}

pub struct FirstPage {
    options: Options,
    /// How many of the newsfeed's items went into it.
    items_read: usize,
    text: Vec<u8>,
    /// Each score, and where in the text it belongs.
    scores: Vec<(usize, Grown)>,
}

impl FirstPage {
    fn new(page: &Page, options: Options) -> Self {
        let (mut text, scores) = page.json_without_scores();
        text.shrink_to_fit();
        Self { options, items_read: page.items_read, text, scores }
    }

    fn json(&self, now: Moment) -> Vec<u8> {
        let (mut json, mut copied) =
            (Vec::with_capacity(self.text.len() + LONGEST_SCORE * self.scores.len()), 0);
        for &(gap, score) in &self.scores {
            json.extend_from_slice(&self.text[std::mem::replace(&mut copied, gap)..gap]);
            number::put_json(&mut json, score.value_at(now));
        }
        json.extend_from_slice(&self.text[copied..]);
        json
    }

    pub fn bytes(&self) -> usize {
        let hidden: usize = self.options.hidden.iter().map(|flag| size_of::<String>() + flag.len()).sum();
        size_of::<Self>() + self.text.len() + size_of_val(&self.scores[..]) + hidden
    }
}

impl Network {
    /// True if none of the activities that the page was made from has gone.
    fn still_has(&self, feed: &Newsfeed, page: &FirstPage, now: i64) -> bool {
        let (items, oldest) = (&feed.items[..page.items_read], self.settings.oldest(now));
        crate::prefetch(&page.text);
        items.iter().for_each(|kept| self.activities.prefetch(kept.activity));
        items
            .iter()
            .all(|kept| kept.find(&self.activities).is_some_and(|(_, activity)| activity.time >= oldest))
    }

    pub fn page_as_json(&self, source: Source, name: &[u8], query: &Query, now: i64) -> Result<Vec<u8>> {
        let Query { count, group, show, since, hydrate, .. } = *query;
        let life = self.settings.cache_millis;
        let is_kept =
            life > 0 && source == Source::Newsfeed && query.cursor.is_none() && query.story.is_none();
        let Some(viewer) = is_kept.then(|| self.entities.find(name)).flatten() else {
            return Ok(self.page(source, name, query, now)?.json());
        };
        let edits = self.activity_edits + if hydrate { self.entity_edits } else { 0 };
        let hidden = query.hidden.iter().map(|&flag| flag.into()).collect();
        let options = Options { count, group, show, since, hydrate, hidden, edits };
        let moment = Moment::new(now, self.settings.half_life_millis);
        if let Some(feed) = self.cache.get(viewer, now, life).filter(|_| !query.fresh)
            && let Some(page) = &feed.first_page
            && page.options == options
            && self.still_has(&feed, page, now)
        {
            return Ok(page.json(moment));
        }
        // This leaves the newsfeed that the page is made from in the cache.
        let page = FirstPage::new(&self.page(source, name, query, now)?, options);
        let json = page.json(moment);
        if page.bytes() <= LONGEST_KEPT {
            self.cache.keep_first_page(viewer, page);
        }
        Ok(json)
    }
}
