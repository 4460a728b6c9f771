//! Reads a newsfeed or a log of a split network: passes the gathered activities through the steps of `reading`, and
//! gathers more for as long as those ask for more.

use super::certain::Certain;
use super::gathering::{Gathering, Stream};
use super::marks::{Mark, SplitCursor};
use super::pool::Pool;
use super::read::Read;
use super::session::Session;
use super::transport::Transport;
use crate::feed::reading::{FeedKind, Group, Page, RollUp, Source};
use crate::feed::reading::{count_stories, require_room_on_a_page};
use crate::feed::steps::{CandidatesRequest, Request, Rules};
use crate::feed::storage::{ABOUT_OWNED, Config, Item, built_in_flag};
use crate::feed::storage::{BY_CONNECTION, PRIVATE};
use reco_base::error::{Result, fail};
use reco_base::reply::Writer;
use std::rc::Rc;

/// A read of what concerns the viewer names the things that the viewer owns, unless those are more than this.
const MOST_OWNED_NAMED: usize = 500;
/// The data of this many entities is fetched in one round, so that a page which is too large is soon refused.
const MOST_HYDRATED_AT_ONCE: usize = 500;
/// A gateway remembers the verbs that its reads have met, up to this many.
const MOST_VERBS_KEPT: usize = 500;
/// About how many activities a roll-up takes for each story, since it reads on to the end of the last one's period.
const ACTIVITIES_FOR_A_STORY: usize = 2;

/// What a read does with the stream of its activities.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Page,
    Count,
}

