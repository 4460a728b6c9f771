//! A split network on a real cluster, while gateways are killed, nodes fail and slots move.

use super::networks::*;
use crate::helpers::Host;
use crate::support::random::rounds;
use crate::support::{Client, Cluster, Gateway, Server, has_atomic_migration, wait_until};
use serde_json::json;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// A client that writes at random through whichever gateway runs, and repeats each write until it is acknowledged.
struct Load<'a> {
    gateway: &'a Mutex<Gateway>,
    must_stop: AtomicBool,
    acknowledged: AtomicUsize,
}

impl Load<'_> {
    fn run(&self, oracle: &Server) {
        let (mut rng, mut one_key) = (rounds(1).next().unwrap(), oracle.client());
        let connect = || self.gateway.lock().unwrap().client();
        let mut client = connect();
        while !self.must_stop.load(Relaxed) {
            let line = if rng.u8(..100) == 0 {
                on_net(&format!("FORGET e{}", rng.usize(..ENTITIES)))
            } else {
                random_write(&mut rng)
            };
            while client.attempt(&line).is_err() {
                client = connect();
            }
            one_key.run(&line);
            // A read may fail, but what it gives is whole, and has the write.
            let read = on_net(&format!("GET e{} COUNT 999", rng.usize(..ENTITIES)));
            if let Ok(page) = client.attempt(&read) {
                assert_eq!(unscored(page), unscored(one_key.run(&read)), "{read} after {line}");
            }
            self.acknowledged.fetch_add(1, Relaxed);
        }
    }
}

/// Runs `disturb` under load, and then holds the network to one key. `disturb` is given a way to wait for some writes.
fn assert_survives(cluster: &Cluster, disturb: impl FnOnce(&Mutex<Gateway>, &dyn Fn())) {
    let (gateway, oracle) = (Mutex::new(gateway(&cluster.nodes[1], "")), Server::start());
    let load = Load { gateway: &gateway, must_stop: false.into(), acknowledged: 0.into() };
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| load.run(&oracle));
        let await_writes = || {
            let goal = load.acknowledged.load(Relaxed) + 30;
            wait_until("writes go on", || load.acknowledged.load(Relaxed) >= goal || writer.is_finished());
        };
        let disturbed = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            await_writes();
            disturb(&gateway, &await_writes);
            await_writes();
        }));
        load.must_stop.store(true, Relaxed);
        disturbed.unwrap();
    });
    assert_same_readings(&mut gateway.lock().unwrap().client(), &mut oracle.client());
    Host::new().run(&cluster.nodes[1], "check").says(0, "1 network");
}

#[test]
fn random_writes_survive_killed_gateways() {
    let cluster = Cluster::with(3, 0, "io-threads 2");
    assert_survives(&cluster, |running, await_writes| {
        for _ in 0..25 {
            let next = gateway(&cluster.nodes[0], "");
            *running.lock().unwrap() = next;
            await_writes();
        }
    });
    let parts: Vec<_> = cluster.nodes.iter().map(|node| node.client().int("DBSIZE")).collect();
    assert!(parts.iter().all(|parts| (5..=6).contains(parts)), "{parts:?}");
}

#[test]
fn random_writes_survive_failovers_and_reshardings() {
    let cluster = Cluster::start(3, 1);
    assert_survives(&cluster, |_, await_writes| {
        for part in [0, 5, 11] {
            let slot = cluster.slot_of(&key_of_part(part));
            let (from, slots) = (cluster.place_of_slot(slot), slot..slot + 1);
            let to = (from + 1) % 3;
            if part == 11 && has_atomic_migration() {
                cluster.start_atomic_migration(from, to, slots);
                cluster.await_owner(to, slot);
            } else {
                cluster.begin_moving(from, to, slots.clone());
                await_writes();
                cluster.move_keys(from, to, slot);
                await_writes();
                cluster.finish_moving(from, to, slots);
            }
            await_writes();
        }
        for replica in [3, 4] {
            cluster.fail_over(replica);
            await_writes();
        }
    });
}

