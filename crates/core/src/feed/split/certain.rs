//! The start of a read's stream, as far as the parts' replies make it certain. Each activity there gets what one key
//! would look up as it goes: its flags, its object's owners, and whether it is blocked, private or already seen.

use super::gathering::{Gathered, Gathering, VIEWER};
use super::owners::Owners;
use super::pool::Pool;
use super::read::Read;
use super::session::{Reply, Session, step_on};
use super::transport::Transport;
use crate::feed::reading::{BestFirst, Events, FeedKind, PreparedFilter, Source};
use crate::feed::reading::{PRICE_IN_A_LOG, PRICE_OF_MERGING, flags_of};
use crate::feed::steps::{MOST_IN_A_STEP, OwnersRequest, Reach, Request, Twin};
use crate::feed::storage::{ABOUT_OWNED, ABOUT_VIEWER, BY_VIEWER, Flags, Item, flag_if};
use crate::feed::storage::{BY_CONNECTION, PRIVATE};
use crate::feed::writing::Triple;
use crate::list::Filters;
use crate::work::Work;
use ahash::AHashSet;
use reco_base::error::Result;
use std::cell::Cell;

/// The activities of one read that are certain so far, with all that has been looked up about them.
pub struct Certain<'a, T> {
    session: &'a Session<'a, T>,
    read: &'a Read<'a>,
    pub gathering: Gathering<'a, T>,
    /// The start of the stream, without repeats. Each activity has its priority before the boosts of its flags.
    items: Vec<(Item, i64)>,
    /// How many activities have been taken from the gathering, with those that were dropped.
    pub taken: usize,
    events: Events,
    /// The entities that the `NOTIN` keys have been asked about.
    asked: AHashSet<u32>,
    blocked: Vec<u32>,
}

impl<'a, T: Transport> Certain<'a, T> {
    pub fn new(session: &'a Session<'a, T>, read: &'a Read<'a>, gathering: Gathering<'a, T>) -> Self {
        let (items, events, asked, blocked) = Default::default();
        Self { session, read, gathering, items, taken: 0, events, asked, blocked }
    }

    /// Adds to `items` the activities that have become certain.
    pub async fn extend(&mut self) -> Result<()> {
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
        for chunk in entities.chunks(MOST_IN_A_STEP).chain(entities.is_empty().then_some(&[][..])) {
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
    pub fn attempt<R>(
        &self,
        consume: &impl Fn(&Pool, &mut dyn Iterator<Item = Item>) -> R,
    ) -> Result<Option<R>> {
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

impl<T: Transport> Session<'_, T> {
    /// The indexes of those of the wanted twins that any of these parts holds within its reach.
    pub async fn find_twins(
        &self,
        parts: &[(usize, Reach<'_>)],
        wanted: &[Twin<'_>],
    ) -> Result<AHashSet<usize>> {
        let mut found = AHashSet::new();
        for (chunk, start) in wanted.chunks(MOST_IN_A_STEP).zip((0..).step_by(MOST_IN_A_STEP)) {
            let steps =
                parts.iter().map(|&(part, reach)| self.step(part, &Request::Twins(reach, chunk.to_vec())));
            for reply in self.run_all(steps).await? {
                found.extend(reply.value::<Vec<(usize, i64)>>()?.into_iter().map(|(index, _)| start + index));
            }
        }
        Ok(found)
    }
}
