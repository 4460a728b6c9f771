//! A network that frees its memory lazily is held to one that frees it at once.

use super::contents::Contents;
use crate::feed::network::Network;
use crate::feed::reading::{FeedKind, Filter, Group};
use crate::feed::storage::{Rule, Settings};
use crate::feed::tests::histories::{NAMES, NOW, Scale, crowd, crowd_member, readings};
use crate::list::Filters;
use crate::random::rounds;
use crate::saving::records_of;
use crate::work::Work;

/// `stats` counts without reading the log where it can, and must get the number that reading gives.
fn assert_stats_count_what_is_shown(network: &Network) {
    for name in NAMES.map(|name| [name]) {
        for visitor in [None, Some(&name[..]), Some(b"a")] {
            let work = Work::unlimited();
            let (everything, no_names) = (Filter::default(), Filters::new(&work));
            let counts =
                network.count(FeedKind::Log { visitor }, &name, Group::None, &everything, &no_names, NOW);
            assert_eq!(network.stats(&name, None, visitor, NOW).activities, counts.unwrap()[0]);
        }
    }
}

/// How often a test has met a state that takes one of the branches which `Tuning` chooses between.
#[derive(Debug, Default)]
struct Reached {
    /// Readings while the backlog hid something.
    backlog: usize,
    /// Readings of a log in several runs.
    several_runs: usize,
    /// Readings of a log that has been settled, and is too long to be read for its summary.
    long_settled_log: usize,
    /// Readings that counted an entity's followers by searching for each forgotten entity.
    search_for_forgotten: usize,
    /// Steps that looked for the oldest activity among several blocks.
    several_blocks: usize,
    /// Steps that moved an activity into a gap.
    renumbering: usize,
}

impl Reached {
    fn note_reading(&mut self, contents: &Contents) {
        let Contents { store, backlog } = contents;
        self.backlog += usize::from(backlog.hides_something());
        let Some(a) = contents.find_entity(b"a") else { return };
        let entity = &store.entities[a];
        self.several_runs += usize::from(entity.log.runs().len() > 1);
        let is_long = entity.log.len() > store.tuning.longest_log_read_for_summary.into();
        self.long_settled_log += usize::from(is_long && store.entities.summary(a).settled_at > 0);
        let search_steps = usize::from(store.tuning.steps_per_search) * backlog.forgotten_in_order().len();
        self.search_for_forgotten += usize::from((1..entity.links().followers.len()).contains(&search_steps));
    }

    /// Takes at most this many steps of reclaiming, and notes what each is about to do.
    fn reclaim(&mut self, network: &mut Network, most_steps: usize) {
        for _ in 0..most_steps {
            let Contents { store, backlog } = network.contents();
            if !backlog.has_forgotten() && !backlog.is_sweeping() {
                let has_blocks = store.activities.span() > 1 << store.tuning.block_bits;
                self.several_blocks += usize::from(has_blocks && !backlog.expiries().is_empty());
                self.renumbering +=
                    usize::from(!backlog.hides_something() && !store.has_free_end() && store.is_sparse());
            }
            if !network.reclaim_step() {
                return;
            }
        }
    }

    fn assert_all(&self) {
        let Self {
            backlog,
            several_runs,
            long_settled_log,
            search_for_forgotten,
            several_blocks,
            renumbering,
        } = *self;
        let counts =
            [backlog, several_runs, long_settled_log, search_for_forgotten, several_blocks, renumbering];
        assert!(!counts.contains(&0), "a branch was never taken: {self:?}");
    }
}

/// Two networks that get the same writes. `eager` frees its backlog after each, and `lazy` only when told to.
struct Pair<'a> {
    scale: &'a Scale,
    eager: Network,
    lazy: Network,
    reached: &'a mut Reached,
}

impl<'a> Pair<'a> {
    fn new(scale: &'a Scale, reached: &'a mut Reached) -> Self {
        Self { scale, eager: scale.start.clone(), lazy: scale.start.clone(), reached }
    }

    fn write(&mut self, write: impl Fn(&mut Network)) {
        write(&mut self.lazy);
        write(&mut self.eager);
        self.reached.reclaim(&mut self.eager, usize::MAX);
    }