#[test]
fn a_silent_node_fails_only_the_calls_that_need_it_and_its_replica_takes_over() {
    let cluster = Cluster::start(3, 1);
    let silent = cluster.place_of(&key_of_part(5));
    let gateway = gateway(&cluster.nodes[silent], "--call-timeout 1");
    let mut client = gateway.client();
    let elsewhere = (1..16).find(|&part| cluster.place_of(&key_of_part(part)) != silent).unwrap();
    let (near, far) = (name_in(elsewhere), name_in(5));
    run(&mut client, &format!("POST {far} made {far}"));
    let mut primary = cluster.nodes[silent].client();
    let key = key_of_part(5);
    let digest = |client: &mut Client| client.run(&("DEBUG DIGEST-VALUE", &key));
    wait_until("the replica has it", || {
        digest(&mut primary) == digest(&mut cluster.nodes[silent + 3].client())
    });

    cluster.nodes[silent].signal("STOP");
    client.fails(&on_net(&format!("LOG {far}")), &format!("part 5, the key {key:?}"));
    client.fails(&on_net(&format!("POST {near} likes {far}")), "part 5");
    client.fails(&on_net(&format!("FOLLOW {near} {far}")), "will be finished later");
    client.fails(&on_net(&format!("GET {near}")), "did not answer");
    run(&mut client, &format!("POST {near} made {near}"));

    cluster.nodes[silent + 3].client().run("CLUSTER FAILOVER TAKEOVER");
    wait_until("the follow has taken effect", || {
        client.attempt(&on_net(&format!("FOLLOWERS {far}"))) == Ok(json!([near]))
    });
    assert_eq!(run(&mut client, &format!("COUNT {near}")), json!([2, 2]));
}

#[test]
fn blocking_keys_and_owners_may_be_on_any_node() {
    let cluster = Cluster::start(3, 0);
    let gateway = gateway(&cluster.nodes[0], "");
    let mut client = gateway.client();
    let [viewer, ann, cup, shop, keeper] = [0, 3, 7, 11, 14].map(name_in);
    run(
        &mut client,
        &format!(
            "ENTITY {cup} OWNER {shop}; ENTITY {shop} OWNER {keeper}; FOLLOW {viewer} {keeper}; POST {ann} likes {cup}"
        ),
    );
    client.fails(&on_net(&format!("ENTITY {keeper} OWNER {cup}")), "its own owner");
    for (key, add) in [("b", "SADD b"), ("c", "ZADD c 1"), ("d", "RPUSH d")] {
        let read = format!("COUNT {viewer} NOTIN none NOTIN {key}");
        assert_eq!(run(&mut client, &read), json!([1, 1]));
        cluster.owner_of(key).client().run(&format!("{add} {keeper}"));
        assert_eq!(run(&mut client, &read), json!([0, 0]));
    }
    assert_eq!(run(&mut client, &format!("COUNT {keeper} ONLY about_owned")), json!([1, 1]));
    assert_eq!(run(&mut client, &format!("FORGET {keeper} OWNED")), 1);
    assert_eq!(run(&mut client, &format!("COUNT {ann} LOG")), json!([0, 0]));
}

#[test]
fn one_full_node_holds_up_no_removal_and_is_soon_given_nothing_more() {
    let cluster = Cluster::start(3, 0);
    let gateway = gateway(&cluster.nodes[0], "");
    let mut client = gateway.client();
    let [ann, bob] = [1, 9].map(name_in);
    run(&mut client, &format!("POST {ann} likes {bob}"));
    let mut full = cluster.owner_of(&key_of_part(9)).client();
    full.run("CONFIG SET maxmemory 1");
    client.fails(&on_net(&format!("POST {ann} greets {bob}")), "OOM");
    // Only a delivery shows that the node is full, so this follow may or may not be refused.
    _ = client.attempt(&on_net(&format!("FOLLOW {ann} {bob}")));
    client.fails(&on_net(&format!("FOLLOW {ann} {bob}")), "OOM");
    assert_eq!(
        run(&mut client, &format!("RETRACT {ann} likes {bob}; UNFOLLOW {ann} {bob}; COUNT {bob} LOG")),
        json!([0, 0])
    );
    full.run("CONFIG SET maxmemory 0");
    assert_eq!(run(&mut client, &format!("FOLLOW {ann} {bob}")), 1);
}
