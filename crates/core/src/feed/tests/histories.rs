//! Networks to start from, random writes to them, and all that can be read of them.

use crate::feed::network::Network;
use crate::feed::reading::{FeedKind, Filter, Group, Query, Stats};
use crate::feed::records::from_header;
use crate::feed::removal::Contents;
use crate::feed::storage::{Config, Direction, Rule, Settings, Tuning};
use crate::feed::writing::{DataEdit, Edit, Post, Triple};
use crate::list::Filters;
use crate::work::Work;
use reco_base::error::Result;
use reco_base::record::Stored;

pub const NOW: i64 = 1000;
/// The one-letter names of the entities that random writes and reads are about.
pub const NAMES: std::ops::Range<u8> = b'a'..b'j';
const VERBS: [&str; 3] = ["x", "y", "z"];
/// How many entities a crowded network has besides `NAMES`. It is more than fit in one run of a list.
const CROWD: usize = 600;

/// The sizes with which a property is tested. Each is tested at a tiny scale and at the shipped one.
pub struct Scale {
    tuning: Tuning,
    /// The values that random writes give to `KEEP`.
    keeps: [usize; 5],
    /// Random writes set `RESERVE` below this.
    reserves: usize,
    /// The network that each history starts from.
    pub start: Network,
}

pub fn crowd() -> impl Iterator<Item = Vec<u8>> {
    (0..CROWD).map(crowd_member)
}

pub fn crowd_member(index: usize) -> Vec<u8> {
    format!("crowd:{index}").into_bytes()
}

impl Scale {
    /// An empty network whose sizes are so small that a few writes split runs and close gaps all the time.
    pub fn tiny() -> Self {
        let tuning = Tuning {
            longest_run: 4,
            longest_log_read_for_summary: 8,
            tolerated_free_numbers: 2,
            block_bits: 2,
            steps_per_search: 1,
        };
        let start = Network::with_contents(Contents::new(Config::default(), 0, tuning));
        Self { tuning, keeps: [1, 2, 4, 8, 30], reserves: 6, start }
    }

    /// A network with a server's sizes, in which the log of `a` has this many activities. A crowd follows
    /// `a`, is followed by `b` and is owned by `c`, so that every kind of list has several runs.
    pub fn shipped(activities: usize) -> Self {
        let mut start = Network::default();
        start.configure(Settings { keep: 2 * activities, ..Settings::default() }).unwrap();
        for member in crowd() {
            start.follow(&member, b"a", 1.0).unwrap();
            start.follow(b"b", &member, 0.5).unwrap();
        }
        start.follow(b"b", b"a", 1.0).unwrap();
        let mut rng = fastrand::Rng::with_seed(1);
        while start.counts().activities < activities {
            let member = crowd_member(rng.usize(..CROWD));
            let (subject, object): (&[u8], &[u8]) = match rng.u8(..4) {
                0 => (b"a", &member),
                1 => (&[rng.u8(NAMES)], &member),
                _ => (&member, &[rng.u8(NAMES)]),
            };
            let triple = Triple { subject, verb: VERBS[rng.usize(..3)], object };
            let (at, is_private) = (Some(NOW - rng.i64(0..100)), rng.u8(..9) == 0);
            post_or_edit(
                &mut start,
                &Post { triple, at, to: vec![b"a"], is_private, data: None },
                DataEdit::Keep,
            );
        }
        for member in crowd() {
            start.set_entity(&member, Some(Some(b"c")), None).unwrap();
        }
        let keeps = [2 * activities, activities, activities * 19 / 20, activities / 3, 30];
        Self { tuning: Tuning::default(), keeps, reserves: activities / 4, start }
    }

    /// Loads a network from its records, with this scale's sizes.
    pub fn restored(&self, records: &[Vec<u8>]) -> Result<Network> {
        let mut network = from_header(&records[0], self.tuning)?;
        // An RDB is loaded all together, and an AOF record by record. Here the records' size decides, as good as at random.
        if records.concat().len().is_multiple_of(2) {
            network.apply_all(records[1..].iter().map(Ok))?;
        } else {
            records[1..].iter().try_for_each(|record| network.apply(record))?;
        }
        Ok(network)
    }

