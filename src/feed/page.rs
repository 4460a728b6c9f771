//! Display: a page of stories from a newsfeed or a log, with the details that all viewers share and
//! the flags of this one.

use super::cache::Newsfeed;
use super::collect::Collected;
use super::entities::Entity;
use super::scoring::{Item, flag_names};
use super::stories::{Order, RollUp, Story};
use super::{Cursor, Group, Network, Query};
use crate::decay::Moment;
use crate::error::{Result, fail};
use crate::json::Json;
use crate::prefetch_one;
use crate::reply::{Reply, Writer};
use smallvec::SmallVec;

const MOST_PAGE_BYTES: usize = 64 << 20;

#[derive(Clone, Copy)]
pub enum Source {
    Newsfeed,
    Log,
}

pub struct Page<'a> {
    network: &'a Network,
    next: Option<Cursor>,
    stories: Vec<Story>,
    group: Group,
    hydrate: bool,
    now: Moment,
    /// The size of its names and data.
    text_bytes: usize,
}

impl Network {
    /// Rebuilds the viewer's stored newsfeed, and gives its length.
    pub fn refresh(&self, viewer: &[u8], now: i64) -> usize {
        self.entities.find(viewer).map_or(0, |viewer| self.rebuild(viewer, now).items.len())
    }

    fn rebuild(&self, viewer: u32, now: i64) -> Newsfeed {
        let items = self.aggregate(viewer, self.last_post, now).collect();
        let feed = Newsfeed { made_at: now, last_post: self.last_post, items };
        if self.settings.cache_millis > 0 {
            self.cache.store(viewer, feed.clone(), self.settings.cache_millis);
        }
        feed
    }

    /// The stored newsfeed that serves the query, rebuilt if a first page needs that.
    fn stored(&self, viewer: u32, query: &Query, now: i64) -> Option<Newsfeed> {
        let life = Some(self.settings.cache_millis).filter(|&life| life > 0)?;
        let stored = self.cache.get(viewer, now, life).filter(|_| !query.fresh);
        match query.cursor {
            Some(cursor) => stored.filter(|feed| feed.last_post == cursor.last_post),
            None => stored.or_else(|| Some(self.rebuild(viewer, now))),
        }
    }

    /// The items of a stored newsfeed that have not been removed since.
    fn survivors(&self, feed: &Newsfeed) -> impl Iterator<Item = Item> {
        const AHEAD: usize = 16;
        feed.items.iter().take(AHEAD).for_each(|item| self.activities.prefetch(item.activity));
        feed.items.iter().enumerate().filter_map(|(at, &item)| {
            feed.items.get(at + AHEAD).inspect(|later| self.activities.prefetch(later.activity));
            (self.activities.get(item.activity)?.sequence <= feed.last_post).then_some(item)
        })
    }

    fn log(&self, owner: u32, last_post: u64) -> impl Iterator<Item = Item> {
        let logged = self.entities[owner].log.iter().rev();
        let seen = logged.filter(move |&number| self.activities[number].sequence <= last_post);
        seen.map(move |activity| self.classify(owner, Collected { activity, through: owner }))
    }

    pub fn page(&self, source: Source, viewer: &[u8], query: &Query, now: i64) -> Result<Page<'_>> {
        let mut page = Page {
            network: self,
            next: None,
            stories: Vec::new(),
            group: query.grouping(),
            hydrate: query.hydrate,
            now: Moment::new(now, self.settings.half_life_millis),
            text_bytes: 0,
        };
        let Some(viewer) = self.entities.find(viewer) else { return Ok(page) };
        let oldest = self.settings.oldest(now);
        let mut last_post = query.cursor.map_or(self.last_post, |cursor| cursor.last_post);
        let roll_up = if let Source::Log = source {
            RollUp::of(self, query, Order::Time, self.log(viewer, last_post), oldest)
        } else if let Some(feed) = self.stored(viewer, query, now) {
            last_post = feed.last_post;
            RollUp::of(self, query, Order::Score, self.survivors(&feed), oldest)
        } else {
            RollUp::of(self, query, Order::Score, self.aggregate(viewer, last_post, now), oldest)
        };
        page.next = roll_up.stories.last().filter(|_| roll_up.has_more).map(|story| {
            let best = &self.activities[story.best.activity];
            Cursor { last_post, weight: roll_up.weight(story.best), time: best.time, sequence: best.sequence }
        });
        page.stories = roll_up.stories;
        page.text_bytes = page.measure();
        if page.text_bytes > MOST_PAGE_BYTES {
            fail!("the page would hold more than 64 MiB; lower COUNT or SHOW");
        }
        Ok(page)
    }
}

