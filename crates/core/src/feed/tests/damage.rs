//! Damaged records are refused, or give a network that is safe to use.

use super::histories::{NAMES, NOW, Scale, readings};
use crate::random::{mutated, rounds};
use crate::saving::records_of;
use reco_base::record::Stored;

/// Damages one record of a random network in each round, and uses the network if it still loads. Returns how
/// many were refused, and how many were accepted as another network.
fn damage_networks(scale: &Scale, count: u64) -> (usize, usize) {
    let (mut refused, mut changed) = (0, 0);
    for mut rng in rounds(count) {
        let mut network = scale.start.clone();
        for _ in 0..25 {
            scale.write_at_random(&mut network, &mut rng);
        }
        let intact = records_of(&network);
        let mut records = intact.clone();
        let at = rng.usize(..records.len());
        records[at] = mutated(&mut rng, &records[at], b"\0\x01\x02\x03\x08");
        let Ok(mut network) = scale.restored(&records) else {
            refused += 1;
            continue;
        };
        changed += usize::from(records_of(&network) != intact);
        readings(&network);
        for _ in 0..25 {
            network.forget(&[rng.u8(NAMES)], rng.bool(), NOW);
            scale.write_at_random(&mut network, &mut rng);
        }
        network.reclaim_all();
        assert!(scale.restored(&records_of(&network.duplicate())).is_ok());
    }
    (refused, changed)
}

#[test]
fn random_damage_is_refused_or_leaves_a_network_that_works() {
    let (refused, changed) = damage_networks(&Scale::tiny(), 3000);
    assert!(refused > 1000, "only {refused} were refused");
    assert!(changed > 100, "only {changed} were accepted as another network");
}

#[test]
fn random_damage_is_refused_or_leaves_a_network_that_works_at_the_shipped_sizes() {
    let (refused, changed) = damage_networks(&Scale::shipped(1500), 150);
    assert!(refused > 50, "only {refused} were refused");
    assert!(changed > 5, "only {changed} were accepted as another network");
}
