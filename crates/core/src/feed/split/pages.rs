//! Reads a newsfeed or a log of a split network: passes the gathered activities through the steps of `reading`, and
//! gathers more for as long as those ask for more.

use super::gathering::{Gathered, Gathering, Stream, VIEWER};
use super::marks::{Mark, SplitCursor};
use super::owners::{MOST_NAMES_IN_A_STEP, Owners};
use super::pool::Pool;
use super::session::{Reply, Session, step_on};
use super::transport::Transport;
use crate::feed::commands::FeedRequest;
use crate::feed::reading::{BestFirst, Events, FeedKind, Group, Page, PreparedFilter, Query, RollUp, Source};
use crate::feed::reading::{PRICE_IN_A_LOG, PRICE_OF_MERGING, count_stories, flags_of};
use crate::feed::steps::{CandidatesRequest, OwnersRequest, Reach, Request, Rules, Twin};
use crate::feed::storage::{
    ABOUT_OWNED, ABOUT_VIEWER, BY_VIEWER, Config, Flags, Item, built_in_flag, flag_if,
};
use crate::feed::storage::{BY_CONNECTION, PRIVATE};
use crate::feed::writing::Triple;
use crate::list::Filters;
use crate::work::Work;
use ahash::AHashSet;
use reco_base::error::{Result, fail};
use reco_base::reply::{Bytes, Reply as _, Writer};
use std::cell::Cell;
use std::rc::Rc;

/// A read of what concerns the viewer names the things that the viewer owns, unless those are more than this.
const MOST_OWNED_NAMED: usize = 500;
/// A gateway remembers the verbs that its reads have met, up to this many.
const MOST_VERBS_KEPT: usize = 500;
/// About how many activities a roll-up takes for each story, since it reads on to the end of the last one's period.
const ACTIVITIES_FOR_A_STORY: usize = 2;

/// A read of activities, with its mark and its cursor.
pub struct Read<'a> {
    pub viewer: &'a [u8],
    pub kind: FeedKind<'a>,
    pub query: Query<'a>,
    pub as_json: bool,
    /// The keys that `NOTIN` names.
    blocking_keys: Vec<&'a [u8]>,
    after: Mark,
    /// The posts that the first page saw, if this is a later one.
    seen: Option<Mark>,
}

impl<'a> Read<'a> {
    pub fn of(request: FeedRequest<'a, impl AsRef<[u8]>>) -> Result<Self> {
        let (cursor, after) = (request.cursor(SplitCursor::parse)?, request.mark(Mark::parse)?);
        let blocking_keys = request.keys.keys().iter().map(|&(key, _)| key.as_ref()).collect();
        let FeedRequest { viewer, kind, mut query, as_json, .. } = request;
        query.cursor = cursor.as_ref().map(|cursor| cursor.place);
        Ok(Self {
            viewer,
            kind,
            query,
            as_json,
            blocking_keys,
            after,
            seen: cursor.map(|cursor| cursor.seen),
        })
    }

    /// True if the read has a filter, so that the limit on work applies.
    fn is_limited(&self) -> bool {
        self.query.filter.judges_activities() || !self.blocking_keys.is_empty()
    }

    /// Sends the page as the read asks for it.
    pub fn reply(&self, page: Page, out: &mut dyn Writer) {
        if self.as_json { Bytes(page.json()).write(out) } else { page.write(out) }
    }
}

/// What a read does with the stream of its activities.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Page,
    Count,
}

