//! A page from a stored newsfeed differs from a fresh one only by later writes.

use super::histories::{NOW, Scale};
use crate::feed::network::Network;
use crate::feed::reading::{FeedKind, Filter, Query};
use crate::feed::storage::{Settings, bytes_cached};
use crate::list::Filters;
use crate::random::rounds;
use crate::work::Work;

fn set_cache_millis(network: &mut Network, cache_millis: i64) {
    network.configure(Settings { cache_millis, ..network.settings().clone() }).unwrap();
}

/// Compares pages with and without the cache, just after a newsfeed is stored and again after one more write.
/// Returns how many pages from the cache then missed that write.
fn compare_with_fresh_pages(scale: &Scale, count: u64) -> usize {
    let mut outdated = 0;
    for mut rng in rounds(count) {
        let mut network = scale.start.clone();
        for step in 0..600 {
            let viewer = [b'a' + rng.u8(..2)];
            let now = NOW + step / 9;
            let query = Query {
                count: 3 + rng.usize(..9) / 8,
                filter: Filter { hidden: vec!["private"; rng.usize(..9) / 8], ..Filter::default() },
                hydrate: viewer == *b"a",
                ..Query::default()
            };
            let page = |network: &Network| {
                network
                    .page(FeedKind::Newsfeed, &viewer, &query, &Filters::new(&Work::unlimited()), now)
                    .unwrap()
                    .json()
            };
            // A change of the settings empties the cache, so the page without it comes from a copy.
            let page_without_cache = |network: &Network| {
                let mut copy = network.clone();
                set_cache_millis(&mut copy, 0);
                page(&copy)
            };
            set_cache_millis(&mut network, 9999);
            network.refresh(&viewer, now);
            assert!(page(&network) == page_without_cache(&network));
            scale.write_at_random(&mut network, &mut rng);
            network.reclaim_step();
            outdated += usize::from(page(&network) != page_without_cache(&network));
        }
        assert!(network.counts().cache_bytes <= bytes_cached());
    }
    outdated
}

// Only a page from the stored newsfeed can miss a later post, so the counts below show that pages came from
// it.

#[test]
fn random_pages_are_the_same_from_a_newsfeed_just_stored_as_without_a_cache() {
    let outdated = compare_with_fresh_pages(&Scale::tiny(), 40);
    assert!(outdated > 1000, "only {outdated} pages missed a later write");
}

#[test]
fn random_pages_are_the_same_from_a_newsfeed_just_stored_as_without_a_cache_at_the_shipped_sizes() {
    let outdated = compare_with_fresh_pages(&Scale::shipped(1500), 2);
    assert!(outdated > 10, "only {outdated} pages missed a later write");
}
