//! Display: a page of stories, with the details that all viewers share and the flags of this one.

use super::activity::Activity;
use super::cursor::Cursor;
use super::entity::Entity;
use super::flags::{Flags, flag_names};
use super::network::Network;
use super::query::Query;
use super::stories::Story;
use super::verbs::Verb;
use crate::decay::{Moment, TimeScaled};
use reco_base::error::{Result, fail};
use reco_base::json::Json;
use reco_base::prefetch::prefetch_one;
use reco_base::reply::{Reply, Writer};

const MOST_PAGE_BYTES: usize = 64 << 20;

struct Heading<'a> {
    id: [u8; 17],
    verb: &'a Verb,
    score: TimeScaled,
}

struct Shown<'a> {
    activity: &'a Activity,
    subject: &'a Entity,
    object: &'a Entity,
    flags: Flags,
}

pub struct Page<'a> {
    next: Option<Cursor>,
    /// The last post that the page takes into account, if that is asked for.
    mark: Option<u64>,
    stories: Vec<Story>,
    /// One for each story.
    headings: Vec<Heading<'a>>,
    /// Those of all the stories, in turn.
    shown: Vec<Shown<'a>>,
    hydrate: bool,
    /// The size of its names and data.
    text_bytes: usize,
    now: Moment,
}

impl<'a> Page<'a> {
    /// Looks everything up in short loops, in which cache misses and divisions overlap.
    pub(super) fn new(
        network: &'a Network,
        query: &Query,
        stories: Vec<Story>,
        next: Option<Cursor>,
        last_post: u64,
        now: i64,
    ) -> Result<Self> {
        let Network { entities, activities, .. } = network;
        let mut shown = Vec::with_capacity(stories.iter().map(|story| story.shown.len()).sum());
        for item in stories.iter().flat_map(|story| &story.shown[..]) {
            let activity = &activities[item.activity];
            let (subject, object) = (&entities[activity.subject], &entities[activity.object]);
            prefetch_one(&subject.name);
            prefetch_one(&object.name);
            activity.tail.prefetch();
            shown.push(Shown { activity, subject, object, flags: item.flags });
        }

        let group = query.grouping();
        let now = Moment::new(now, network.settings.half_life_millis);
        let heading = |story: &Story| {
            let best = &activities[story.best.activity];
            let score = network.time_scaled(network.weight_of(best.verb, story.best.flags), best.time);
            Heading { id: network.story_id(group, best, story.start), verb: &network.verbs[best.verb], score }
        };
        let headings = stories.iter().map(heading).collect();

        let hydrate = query.hydrate;
        let size = |entity: &Entity| {
            entity.name.len() + if hydrate { entity.data.as_deref().map_or(0, <[u8]>::len) } else { 0 }
        };
        let text_bytes = shown
            .iter()
            .map(|shown| shown.activity.tail.bytes() + size(shown.subject) + size(shown.object))
            .sum();
        if text_bytes > MOST_PAGE_BYTES {
            fail!("the page would hold more than 64 MiB; lower COUNT or SHOW");
        }
        let mark = query.with_mark.then_some(last_post);
        Ok(Self { next, mark, stories, headings, shown, hydrate, text_bytes, now })
    }

    /// The writer is named here, not passed as `dyn`, so that the field names are inlined.
    pub fn json(&self) -> Vec<u8> {
        const USUAL_BYTES: usize = 110;
        let parts = 1 + self.stories.len() + self.shown.len();
        let mut out = Json::new(Vec::with_capacity(self.text_bytes + USUAL_BYTES * parts));
        out.map(2 + usize::from(self.mark.is_some()));
        self.write_cursor(field(&mut out, "cursor"));
        self.write_stories(field(&mut out, "stories"));
        if let Some(mark) = self.mark {
            field(&mut out, "mark").word(mark.to_string().as_bytes());
        }
        out.text
    }

    fn write_cursor(&self, out: &mut (impl Writer + ?Sized)) {
        match self.next {
            Some(cursor) => out.text(cursor.text().as_bytes()),
            None => out.word(b"0"),
        }
    }

    fn write_stories(&self, out: &mut (impl Writer + ?Sized)) {
        let mut shown = self.shown.iter();
        out.array(self.stories.len());
        for (story, Heading { id, verb, score }) in self.stories.iter().zip(&self.headings) {
            out.map(6);
            field(out, "id").word(id);
            field(out, "verb").text(verb.name.as_bytes());
            field(out, "count").integer(story.count as i64);
            field(out, "subjects").integer(story.subjects as i64);
            field(out, "score").double(score.value_at(self.now));
            field(out, "activities").array(story.shown.len());
            for shown in shown.by_ref().take(story.shown.len()) {
                self.write_activity(out, shown, verb.rule.flag.as_deref());
            }
        }
    }

    #[inline(always)]
    fn write_activity(&self, out: &mut (impl Writer + ?Sized), shown: &Shown, own_flag: Option<&str>) {
        let Shown { activity, subject, object, flags } = *shown;
        out.map(if self.hydrate { 7 } else { 5 });
        field(out, "subject").text(&subject.name);
        field(out, "object").text(&object.name);
        field(out, "time").integer(activity.time);
        field(out, "flags").array(flags.count_ones() as usize + usize::from(own_flag.is_some()));
        for flag in flag_names(flags).map(|name| name as &str).chain(own_flag) {
            out.text(flag.as_bytes());
        }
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
        out.array(2 + usize::from(self.mark.is_some()));
        self.write_cursor(out);
        self.write_stories(out);
        if let Some(mark) = self.mark {
            out.word(mark.to_string().as_bytes());
        }
    }
}