/// The activities of one read that are certain so far, with all that has been looked up about them.
struct Reading<'a, T> {
    session: &'a Session<'a, T>,
    read: &'a Read<'a>,
    gathering: Gathering<'a, T>,
    /// The start of the stream, without repeats. Each activity has its priority before the boosts of its flags.
    items: Vec<(Item, i64)>,
    /// How many activities have been taken from the gathering, with those that were dropped.
    taken: usize,
    events: Events,
    /// The entities that the `NOTIN` keys have been asked about.
    asked: AHashSet<u32>,
    blocked: Vec<u32>,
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
            let (items, events, asked, blocked) = Default::default();
            let mut reading =
                Reading { session: self, read, gathering, items, taken: 0, events, asked, blocked };
            reading.gathering.start(expected, read.query.with_mark && read.seen.is_none()).await?;
            let dissenter = loop {
                if let Some(part) = reading.gathering.dissenter {
                    break part;
                }
                reading.take_certain().await?;
                if let Some(result) = reading.attempt(&consume)? {
                    let Gathering { pool, streams, .. } = reading.gathering;
                    if pool.config.verbs.len() <= MOST_VERBS_KEPT {
                        self.known.rules.replace(Some((rules_hash, pool.config.clone())));
                    }
                    let seen = read
                        .seen
                        .clone()
                        .unwrap_or_else(|| Mark(streams.iter().map(|stream| stream.last_post).collect()));
                    return Ok((result, pool, seen));
                }
                reading.gathering.fetch_more(expected.max(reading.taken)).await?;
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
        let groups = self.by_part(entities, |&entity| self.part_of(pool.name(entity)));
        let names = |entities: &[u32]| entities.iter().map(|&entity| pool.name(entity)).collect();
        let steps = groups.iter().map(|(part, entities)| self.step(*part, &Request::Data(names(entities))));
        for (reply, (_, entities)) in self.run_all(steps).await?.iter().zip(&groups) {
            for (data, &entity) in reply.list::<Option<&[u8]>>(entities.len())?.into_iter().zip(entities) {
                data.inspect(|data| pool.set_data(entity, data));
            }
        }
        Ok(())
    }

    /// The indexes of those of the wanted twins that any of these parts holds within its reach.
    pub async fn find_twins(
        &self,
        parts: &[(usize, Reach<'_>)],
        wanted: &[Twin<'_>],
    ) -> Result<AHashSet<usize>> {
        let mut found = AHashSet::new();
        for (chunk, start) in wanted.chunks(MOST_NAMES_IN_A_STEP).zip((0..).step_by(MOST_NAMES_IN_A_STEP)) {
            let steps =
                parts.iter().map(|&(part, reach)| self.step(part, &Request::Twins(reach, chunk.to_vec())));
            for reply in self.run_all(steps).await? {
                found.extend(reply.value::<Vec<(usize, i64)>>()?.into_iter().map(|(index, _)| start + index));
            }
        }
        Ok(found)
    }
}

/// About how many activities a read will take.
fn expected_activities(read: &Read, purpose: Purpose, config: &Config) -> usize {
    let most = if read.kind == FeedKind::Newsfeed { config.settings.length } else { usize::MAX };
    let for_a_story = if read.query.group == Group::None { 1 } else { ACTIVITIES_FOR_A_STORY };
    if purpose == Purpose::Count { most } else { most.min(read.query.count * for_a_story + 1) }
}

impl<T: Transport> Reading<'_, T> {
    /// Adds to `items` the activities that have become certain.
    async fn take_certain(&mut self) -> Result<()> {
        let mut certain = self.gathering.take_certain();
        let is_first_round = self.taken == 0;
        self.taken += certain.len();
        match self.read.kind {
            FeedKind::Newsfeed => {
                let (pool, events) = (&self.gathering.pool, &mut self.events);
                certain.retain(|gathered| {
                    let activity = pool.activity(gathered.activity);
                    !events.has_told(activity, &pool.config.verbs[activity.verb].rule)
                });
                self.drop_seen(&mut certain).await?;
            }
            FeedKind::Log { visitor: Some(visitor) } => self.drop_unshown(&mut certain, visitor).await?,
            FeedKind::Log { visitor: None } => {}
        }
        let has_blocks = !self.read.blocking_keys.is_empty();
        if self.gathering.viewer_may_own || has_blocks {
            self.find_owners(&certain).await?;
        }
        // The keys are asked at least once, so that one of a wrong type is an error even for an empty page.
        if has_blocks && (is_first_round || !certain.is_empty()) {
            self.find_blocked(&certain).await?;
        }
        let Gathering { pool, last_followed, viewer_may_own, .. } = &self.gathering;
        self.items.extend(certain.into_iter().map(|Gathered { activity: number, priority, .. }| {
            let activity = pool.activity(number);
            let owns_object = *viewer_may_own && pool.owners(activity.object).any(|owner| owner == VIEWER);
            let flags = flags_of(activity, VIEWER, |subject| subject <= *last_followed, owns_object);
            (Item { activity: number, flags }, priority)
        }));
        Ok(())
    }

    /// Under `AFTER`, drops each activity whose event the viewer was shown before the mark: by a newer activity, or by
    /// a copy of the same one that reached another part sooner.
    async fn drop_seen(&self, certain: &mut Vec<Gathered>) -> Result<()> {
        let Gathering { pool, streams, .. } = &self.gathering;
        let marked = streams
            .iter()
            .enumerate()
            .filter(|(_, stream)| stream.after > 0 && stream.marked_until.is_some());
        let Some(latest) = marked.clone().filter_map(|(_, stream)| stream.marked_until).max() else {
            return Ok(());
        };
        let (mut wanted, mut numbers) = (Vec::new(), Vec::new());
        for &Gathered { activity: number, .. } in certain.iter() {
            let (activity, triple) = (pool.activity(number), pool.triple(number));
            if activity.time > latest {
                continue;
            }
            let rule = &pool.config.verbs[activity.verb].rule;
            wanted.push(Twin {
                triple,
                from: activity.time,
                until: if rule.repeats { activity.time } else { i64::MAX },
            });
            if rule.is_mutual && !rule.repeats {
                let triple = Triple { subject: triple.object, object: triple.subject, ..triple };
                wanted.push(Twin { triple, from: activity.time + 1, until: i64::MAX });
            }
            numbers.resize(wanted.len(), number);
        }
        let viewer = self.read.viewer;
        let parts: Vec<_> =
            marked.map(|(part, stream)| (part, Reach::Seen { viewer, mark: stream.after })).collect();
        let found = self.session.find_twins(&parts, &wanted).await?;
        let seen: AHashSet<_> = found.into_iter().filter_map(|index| numbers.get(index).copied()).collect();
        certain.retain(|gathered| !seen.contains(&gathered.activity));
        Ok(())
    }

    /// Drops the private activities of a log that the visitor may not see.
    async fn drop_unshown(&self, certain: &mut Vec<Gathered>, visitor: &[u8]) -> Result<()> {
        let pool = &self.gathering.pool;
        let twin_of = |number| Twin::at(pool.triple(number), Some(pool.activity(number).time));
        let wanted: Vec<_> = certain
            .iter()
            .filter(|gathered| gathered.needs_visitor)
            .map(|gathered| twin_of(gathered.activity))
            .collect();
        let held = self
            .session
            .find_twins(&[(self.session.part_of(visitor), Reach::InLogOf(visitor))], &wanted)
            .await?;
        let mut is_held = (0..).map(|index| held.contains(&index));
        certain.retain(|gathered| !gathered.needs_visitor || is_held.next() == Some(true));
        Ok(())
    }

    /// Puts the present owners of the activities' objects into the pool.
    async fn find_owners(&mut self, certain: &[Gathered]) -> Result<()> {
        let pool = &self.gathering.pool;
        let objects = certain.iter().map(|gathered| pool.activity(gathered.activity).object);
        let entities = objects.clone().map(|object| pool.name(object)).collect();
        let owners = Owners::find(self.session, OwnersRequest { entities, ..OwnersRequest::default() }).await;
        let chain_of =
            |object| Ok((object, owners.above(pool.name(object))?.into_iter().map(Box::from).collect()));
        let chains: Vec<(u32, Vec<_>)> = objects.map(chain_of).collect::<Result<_>>()?;
        for (object, chain) in chains {
            self.gathering.pool.set_owners(object, &chain);
        }
        Ok(())
    }

    /// Asks the `NOTIN` keys about the activities' subjects, their objects and the objects' owners.
    async fn find_blocked(&mut self, certain: &[Gathered]) -> Result<()> {
        let (pool, session) = (&self.gathering.pool, self.session);
        let activities = certain.iter().map(|gathered| pool.activity(gathered.activity));
        let named = activities.flat_map(|activity| {
            [activity.subject, activity.object].into_iter().chain(pool.owners(activity.object))
        });
        let entities: Vec<_> = named.filter(|&entity| self.asked.insert(entity)).collect();
        for chunk in entities.chunks(MOST_NAMES_IN_A_STEP).chain(entities.is_empty().then_some(&[][..])) {
            let request = Request::Unblocked(chunk.iter().map(|&entity| pool.name(entity)).collect());
            let steps = self
                .read
                .blocking_keys
                .iter()
                .map(|&key| step_on(key.into(), None, session.commands, &request));
            for reply in session.transport.send(steps.collect()).await {
                let mut passing = Reply(reply?).value::<Vec<usize>>()?.into_iter().peekable();
                let blocked =
                    chunk.iter().enumerate().filter(|(index, _)| passing.next_if_eq(index).is_none());
                self.blocked.extend(blocked.map(|(_, &entity)| entity));
            }
        }
        Ok(())
    }

    /// Lends `consume` the activities that are certain. Gives `None` if it has asked for more, and more may exist.
    fn attempt<R>(&self, consume: &impl Fn(&Pool, &mut dyn Iterator<Item = Item>) -> R) -> Result<Option<R>> {
        let Self { read, gathering, .. } = self;
        let pool = &gathering.pool;
        let work = Work::unlimited();
        let mut names = Filters::new(&work);
        if !self.blocked.is_empty() {
            names.exclude(self.blocked.iter().map(|&entity| pool.name(entity)));
        }
        let filter = PreparedFilter::new(pool, &read.query.filter, &names);
        let (has_run_out, mut failure) = (Cell::new(false), None);
        let end = std::iter::from_fn(|| {
            has_run_out.set(true);
            None
        });
        let collected = self.items.iter().copied().chain(end);
        let wanted = read.query.count;
        let result = if read.kind == FeedKind::Newsfeed {
            let possible: Flags = BY_VIEWER
                | ABOUT_VIEWER
                | BY_CONNECTION
                | PRIVATE
                | flag_if(ABOUT_OWNED, gathering.viewer_may_own);
            let best_first = BestFirst::new(pool, collected, || possible);
            consume(
                pool,
                &mut filter.apply(best_first, wanted, &mut failure).take(pool.config.settings.length),
            )
        } else {
            consume(pool, &mut filter.apply(collected.map(|(item, _)| item), wanted, &mut failure))
        };
        failure.map_or(Ok(()), Err)?;
        if !has_run_out.get() || !gathering.has_more() {
            return Ok(Some(result));
        }
        if read.is_limited() {
            let price = if read.kind == FeedKind::Newsfeed { PRICE_OF_MERGING } else { PRICE_IN_A_LOG };
            Work::within(gathering.most_steps).expect(self.taken * price)?;
        }
        Ok(None)
    }
}
