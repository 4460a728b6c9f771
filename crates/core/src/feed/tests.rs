//! The containers under the network are tiny in unit tests, so these histories split runs and close
//! gaps all the time. The server tests hold the answers to a brute-force model.

use super::cache::bytes_cached;
use super::network::{Counters, Network};
use super::newsfeed::View;
use super::posts::{Post, Triple};
use super::query::Query;
use super::settings::Settings;
use super::verbs::Rule;
use crate::random::{mutated, rounds};
use crate::saving::{records_of, restored};
use reco_base::json::append_json;
use reco_base::record::Stored;

const NOW: i64 = 1000;

fn write_at_random(network: &mut Network, rng: &mut fastrand::Rng) {
    let [a, b, c] = [(); 3].map(|()| [b'a' + rng.u8(..9)]);
    let triple = Triple { subject: &a, verb: ["x", "y", "z"][rng.usize(..3)], object: &b };
    let at = rng.bool().then(|| rng.i64(900..NOW));
    match rng.u8(..40) {
        0 => _ = network.forget(&a, NOW),
        1 => {
            let (keep, max_age_millis) = (rng.usize(1..30), 50 * rng.i64(0..3));
            network
                .configure(Settings { keep, max_age_millis, cache_millis: 1, ..Settings::default() })
                .unwrap();
        }
        2 => network.expire(network.count_expired(NOW, rng.usize(..9))),
        3 => {
            let rule = Rule { weight: rng.u8(1..3).into(), is_mutual: rng.bool(), ..Rule::default() };
            network.set_verb(triple.verb, rule).unwrap();
        }
        4..6 => _ = network.set_entity(&a, Some(rng.bool().then_some(&b)), rng.bool().then_some(&c)),
        6..12 => _ = network.follow(&a, &b, [0.5, 1.0][rng.usize(..2)]),
        12..15 => _ = network.unfollow(&a, &b),
        15..20 => _ = network.retract(triple, at, NOW),
        _ => {
            let (to, data) = (vec![&c[..]; rng.usize(..3)], rng.bool().then_some(&c[..]));
            network.post(&Post { triple, at, to, is_private: rng.u8(..9) == 0, data }, NOW).unwrap();
        }
    }
}

fn pages(network: &Network) -> Vec<u8> {
    let query = Query { fresh: true, count: 99, ..Query::default() };
    let page = |viewer| network.page(View::Newsfeed, &[viewer], &query, NOW).unwrap();
    append_json(Vec::new(), &(b'a'..b'j').map(page).collect::<Vec<_>>())
}

#[test]
fn random_histories_do_not_depend_on_numbers_and_leave_nothing_behind() {
    for mut rng in rounds(30) {
        let (mut network, mut reloaded) = (Network::default(), Network::default());
        for _ in 0..30 {
            for _ in 0..20 {
                write_at_random(&mut reloaded, &mut rng.clone());
                write_at_random(&mut network, &mut rng);
            }
            assert!(records_of(&network) == records_of(&reloaded) && pages(&network) == pages(&reloaded));
            reloaded = restored(&records_of(&reloaded)).unwrap();
        }
        (b'a'..b'j').for_each(|name| _ = network.forget(&[name], NOW));
        let Counters { connections, listed_bytes, tail_bytes } = network.counters;
        let spans = [network.entities.span(), network.activities.span()];
        assert_eq!(
            ([connections, listed_bytes, tail_bytes, network.cache.size().1], spans),
            ([0; 4], [0; 2])
        );
    }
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
        pages(&network);
        for _ in 0..25 {
            network.forget(&[b'a' + rng.u8(..9)], NOW);
        }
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
                hidden: vec!["private"; rng.usize(..9) / 8],
                hydrate: viewer == *b"a",
                ..Query::default()
            };
            let page = |network: &mut Network, cache_millis| {
                network.settings.cache_millis = cache_millis;
                network.page(View::Newsfeed, &viewer, &query, now).unwrap().json()
            };
            network.settings.cache_millis = 9999;
            network.refresh(&viewer, now);
            assert!(page(&mut network, 9999) == page(&mut network, 0));
            write_at_random(&mut network, &mut rng);
            outdated += usize::from(page(&mut network, 9999) != page(&mut network, 0));
        }
        assert!(network.cache.size().1 <= bytes_cached());
    }
    // Only a page from the stored newsfeed can miss a later post, so this shows that pages came from it.
    assert!(outdated > 1000, "only {outdated} pages missed a later write");
}
