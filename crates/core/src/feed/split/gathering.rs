//! Gathers a read's activities from the parts, in rounds, and merges them into one stream.

use super::pool::Pool;
use super::session::{Reply, Session};
use super::transport::Transport;
use crate::feed::reading::{FeedKind, Filter, Source};
use crate::feed::steps::{Candidates, CandidatesRequest, Place, Request, require_time};
use crate::feed::storage::NumberedTriple;
use ahash::AHashSet;
use reco_base::error::Result;
use reco_base::record::damaged;

/// A network with more parts than this is first asked whom the viewer follows, and then only where those are. For a
/// smaller one, a round of steps costs more than the parts that could be left out.
const MOST_PARTS_ASKED_AT_ONCE: usize = 16;
/// How many times more activities a part is asked for in each further round.
const GROWTH: usize = 4;
/// The viewer's number in the pool.
pub const VIEWER: u32 = 0;

/// An activity's place in the merged stream. The greater comes first.
type Order = (Place, u8);

/// One activity of the merged stream.
#[derive(Clone, Copy)]
pub struct Gathered {
    /// Its number in the pool.
    pub activity: u32,
    pub priority: i64,
    /// True if a log's visitor may see it only if the visitor's own log holds it.
    pub needs_visitor: bool,
}

/// How far the stream of one part has been read.
#[derive(Clone, Default)]
pub struct Stream {
    /// The stamp after which posts are unread, or 0.
    pub after: u64,
    /// The stamp of the last post that the read takes into account, once that is fixed.
    pub last_post: Option<u64>,
    /// No activity from before the mark has a later time than this. It is `None` if the part has not been asked.
    pub marked_until: Option<i64>,
    /// The place of the best activity that has not been fetched, or `None` if there is none.
    rest: Option<Place>,
    /// How many activities the part was last asked for.
    wanted: usize,
}

/// What has been gathered for one read.
pub struct Gathering<'a, T> {
    session: &'a Session<'a, T>,
    /// What every part is asked, but for the fields that a `Stream` has.
    request: CandidatesRequest<'a>,
    rules_hash: u64,
    /// A part whose rules are not those of the pool, so that nothing that was gathered can be used.
    pub dissenter: Option<usize>,
    pub pool: Pool,
    /// One for each part.
    pub streams: Vec<Stream>,
    /// The activities that have been fetched and not yet taken.
    waiting: Vec<(Order, Gathered)>,
    /// The activities that have been taken. Their copies from other parts are passed over.
    taken: AHashSet<(NumberedTriple, i64)>,
    /// The entities that the viewer follows have the numbers in the pool from 1 up to this one.
    pub last_followed: u32,
    pub viewer_may_own: bool,
    /// The limit on work, as the viewer's server has it.
    pub most_steps: usize,
}

impl<'a, T: Transport> Gathering<'a, T> {
    /// `rules_hash` is the hash of the rules that the pool has.
    pub fn new(
        session: &'a Session<'a, T>,
        request: CandidatesRequest<'a>,
        mut pool: Pool,
        rules_hash: u64,
        streams: Vec<Stream>,
    ) -> Self {
        pool.entity(request.viewer);
        Self {
            session,
            request,
            rules_hash,
            dissenter: None,
            pool,
            streams,
            waiting: Vec::new(),
            taken: AHashSet::new(),
            last_followed: 0,
            viewer_may_own: false,
            most_steps: 0,
        }
    }

    /// Runs the first round, for a read that will take about `expected` activities. If it `needs_all_parts` for a mark,
    /// even those are asked that can have none.
    pub async fn start(&mut self, expected: usize, needs_all_parts: bool) -> Result<()> {
        let (session, parts) = (self.session, self.streams.len());
        let home = session.part_of(self.request.viewer);
        let others = (0..parts).filter(|&part| part != home);
        // The viewer's own part comes first, so that those whom it follows get the lowest numbers.
        if self.request.kind != FeedKind::Newsfeed {
            let for_the_mark = others.filter(|_| needs_all_parts).map(|part| (part, 0));
            return self.fetch([(home, expected)].into_iter().chain(for_the_mark).collect()).await;
        }
        if parts <= MOST_PARTS_ASKED_AT_ONCE || needs_all_parts {
            let each = share_of(expected, parts);
            return self.fetch([home].into_iter().chain(others).map(|part| (part, each)).collect()).await;
        }
        self.fetch(vec![(home, share_of(expected, MOST_PARTS_ASKED_AT_ONCE))]).await?;
        let mut followed: Vec<_> =
            (1..=self.last_followed).map(|entity| session.part_of(self.pool.name(entity))).collect();
        followed.sort_unstable();
        followed.dedup();
        followed.retain(|&part| part != home);
        let each = share_of(expected, followed.len().max(1));
        self.fetch(followed.into_iter().map(|part| (part, each)).collect()).await
    }

