//! Gateways that are killed or overtake each other, and parts that lose writes.

use super::lines::{Mix, assert_is_whole, facts_of, on_one_key};
use super::servers::{Servers, finish, records, run_for};
use crate::feed::split::{Fault, Networks, audit, mend};
use crate::random::rounds;
use fastrand::Rng;
use std::pin::Pin;

const MIX: Mix = Mix { names: 8, trims: false, ties: true };

fn start(rng: &mut Rng) -> (Servers, Networks) {
    let (servers, gateway) = (Servers::new(rng), Networks::default());
    finish(servers.call(&gateway, &format!("CONFIG PARTS {}", rng.usize(2..7))));
    (servers, gateway)
}

/// Letters stay in their outboxes while later writes go on, so that posts are overtaken by retractions and `FORGET`s.
#[test]
fn random_writes_of_killed_gateways_take_effect_wholly_or_not_at_all() {
    for mut rng in rounds(100) {
        let (servers, _) = start(&mut rng);
        for _ in 0..200 {
            let (line, commits) = (MIX.write(&mut rng), servers.commits.get());
            let is_decree = ["CONFIG", "VERB", "FORGET"].iter().any(|name| line.starts_with(name));
            let reply = run_for(
                rng.usize(..if is_decree { 60 } else { 10 }),
                servers.call(&Networks::default(), &line),
            );
            if servers.commits.get() > commits {
                println!("{line}");
                let expected = on_one_key(&mut servers.whole.borrow_mut(), &line, 0);
                assert!(
                    is_decree || reply.as_ref().is_none_or(|reply| *reply == expected),
                    "{line} gave {reply:?}"
                );
                // An unacknowledged decree may take effect after later writes, which the oracle could not follow.
                if is_decree && reply.is_none() {
                    servers.sweep();
                }
            }
        }
        servers.assert_replicas_agree();
        servers.sweep();
        assert_eq!(facts_of(&servers, "net"), facts_of(&servers, "whole"));
        assert_eq!(finish(audit(&servers, b"net")), Ok(Some(Vec::new())));
    }
}

#[test]
fn random_writes_side_by_side_leave_the_parts_in_agreement() {
    for mut rng in rounds(100) {
        let (servers, _) = start(&mut rng);
        let gateways: [Networks; 3] = Default::default();
        let mut calls: Vec<Pin<Box<dyn Future<Output = String>>>> = Vec::new();
        for _ in 0..2000 {
            if calls.len() < 6 {
                let line = if rng.u16(..300) == 0 { "DEL".into() } else { MIX.write(&mut rng) };
                let (servers, gateway) = (&servers, &gateways[rng.usize(..3)]);
                calls.push(Box::pin(async move { servers.call(gateway, &line).await }));
            }
            let chosen = rng.usize(..calls.len());
            let reply = run_for(1, &mut calls[chosen]);
            assert!(
                reply.as_ref().is_none_or(|reply| !reply.contains("damaged") && !reply.contains("missing")),
                "{reply:?}"
            );
            if reply.is_some() || rng.u8(..50) == 0 {
                drop(calls.swap_remove(chosen));
            }
        }
        drop(calls);
        servers.sweep();
        assert_eq!(finish(servers.call(&gateways[0], "ENTITY a DATA x")), "\"OK\"");
        assert_is_whole(&facts_of(&servers, "net"));
        assert_eq!(finish(audit(&servers, b"net")), Ok(Some(Vec::new())));
        servers.assert_replicas_agree();
    }
}

