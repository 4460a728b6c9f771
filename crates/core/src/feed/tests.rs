//! The containers under the network are tiny in unit tests, so these histories split runs and close
//! gaps all the time. The server tests hold the answers to a brute-force model.

use super::cache::bytes_cached;
use super::connections::Direction;
use super::filter::Filter;
use super::network::{Counters, Network};
use super::newsfeed::View;
use super::posts::{DataEdit, Edit, Post, Triple};
use super::query::{Group, Query};
use super::settings::Settings;
use super::stats::Stats;
use super::verbs::Rule;
use crate::list::Filters;
use crate::random::{mutated, rounds};
use crate::saving::{records_of, restored};
use reco_base::record::Stored;

const NOW: i64 = 1000;
const NAMES: std::ops::Range<u8> = b'a'..b'j';

/// Gives what the write would reply. It leaves its backlog.
fn write_at_random(network: &mut Network, rng: &mut fastrand::Rng) -> Option<i64> {
    let [a, b, c] = [(); 3].map(|()| [rng.u8(NAMES)]);
    let triple = Triple { subject: &a, verb: ["x", "y", "z"][rng.usize(..3)], object: &b };
    let at = rng.bool().then(|| NOW - 5 * rng.i64(0..20));
    match rng.u8(..60) {
        0 => return Some(network.forget(&a, rng.bool(), NOW).unwrap_or(0) as i64),
        1..3 => {
            let settings = Settings {
                keep: [1, 2, 4, 8, 30][rng.usize(..5)],
                reserve: rng.bool().then(|| rng.usize(..6)),
                max_age_millis: 80 * rng.i64(0..2),
                half_life_millis: 10 * rng.i64(1..3),
                cache_millis: 1,
                ..Settings::default()
            };
            network.configure(settings).unwrap();
        }
        3 => network.expire_before(NOW - rng.i64(40..100)),
        4 if rng.bool() => network.expire_oldest(rng.usize(..4)),
        4..6 => {
            let weight = [0.5, 1.0, 8.0][rng.usize(..3)];
            network.set_verb(triple.verb, Rule { weight, is_mutual: rng.bool(), ..Rule::default() }).unwrap();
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
            if network.edit(&Edit { triple, time: at, makes_private: post.is_private, data }).is_none() {
                return network.post(&post, NOW).ok();
            }
        }
    }
    Some(-1)
}

/// All that can be read of it.
fn readings(network: &Network) -> String {
    let mut readings = String::new();
    let no_names = Filters::default();
    let unread = Filter { after: network.last_post.saturating_sub(9), ..Filter::default() };
    for name in NAMES.map(|name| [name]) {
        let visitors = [None, Some(&name[..]), Some(b"a")];
        for view in visitors.map(|visitor| View::Log { visitor }).into_iter().chain([View::Newsfeed]) {
            let query = Query { fresh: true, count: 99, show: 99, hydrate: true, ..Query::default() };
            readings +=
                str::from_utf8(&network.page(view, &name, &query, &no_names, NOW).unwrap().json()).unwrap();
            readings +=
                &format!("{:?}", network.count(view, &name, Group::Object, &unread, &no_names, NOW).unwrap());
        }
        let Stats { followers, following, activities, owner, owned, data } = network.stats(&name, None, NOW);
        let connections =
            [Direction::Following, Direction::Followers].map(|to| network.connections(&name, to, 0, 9));
        readings += &format!("{:?}\n", (followers, following, activities, owner, owned, data, connections));
    }
    readings
}

/// `stats` counts without reading the log, where it can.
fn assert_stats_count_what_is_shown(network: &Network) {
    for name in NAMES.map(|name| [name]) {
        for visitor in [None, Some(&name[..]), Some(b"a")] {
            let (everything, no_names) = (Filter::default(), Filters::default());
            let counts =
                network.count(View::Log { visitor }, &name, Group::None, &everything, &no_names, NOW);
            assert_eq!(network.stats(&name, visitor, NOW).activities, counts.unwrap()[0]);
        }
    }
}