    /// Runs a further round. It leaves out the parts whose next activity comes after `expected` that are waiting.
    pub async fn fetch_more(&mut self, expected: usize) -> Result<()> {
        let cutoff = self.waiting.len().checked_sub(expected.max(1)).map(|index| self.waiting[index].0);
        let matters =
            |(part, stream): &(usize, &Stream)| stream.rest.map(|rest| (rest, *part as u8)) > cutoff;
        let parts = self.streams.iter().enumerate().filter(matters);
        self.fetch(parts.map(|(part, stream)| (part, stream.wanted.max(1).saturating_mul(GROWTH))).collect())
            .await
    }

    /// Asks each of these parts for this many more activities.
    async fn fetch(&mut self, parts: Vec<(usize, usize)>) -> Result<()> {
        let steps = parts.iter().map(|&(part, wanted)| {
            let Stream { after, last_post, rest, .. } = self.streams[part];
            let filter = Filter { after, ..self.request.filter.clone() };
            let request = CandidatesRequest { filter, last_post, from: rest, wanted, ..self.request.clone() };
            self.session.step(part, &Request::Candidates(request))
        });
        for (reply, (part, wanted)) in self.session.run_all(steps).await?.iter().zip(parts) {
            self.streams[part].wanted = wanted;
            self.absorb(part, reply)?;
        }
        self.waiting.sort_unstable_by_key(|&(order, _)| order);
        Ok(())
    }

    fn absorb(&mut self, part: usize, reply: &Reply) -> Result<()> {
        let Candidates { rules_hash, last_post, marked_until, viewer, verbs, found, rest } = reply.value()?;
        if rules_hash != self.rules_hash {
            self.dissenter = Some(part);
        }
        let stream = &mut self.streams[part];
        *stream = Stream { last_post: Some(last_post), marked_until: Some(marked_until), rest, ..*stream };
        if let Some(links) = viewer {
            self.last_followed =
                links.following.iter().map(|name| self.pool.entity(name)).max().unwrap_or(VIEWER);
            (self.viewer_may_own, self.most_steps) = (links.may_own_something, links.most_steps);
        }
        let verbs = verbs
            .into_iter()
            .map(|verb| self.pool.verb(verb))
            .collect::<Result<smallvec::SmallVec<[_; 8]>>>()?;
        for candidate in found {
            let verb = *verbs.get(candidate.verb).ok_or_else(|| damaged("the reply of a part"))?;
            require_time(candidate.time)?;
            let activity = self.pool.add(&candidate, verb, candidate.place.stamp << 8 | part as u64)?;
            let gathered = Gathered {
                activity,
                priority: candidate.place.priority,
                needs_visitor: candidate.needs_visitor,
            };
            self.waiting.push(((candidate.place, part as u8), gathered));
        }
        Ok(())
    }

    /// True if some part has activities that have not been fetched.
    pub fn has_more(&self) -> bool {
        self.streams.iter().any(|stream| stream.rest.is_some())
    }

    /// Takes the activities that no part can still have a better one than, best first and each once.
    pub fn take_certain(&mut self) -> Vec<Gathered> {
        let rests =
            self.streams.iter().enumerate().filter_map(|(part, stream)| Some((stream.rest?, part as u8)));
        let bound = rests.max();
        let certain = self.waiting.drain(self.waiting.partition_point(|&(order, _)| Some(order) < bound)..);
        self.taken.reserve(certain.len());
        let is_new = |gathered: &Gathered| {
            let activity = self.pool.activity(gathered.activity);
            self.taken.insert((activity.triple(), activity.time))
        };
        certain.rev().map(|(_, gathered)| gathered).filter(is_new).collect()
    }
}

/// How many activities each of this many parts is asked for, so that the best `expected` are usually among them. That
/// is its mean share, and three standard deviations.
fn share_of(expected: usize, parts: usize) -> usize {
    let mean = expected as f64 / parts as f64;
    ((mean + 3.0 * mean.sqrt() + 0.5).ceil() as usize).min(expected)
}
