//! Turns the stories of a page into a reply, with the names and the data of their activities.

use super::query::Query;
use super::source::Source;
use super::stories::{Story, story_id};
use crate::decay::{Moment, TimeScaled};
use crate::feed::storage::{Activity, Flags, Verb, flag_names};
use reco_base::error::{Result, fail};
use reco_base::json::Json;
use reco_base::prefetch::prefetch;
use reco_base::reply::{Reply, Writer};

/// The most bytes of names and data on one page.
const MOST_PAGE_BYTES: usize = 64 << 20;

/// Fails if a page may not have this many bytes of names and data.
pub fn require_room_on_a_page(bytes: usize) -> Result<()> {
    if bytes > MOST_PAGE_BYTES {
        fail!("the page would hold more than 64 MiB; lower COUNT or SHOW");
    }
    Ok(())
}

/// What a reply says of a story as a whole, besides its counts.
struct Heading<'a> {
    id: [u8; 17],
    verb: &'a Verb,
    score: TimeScaled,
}

/// What a page can show of an entity.
#[derive(Clone, Copy)]
struct Details<'a> {
    name: &'a [u8],
    /// The entity's data, if it has any and the read asks for it.
    data: Option<&'a [u8]>,
}

/// An activity that the page shows, with its subject and its object looked up.
struct Shown<'a> {
    activity: &'a Activity,
    subject: Details<'a>,
    object: Details<'a>,
    flags: Flags,
}

/// One page of stories, ready to be written as a reply or as JSON.
pub struct Page<'a> {
    /// The cursor for the next page, or `None` if this is the last.
    next: Option<String>,
    /// The mark of the last post that the page takes into account, if the read asked for it.
    mark: Option<String>,
    stories: Vec<Story>,
    /// The heading of each story, in the same order.
    headings: Vec<Heading<'a>>,
    /// The activities that are shown: those of the first story, then those of the second, and so on.
    shown: Vec<Shown<'a>>,
    /// True if the reply has the data of subjects and objects.
    hydrate: bool,
    /// About how many bytes of names and data the reply has.
    text_bytes: usize,
    /// The moment at which the scores are given.
    now: Moment,
}

impl<'a> Page<'a> {
    /// Looks up all that the reply needs, and fails if the reply would be too large. The work is done in
    /// several short loops, so that the processor can overlap their cache misses and divisions.
    pub fn new(
        source: &'a impl Source,
        query: &Query,
        stories: Vec<Story>,
        next: Option<String>,
        mark: impl FnOnce() -> String,
        now: i64,
    ) -> Result<Self> {
        let hydrate = query.hydrate;
        let details = |entity| Details {
            name: source.name(entity),
            data: if hydrate { source.data(entity) } else { None },
        };
        let mut shown = Vec::with_capacity(stories.iter().map(|story| story.shown.len()).sum());
        for item in stories.iter().flat_map(|story| &story.shown[..]) {
            let activity = source.activity(item.activity);
            let (subject, object) = (details(activity.subject), details(activity.object));
            prefetch(&subject.name[..subject.name.len().min(1)]);
            prefetch(&object.name[..object.name.len().min(1)]);
            activity.extras.prefetch();
            shown.push(Shown { activity, subject, object, flags: item.flags });
        }

        let group = query.grouping();
        let config = source.config();
        let now = Moment::new(now, config.settings.half_life_millis);
        let heading = |story: &Story| {
            let best = source.activity(story.best.activity);
            let score = config.score(config.weight(best.verb, story.best.flags), best.time);
            Heading { id: story_id(source, group, best, story.start), verb: &config.verbs[best.verb], score }
        };
        let headings = stories.iter().map(heading).collect();

        let size = |entity: Details| entity.name.len() + entity.data.map_or(0, <[u8]>::len);
        let text_bytes = shown
            .iter()
            .map(|shown| shown.activity.extras.bytes() + size(shown.subject) + size(shown.object))
            .sum();
        require_room_on_a_page(text_bytes)?;
        let mark = query.with_mark.then(mark);
        Ok(Self { next, mark, stories, headings, shown, hydrate, text_bytes, now })
    }

    /// The page as JSON. It uses the `Json` writer directly, and not as a `dyn Writer`, so that the compiler
    /// can inline the names of the fields.
    pub fn json(&self) -> Vec<u8> {
        /// About how much JSON a story or an activity takes, besides names and data.
        const USUAL_BYTES: usize = 110;
        let parts = 1 + self.stories.len() + self.shown.len();
        let mut out = Json::new(Vec::with_capacity(self.text_bytes + USUAL_BYTES * parts));
        out.map(2 + usize::from(self.mark.is_some()));
        self.write_cursor(field(&mut out, "cursor"));
        self.write_stories(field(&mut out, "stories"));
        if let Some(mark) = &self.mark {
            field(&mut out, "mark").word(mark.as_bytes());
        }
        out.text
    }

    fn write_cursor(&self, out: &mut (impl Writer + ?Sized)) {
        match &self.next {
            Some(cursor) => out.text(cursor.as_bytes()),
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

    /// Writes one activity of a story. `verb_flag` is the flag that the verb's rule gives, if any.
    #[inline(always)]
    fn write_activity(&self, out: &mut (impl Writer + ?Sized), shown: &Shown, verb_flag: Option<&str>) {
        let Shown { activity, subject, object, flags } = *shown;
        out.map(if self.hydrate { 7 } else { 5 });
        field(out, "subject").text(subject.name);
        field(out, "object").text(object.name);
        field(out, "time").integer(activity.time);
        field(out, "flags").array(flags.count_ones() as usize + usize::from(verb_flag.is_some()));
        for flag in flag_names(flags).map(|name| name as &str).chain(verb_flag) {
            out.text(flag.as_bytes());
        }
        field(out, "data").text_or_nil(activity.extras.data());
        if self.hydrate {
            field(out, "subject_data").text_or_nil(subject.data);
            field(out, "object_data").text_or_nil(object.data);
        }
    }
}

/// Writes the name of a field, and returns the writer for its value.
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
        if let Some(mark) = &self.mark {
            out.word(mark.as_bytes());
        }
    }
}