impl<T: Transport> Session<'_, T> {
    /// `RECO.FEED.GET` or `RECO.FEED.LOG`.
    pub async fn page(&self, read: &Read<'_>, out: &mut dyn Writer) -> Result<()> {
        let query = &read.query;
        let roll_up = |pool: &Pool, items: &mut dyn Iterator<Item = Item>| {
            let roll_up = RollUp::of(pool, query, read.kind.order(), items);
            (roll_up.next_cursor(0), roll_up.stories)
        };
        let ((next, stories), mut pool, seen) = self.read(read, Purpose::Page, roll_up).await?;
        if query.hydrate {
            let shown =
                stories.iter().flat_map(|story| &story.shown).map(|item| pool.activity(item.activity));
            let entities = shown.flat_map(|activity| [activity.subject, activity.object]).collect();
            self.hydrate(&mut pool, entities).await?;
        }
        let next = next.map(|place| SplitCursor { seen: seen.clone(), place }.text());
        read.reply(Page::new(&pool, query, stories, next, || seen.text(), self.transport.now())?, out);
        Ok(())
    }

    /// The number of activities, and then of stories, that all the pages of a read would have together.
    pub async fn count(&self, read: &Read<'_>) -> Result<[usize; 2]> {
        let count =
            |pool: &Pool, items: &mut dyn Iterator<Item = Item>| count_stories(pool, read.query.group, items);
        Ok(self.read(read, Purpose::Count, count).await?.0)
    }

    /// Lends `consume` the activities that pass the read's filters, again and again until it has needed no more than
    /// were gathered. Gives its last result, with the pool and the posts that the read has seen.
    async fn read<R>(
        &self,
        read: &Read<'_>,
        purpose: Purpose,
        consume: impl Fn(&Pool, &mut dyn Iterator<Item = Item>) -> R,
    ) -> Result<(R, Pool, Mark)> {
        let involving = self.entities_involved(read).await?;
        let request = CandidatesRequest {
            viewer: read.viewer,
            kind: read.kind,
            filter: read.query.filter.clone(),
            is_limited: read.is_limited(),
            involving: involving.as_ref().map(|names| names.iter().map(|name| &name[..]).collect()),
            last_post: None,
            from: None,
            wanted: 0,
            with_data: purpose == Purpose::Page,
        };
        loop {
            let (was_known, rules_hash, config) = self.rules(self.part_of(read.viewer)).await?;
            let expected = expected_activities(read, purpose, &config);
            let gathering =
                Gathering::new(self, request.clone(), Pool::new(config), rules_hash, self.streams(read)?);
            let mut certain = Certain::new(self, read, gathering);
            certain.gathering.start(expected, read.query.with_mark && read.seen.is_none()).await?;
            let dissenter = loop {
                if let Some(part) = certain.gathering.dissenter {
                    break part;
                }
                certain.extend().await?;
                if let Some(result) = certain.attempt(&consume)? {
                    let Gathering { pool, streams, .. } = certain.gathering;
                    if pool.config.verbs.len() <= MOST_VERBS_KEPT {
                        self.known.rules.replace(Some((rules_hash, pool.config.clone())));
                    }
                    let seen = read
                        .seen
                        .clone()
                        .unwrap_or_else(|| Mark(streams.iter().map(|stream| stream.last_post).collect()));
                    return Ok((result, pool, seen));
                }
                certain.gathering.fetch_more(expected.max(certain.taken)).await?;
            };
            self.known.rules.take();
            if !was_known {
                self.wait_for(
                    dissenter,
                    "its settings or verbs differ from another part's; see `reco check`",
                )
                .await?;
            }
        }
    }

    /// The network's rules with their hash, after whether those were remembered. If not, this part is asked.
    async fn rules(&self, part: usize) -> Result<(bool, u64, Rc<Config>)> {
        if let Some((hash, config)) = self.known.rules.borrow().clone() {
            return Ok((true, hash, config));
        }
        let rules: Rules = self.ask(part, &Request::Rules).await?.value()?;
        Ok((false, rules.hash(), Rc::new(Config::new(rules.settings, rules.verbs)?)))
    }

    /// The range of posts that the read covers in each part.
    fn streams(&self, read: &Read) -> Result<Vec<Stream>> {
        let mut streams = vec![Stream::default(); self.parts()];
        for (stream, after) in streams.iter_mut().zip(read.after.stamps(self.parts())) {
            stream.after = after;
        }
        if let Some(Mark(seen)) = &read.seen {
            if seen.len() != self.parts() {
                fail!("CURSOR is from a network with another number of parts; start again from 0");
            }
            streams.iter_mut().zip(seen).for_each(|(stream, &last_post)| stream.last_post = last_post);
        }
        Ok(streams)
    }

    /// If the read wants only what the viewer did, or what was done to the viewer or its things: the entities of which
    /// one must be an activity's subject or object. An activity's repeats have the same two, so none of them is lost.
    async fn entities_involved(&self, read: &Read<'_>) -> Result<Option<Vec<Box<[u8]>>>> {
        let only = &read.query.filter.only;
        let flags: Option<Vec<_>> = only.iter().map(|name| Some(built_in_flag(name)?.0)).collect();
        let Some(flags) = flags.map(|flags| flags.into_iter().fold(0, |all, flag| all | flag)) else {
            return Ok(None);
        };
        if read.kind != FeedKind::Newsfeed || flags == 0 || flags & (BY_CONNECTION | PRIVATE) != 0 {
            return Ok(None);
        }
        if flags & ABOUT_OWNED == 0 {
            return Ok(Some(vec![read.viewer.into()]));
        }
        self.with_all_it_owns(read.viewer, MOST_OWNED_NAMED).await
    }

    async fn hydrate(&self, pool: &mut Pool, mut entities: Vec<u32>) -> Result<()> {
        entities.sort_unstable();
        entities.dedup();
        let mut bytes = 0;
        for entities in entities.chunks(MOST_HYDRATED_AT_ONCE) {
            let groups = self.by_part(entities.iter().copied(), |&entity| self.part_of(pool.name(entity)));
            let names = |entities: &[u32]| entities.iter().map(|&entity| pool.name(entity)).collect();
            let steps =
                groups.iter().map(|(part, entities)| self.step(*part, &Request::Data(names(entities))));
            for (reply, (_, entities)) in self.run_all(steps).await?.iter().zip(&groups) {
                for (data, &entity) in reply.list::<Option<&[u8]>>(entities.len())?.into_iter().zip(entities)
                {
                    if let Some(data) = data {
                        bytes += data.len();
                        pool.set_data(entity, data);
                    }
                }
            }
            require_room_on_a_page(bytes)?;
        }
        Ok(())
    }
}

/// About how many activities a read will take.
fn expected_activities(read: &Read, purpose: Purpose, config: &Config) -> usize {
    let most = if read.kind == FeedKind::Newsfeed { config.settings.length } else { usize::MAX };
    let for_a_story = if read.query.group == Group::None { 1 } else { ACTIVITIES_FOR_A_STORY };
    if purpose == Purpose::Count { most } else { most.min(read.query.count * for_a_story + 1) }
}
