//! In the middle of an atomic slot migration.

use crate::helpers::indexes::assert_same_data;
use crate::helpers::networks::now;
use crate::helpers::tour::{make_tours, stock};
use crate::support::{Client, Cluster, has_atomic_migration, wait_until};

#[test]
fn every_command_works_on_slots_that_are_leaving_and_on_those_that_stay() {
    if !has_atomic_migration() {
        return;
    }
    let cluster = Cluster::start(2, 1);
    cluster.nodes.iter().for_each(stock);
    // Of the tour's hash tags, one leaves the source, one stays there, and two are on the target.
    let slots = [0, 1, 2, 3].map(|number| cluster.slot_of(&format!("shop{number}")));
    assert_eq!(slots.iter().filter(|&&slot| slot < 8192).count(), 2);
    let leaving = slots.into_iter().min().unwrap();
    let tag = format!("{{shop{}}}", slots.iter().position(|&slot| slot == leaving).unwrap());

    make_tours(|tag| cluster.owner_of(tag).client());
    let mut source = cluster.nodes[0].client();
    // Each key is slow to send, so the row keys go.
    source.run(&format!("RECO.DROP {tag}reco:i2i:swing"));
    let migration = cluster.hold_atomic_migration((0, 1), leaving..leaving + 1, || true);
    make_tours(|tag| cluster.owner_of(tag).client());
    let keys = source.run(&format!("KEYS {tag}*"));
    let keys: Vec<String> = serde_json::from_value(keys).unwrap();
    let digests =
        |at: usize| cluster.nodes[at].client().run_all(keys.iter().map(|key| ("DEBUG DIGEST-VALUE", key)));
    let expected = digests(0);
    migration.finish();

    assert!(keys.len() > 600 && digests(1) == expected);
    make_tours(|tag| cluster.owner_of(tag).client());
    (0..2).for_each(|at| assert_same_data(&cluster.nodes[at], &cluster.nodes[at + 2]));
}

/// The network arrives as records. Its oldest activities come first, and are due to expire at once. Their objects
/// are named again only in the last records.
#[test]
fn a_large_network_whose_activities_expire_meanwhile_arrives_whole() {
    if !has_atomic_migration() {
        return;
    }
    let cluster = Cluster::start(2, 0);
    let (from, slot) = (cluster.place_of("net"), cluster.slot_of("net"));
    let mut source = cluster.nodes[from].client();
    let start = now() - 3_600_000;
    let data = "x".repeat(1000);
    let post = |number: i64| {
        format!(
            "RECO.FEED.POST net user{number:06} likes item{} AT {} DATA {data}",
            number % 90_000,
            start + number
        )
    };
    source.run_all((0..100_000).map(post));
    source.run("RECO.FEED.POST net ann likes cup");
    source.run(&format!("RECO.FEED.CONFIG net MAXAGE {}", (now() - start) as f64 / 1000.0));

    let half_of_it = 0.5 * source.stat("used_memory");
    let has_half_arrived = || cluster.nodes[1 - from].client().stat("used_memory") > half_of_it;
    let migration = cluster.hold_atomic_migration((from, 1 - from), slot..slot + 2, has_half_arrived);
    let before = activities(&mut source);
    wait_until("the source has expired some", || activities(&mut source) < before - 2000);
    migration.finish();

    let mut target = cluster.nodes[1 - from].client();
    let arrived = activities(&mut target);
    assert!(arrived > 10_000);
    assert_eq!(target.map("RECO.FEED.STATS net ann")["activities"], 1);
    wait_until("the new owner expires them", || activities(&mut target) < arrived);
}

fn activities(client: &mut Client) -> i64 {
    client.map("RECO.INFO net")["activities"].as_i64().unwrap()
}