#[test]
fn random_losses_of_a_part_are_found_and_mended() {
    let mut found = 0;
    for mut rng in rounds(200) {
        let (servers, gateway) = start(&mut rng);
        let write = |rng: &mut Rng, count| {
            let lines: Vec<_> = (0..count).map(|_| MIX.write(rng)).collect();
            finish(servers.pipeline(&gateway, &lines));
            lines
        };
        write(&mut rng, 100);
        let key = rng.choice(servers.parts.borrow().keys()).unwrap().clone();
        let saved = records(&servers.parts.borrow()[&key].0);
        let mut lost = write(&mut rng, 30);
        servers.put_back(&key, &saved);
        // An origin that has lost a retraction cannot tell its activity from one that other logs have dropped.
        lost.retain(|line| line.starts_with("RETRACT"));
        finish(servers.pipeline(&gateway, &lost));
        let later = 30 * rng.usize(..2);
        write(&mut rng, later);
        servers.sweep();

        let faults = finish(audit(&servers, b"net")).unwrap().unwrap();
        if faults.is_empty() {
            assert_is_whole(&facts_of(&servers, "net"));
        }
        found += faults.len();
        finish(mend(&servers, b"net", false, &mut |_| Ok(()))).unwrap();
        assert_is_whole(&facts_of(&servers, "net"));
        assert_eq!(finish(audit(&servers, b"net")), Ok(Some(Vec::new())));
        servers.assert_replicas_agree();
    }
    assert!(found > 50);
}

#[test]
fn old_decrees_are_dropped_and_a_part_from_before_them_is_given_the_rules() {
    let (servers, gateway) = start(&mut Rng::with_seed(1));
    let key = servers.parts.borrow().keys().last().unwrap().clone();
    let saved = records(&servers.parts.borrow()[&key].0);
    for line in ["CONFIG KEEP 7", "VERB likes WEIGHT 3", "FORGET a-long-forgotten-name"] {
        finish(servers.call(&gateway, line));
    }
    let is_kept = || {
        servers
            .parts
            .borrow()
            .values()
            .any(|(part, _)| String::from_utf8_lossy(&records(part).concat()).contains("forgotten"))
    };
    servers.sweep();
    assert!(is_kept());
    servers.wait(700_000);
    servers.sweep();
    assert!(!is_kept());

    servers.put_back(&key, &saved);
    servers.sweep();
    assert_eq!(servers.parts.borrow()[&key].0.network().settings().keep, 7);
    assert!(matches!(finish(audit(&servers, b"net")).unwrap().unwrap()[..], [Fault::LostWrites(_)]));
    finish(mend(&servers, b"net", false, &mut |_| Ok(()))).unwrap();
    assert_eq!(finish(audit(&servers, b"net")), Ok(Some(Vec::new())));
}

#[test]
fn random_missing_parts_fail_reads_until_they_are_replaced() {
    for mut rng in rounds(30) {
        let (servers, gateway) = start(&mut rng);
        for _ in 0..200 {
            finish(servers.call(&gateway, &MIX.write(&mut rng)));
        }
        finish(servers.pipeline(
            &gateway,
            &('a'..='z').map(|name| format!("ENTITY {name} DATA x")).collect::<Vec<_>>(),
        ));
        let key = rng.choice(servers.parts.borrow().keys()).unwrap().clone();
        servers.parts.borrow_mut().remove(&key);
        for gateway in [&gateway, &Networks::default()] {
            let reply = finish(servers.call(gateway, "GET a"));
            assert!(reply.contains(str::from_utf8(&key).unwrap()) && reply.contains("missing"), "{reply}");
        }
        assert!(matches!(finish(audit(&servers, b"net")).unwrap().unwrap()[..], [Fault::MissingPart { .. }]));
        assert!(finish(mend(&servers, b"net", false, &mut |_| Ok(()))).is_err());
        finish(mend(&servers, b"net", true, &mut |_| Ok(()))).unwrap();
        assert_eq!(finish(audit(&servers, b"net")), Ok(Some(Vec::new())));
        assert!(finish(servers.call(&gateway, "GET a")).starts_with('['));
        let mut links = facts_of(&servers, "net");
        links.retain(|fact| fact[1] != "logs");
        assert_is_whole(&links);
    }
}