    /// Makes one random write, and returns what its command would reply. It frees nothing of the backlog.
    pub fn write_at_random(&self, network: &mut Network, rng: &mut fastrand::Rng) -> Option<i64> {
        let [a, b, c] = [(); 3].map(|()| [rng.u8(NAMES)]);
        let triple = Triple { subject: &a, verb: VERBS[rng.usize(..3)], object: &b };
        let at = rng.bool().then(|| NOW - 5 * rng.i64(0..20));
        match rng.u8(..60) {
            0 => return Some(network.forget(&a, rng.bool(), NOW).unwrap_or(0) as i64),
            1..3 => {
                let settings = Settings {
                    keep: self.keeps[rng.usize(..5)],
                    reserve: rng.bool().then(|| rng.usize(..self.reserves)),
                    max_age_millis: 80 * rng.i64(0..2),
                    half_life_millis: 10 * rng.i64(1..3),
                    cache_millis: 1,
                    ..Settings::default()
                };
                network.configure(settings).unwrap();
            }
            3 => network.expire_before(NOW - rng.i64(40..100)),
            // This is the record by which format 1 expires a number of activities.
            4 if rng.bool() => network.apply(&[b'X', rng.usize(..4) as u8]).unwrap(),
            4..6 => {
                let weight = [0.5, 1.0, 8.0][rng.usize(..3)];
                network
                    .set_verb(triple.verb, Rule { weight, is_mutual: rng.bool(), ..Rule::default() })
                    .unwrap();
            }
            6..9 => network.set_entity(&a, Some(rng.bool().then_some(&b)), rng.bool().then_some(&c)).ok()?,
            9..15 => return network.follow(&a, &b, [0.5, 1.0][rng.usize(..2)]).ok().map(i64::from),
            15..18 => return Some(network.unfollow(&a, &b).into()),
            18..25 => return network.retract(triple, at, NOW).map(|removed| removed as i64),
            _ => {
                let (to, data) = (vec![&c[..]; rng.usize(..3)], rng.bool().then_some(&c[..]));
                let at = at.unwrap_or_else(|| NOW - rng.i64(0..100));
                let post = Post { triple, at: Some(at), to, is_private: rng.u8(..9) == 0, data };
                let data = data.map_or([DataEdit::Keep, DataEdit::Remove][rng.usize(..2)], DataEdit::Replace);
                return post_or_edit(network, &post, data);
            }
        }
        Some(-1)
    }
}

/// Edits the activity of a post that has a time, or adds it if there is none. Returns -1 for an edit.
fn post_or_edit(network: &mut Network, post: &Post, data: DataEdit) -> Option<i64> {
    let edit = Edit { triple: post.triple, time: post.at.unwrap(), makes_private: post.is_private, data };
    if network.edit(&edit).is_some() { Some(-1) } else { network.post(post, NOW).ok() }
}

/// The pages, unread counts, stats and connections of all of `NAMES`, as one text.
pub fn readings(network: &Network) -> String {
    let mut readings = String::new();
    let work = Work::unlimited();
    let no_names = Filters::new(&work);
    let unread = Filter { after: network.contents().last_post().saturating_sub(9), ..Filter::default() };
    for name in NAMES.map(|name| [name]) {
        let visitors = [None, Some(&name[..]), Some(b"a")];
        for kind in visitors.map(|visitor| FeedKind::Log { visitor }).into_iter().chain([FeedKind::Newsfeed])
        {
            let query = Query { fresh: true, count: 99, show: 99, hydrate: true, ..Query::default() };
            readings +=
                str::from_utf8(&network.page(kind, &name, &query, &no_names, NOW).unwrap().json()).unwrap();
            readings +=
                &format!("{:?}", network.count(kind, &name, Group::Object, &unread, &no_names, NOW).unwrap());
        }
        let Stats { followers, following, activities, owner, owned, data, .. } =
            network.stats(&name, None, None, NOW);
        let connections =
            [Direction::Following, Direction::Followers].map(|to| network.connections(&name, to, 0, 9));
        readings += &format!("{:?}\n", (followers, following, activities, owner, owned, data, connections));
    }
    readings
}