impl Page<'_> {
    /// Also fetches all that the reply will read, a level at a time, so that the cache misses overlap.
    fn measure(&self) -> usize {
        let Network { entities, activities, .. } = self.network;
        let mut shown = SmallVec::<[_; 64]>::new();
        for story in &self.stories {
            shown.extend(story.shown.iter().map(|item| &activities[item.activity]));
        }
        for activity in &shown {
            activity.tail.prefetch();
            [activity.subject, activity.object].into_iter().for_each(|entity| entities.prefetch_slot(entity));
        }
        let named: SmallVec<[_; 64]> =
            shown.iter().map(|activity| [&entities[activity.subject], &entities[activity.object]]).collect();
        named.as_flattened().iter().for_each(|entity| prefetch_one(&entity.name));
        let data =
            |entity: &Entity| if self.hydrate { entity.data.as_deref().map_or(0, <[u8]>::len) } else { 0 };
        shown.iter().map(|activity| activity.tail.bytes()).sum::<usize>()
            + named.as_flattened().iter().map(|entity| entity.name.len() + data(entity)).sum::<usize>()
    }

    /// The writer is named here, not passed as `dyn`, so that the field names are inlined.
    pub fn json(&self) -> Vec<u8> {
        const USUAL_STORY_BYTES: usize = 260;
        let mut out =
            Json::new(Vec::with_capacity(self.text_bytes + USUAL_STORY_BYTES * (1 + self.stories.len())));
        out.map(2);
        self.write_cursor(field(&mut out, "cursor"));
        self.write_stories(field(&mut out, "stories"));
        out.text
    }

    fn write_cursor(&self, out: &mut (impl Writer + ?Sized)) {
        match self.next {
            Some(cursor) => out.word(&cursor.text()),
            None => out.word(b"0"),
        }
    }

    fn write_stories(&self, out: &mut (impl Writer + ?Sized)) {
        out.array(self.stories.len());
        self.stories.iter().for_each(|story| self.write_story(out, story));
    }

    fn write_story(&self, out: &mut (impl Writer + ?Sized), story: &Story) {
        let (network, best) = (self.network, &self.network.activities[story.best.activity]);
        out.map(6);
        field(out, "id").word(&network.story_id(self.group, story.best, story.start));
        field(out, "verb").text(network.verbs[best.verb].name.as_bytes());
        field(out, "count").integer(story.count as i64);
        field(out, "subjects").integer(story.subjects as i64);
        field(out, "score").double(network.grown(network.weight(story.best), best.time).value_at(self.now));
        field(out, "activities").array(story.shown.len());
        story.shown.iter().for_each(|&item| self.write_activity(out, item));
    }

    fn write_activity(&self, out: &mut (impl Writer + ?Sized), item: Item) {
        let activity = &self.network.activities[item.activity];
        let (subject, object) =
            (&self.network.entities[activity.subject], &self.network.entities[activity.object]);
        let own_flag = self.network.verbs[activity.verb].rule.flag.as_deref();
        out.map(if self.hydrate { 7 } else { 5 });
        field(out, "subject").text(&subject.name);
        field(out, "object").text(&object.name);
        field(out, "time").integer(activity.time);
        field(out, "flags").array(item.flags.count_ones() as usize + usize::from(own_flag.is_some()));
        flag_names(item.flags).for_each(|flag| out.word(flag.as_bytes()));
        own_flag.inspect(|flag| out.text(flag.as_bytes()));
        field(out, "data").text_or_nil(activity.tail.data());
        if self.hydrate {
            field(out, "subject_data").text_or_nil(subject.data.as_deref());
            field(out, "object_data").text_or_nil(object.data.as_deref());
        }
    }
}

#[inline(always)]
fn field<'a, W: Writer + ?Sized>(out: &'a mut W, name: &'static str) -> &'a mut W {
    out.name(name);
    out
}

impl Reply for Page<'_> {
    fn write(&self, out: &mut dyn Writer) {
        out.array(2);
        self.write_cursor(out);
        self.write_stories(out);
    }
}