    /// Makes one random write to both, and then has `lazy` take up to `most_steps` steps of reclaiming.
    fn write_at_random(&mut self, rng: &mut fastrand::Rng, most_steps: usize) {
        let lazy_reply = self.scale.write_at_random(&mut self.lazy, &mut rng.clone());
        assert_eq!(lazy_reply, self.scale.write_at_random(&mut self.eager, rng));
        self.reached.reclaim(&mut self.eager, usize::MAX);
        self.reached.reclaim(&mut self.lazy, rng.usize(..=most_steps));
    }

    fn assert_same_records(&self) {
        assert!(records_of(&self.lazy) == records_of(&self.eager));
    }

    fn assert_same_readings(&mut self) {
        assert_eq!(readings(&self.lazy), readings(&self.eager));
        assert_stats_count_what_is_shown(&self.eager);
        self.reached.note_reading(self.lazy.contents());
    }

    /// Saves and loads `eager`, which gives its entities and activities other numbers, and its logs exact
    /// bounds.
    fn reload_eager(&mut self) {
        self.eager = self.scale.restored(&records_of(&self.eager)).unwrap();
    }

    /// Forgets every entity of `lazy`, and checks that no memory and no count is left.
    fn assert_nothing_is_left_behind(mut self) {
        for name in NAMES.map(|name| vec![name]).chain(crowd()) {
            self.lazy.forget(&name, false, NOW);
        }
        self.lazy.reclaim_all();
        assert!(!self.lazy.is_reclaiming());
        assert_eq!(self.lazy.counts().cache_bytes, 0);
        self.lazy.contents().store.assert_is_empty();
    }
}

#[test]
fn random_histories_do_not_depend_on_numbers_or_on_the_backlog_and_leave_nothing_behind() {
    let (scale, mut reached) = (Scale::tiny(), Reached::default());
    for mut rng in rounds(60) {
        let mut pair = Pair::new(&scale, &mut reached);
        let most_steps = [0, 1, 4, 20][rng.usize(..4)];
        for step in 1..=600 {
            pair.write_at_random(&mut rng, most_steps);
            pair.assert_same_records();
            if step % 5 == 0 {
                pair.assert_same_readings();
            }
            if step % 20 == 0 {
                pair.reload_eager();
            }
        }
        pair.assert_nothing_is_left_behind();
    }
    assert!(reached.backlog > 2000, "only {} readings had a backlog", reached.backlog);
    reached.assert_all();
}

#[test]
fn random_histories_do_not_depend_on_the_backlog_at_the_shipped_sizes() {
    let (scale, mut reached) = (Scale::shipped(22_000), Reached::default());
    for mut rng in rounds(3) {
        let mut pair = Pair::new(&scale, &mut reached);
        // Random writes soon shorten the longest log, so each history opens by settling it and reading it.
        pair.write(|network| network.set_verb("x", Rule { weight: 8.0, ..Rule::default() }).unwrap());
        pair.reached.reclaim(&mut pair.lazy, usize::MAX);
        pair.reload_eager();
        let member = crowd_member(rng.usize(..100));
        pair.write(|network| _ = network.forget(&member, false, NOW));
        pair.assert_same_readings();

        let most_steps = [0, 20, 200, 2000][rng.usize(..4)];
        for step in 1..=120 {
            // An expiry of half the activities, which lie scattered, is sure to leave gaps to close.
            if step == 60 {
                pair.write(|network| network.expire_before(NOW - 50));
            }
            pair.write_at_random(&mut rng, most_steps);
            if step % 15 == 0 {
                pair.assert_same_records();
                pair.assert_same_readings();
            }
            if step % 40 == 0 {
                pair.reload_eager();
            }
        }
        pair.assert_nothing_is_left_behind();
    }
    reached.assert_all();
}

#[test]
fn settings_that_go_up_and_down_leave_a_short_backlog() {
    let mut network = Network::default();
    for keep in 1..1000 {
        network.configure(Settings { keep: 1000, ..Settings::default() }).unwrap();
        network.configure(Settings { keep, ..Settings::default() }).unwrap();
        network.expire_before(1000 - keep as i64);
    }
    assert!(network.contents().backlog.note_count() <= 64);
}