#[test]
fn random_histories_do_not_depend_on_numbers_or_on_the_backlog_and_leave_nothing_behind() {
    let mut with_a_backlog = 0;
    for mut rng in rounds(60) {
        let (mut eager, mut lazy) = (Network::default(), Network::default());
        let most_steps = [0, 1, 4, 20][rng.usize(..4)];
        for step in 1..=600 {
            assert_eq!(write_at_random(&mut lazy, &mut rng.clone()), write_at_random(&mut eager, &mut rng));
            eager.reclaim_all();
            for _ in 0..rng.usize(..=most_steps) {
                lazy.reclaim_step();
            }
            assert!(records_of(&lazy) == records_of(&eager));
            if step % 5 == 0 {
                assert_eq!(readings(&lazy), readings(&eager));
                assert_stats_count_what_is_shown(&eager);
                with_a_backlog += usize::from(lazy.backlog.hides_something());
            }
            if step % 20 == 0 {
                eager = restored(&records_of(&eager)).unwrap();
            }
        }
        NAMES.for_each(|name| _ = lazy.forget(&[name], false, NOW));
        lazy.reclaim_all();
        assert!(!lazy.is_reclaiming());
        let Counters { connections, listed_bytes, tail_bytes } = lazy.counters;
        assert_eq!([connections, listed_bytes, tail_bytes, lazy.cache.size().1, lazy.ages.bytes()], [0; 5]);
        assert_eq!([lazy.entities.span(), lazy.activities.span()], [0; 2]);
    }
    assert!(with_a_backlog > 2000, "only {with_a_backlog} readings had a backlog");
}

#[test]
fn settings_that_go_up_and_down_leave_a_short_backlog() {
    let mut network = Network::default();
    for keep in 1..1000 {
        network.configure(Settings { keep: 1000, ..Settings::default() }).unwrap();
        network.configure(Settings { keep, ..Settings::default() }).unwrap();
        network.expire_before(1000 - keep as i64);
    }
    assert!(network.backlog.trims.len() + network.backlog.floors.len() <= 64);
}

#[test]
fn random_damage_is_refused_or_leaves_a_network_that_works() {
    let (mut refused, mut changed) = (0, 0);
    for mut rng in rounds(3000) {
        let mut network = Network::default();
        for _ in 0..25 {
            write_at_random(&mut network, &mut rng);
        }
        let intact = records_of(&network);
        let mut records = intact.clone();
        let at = rng.usize(..records.len());
        records[at] = mutated(&mut rng, &records[at], b"\0\x01\x02\x03\x08");
        let Ok(mut network) = restored::<Network>(&records) else {
            refused += 1;
            continue;
        };
        changed += usize::from(records_of(&network) != intact);
        readings(&network);
        for _ in 0..25 {
            network.forget(&[rng.u8(NAMES)], rng.bool(), NOW);
            write_at_random(&mut network, &mut rng);
        }
        network.reclaim_all();
        assert!(restored::<Network>(&records_of(&network.duplicate())).is_ok());
    }
    assert!(refused > 1000, "only {refused} were refused");
    assert!(changed > 100, "only {changed} were accepted as another network");
}

#[test]
fn random_pages_are_the_same_from_a_newsfeed_just_stored_as_without_a_cache() {
    let mut outdated = 0;
    for mut rng in rounds(40) {
        let mut network = Network::default();
        for step in 0..600 {
            let viewer = [b'a' + rng.u8(..2)];
            let now = NOW + step / 9;
            let query = Query {
                count: 3 + rng.usize(..9) / 8,
                filter: Filter { hidden: vec!["private"; rng.usize(..9) / 8], ..Filter::default() },
                hydrate: viewer == *b"a",
                ..Query::default()
            };
            let page = |network: &mut Network, cache_millis| {
                network.settings.cache_millis = cache_millis;
                network.page(View::Newsfeed, &viewer, &query, &Filters::default(), now).unwrap().json()
            };
            network.settings.cache_millis = 9999;
            network.refresh(&viewer, now);
            assert!(page(&mut network, 9999) == page(&mut network, 0));
            write_at_random(&mut network, &mut rng);
            network.reclaim_step();
            outdated += usize::from(page(&mut network, 9999) != page(&mut network, 0));
        }
        assert!(network.cache.size().1 <= bytes_cached());
    }
    // Only a page from the stored newsfeed can miss a later post, so this shows that pages came from it.
    assert!(outdated > 1000, "only {outdated} pages missed a later write");
}
