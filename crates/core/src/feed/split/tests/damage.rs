//! No step and no saved record can make a part panic, or leave it unfit to be saved.

use super::lines::Mix;
use super::servers::{Servers, finish, records, restored, run_for};
use crate::feed::split::session::step_on;
use crate::feed::split::{Networks, Step, copy, mend};
use crate::feed::steps::{Commands, Fact, Logged, MOST_IN_A_STEP, Request, Statement};
use crate::feed::writing::Triple;
use crate::random::rounds;
use fastrand::Rng;
use reco_base::record::Stored;

const MIX: Mix = Mix { names: 8, trims: true, ties: true };

fn damaged(rng: &mut Rng, bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..rng.usize(1..3) {
        let at = rng.usize(..bytes.len());
        match rng.u8(..4) {
            0 => bytes[at] = rng.u8(..),
            1 => bytes[at] = rng.u8(..8),
            2 => bytes[at] = b'a' + rng.u8(..8),
            _ => _ = bytes.splice(at..=at, [[0xff; 9].as_slice(), &[rng.u8(..2)]].concat()),
        }
    }
    bytes
}

/// Servers that have been sent steps of every kind, with letters left in their outboxes.
fn used(rng: &mut Rng) -> Servers {
    let (servers, gateway) = (Servers::new(rng), Networks::default());
    finish(servers.call(&gateway, "CONFIG PARTS 3"));
    let saved = records(&servers.parts.borrow()[&b"net"[..]].0);
    for step in 0..120 {
        let [viewer, other] = [(); 2].map(|()| MIX.name(rng));
        let filters = MIX.filters(rng);
        let reads = [
            format!("GET {viewer} {filters} HYDRATE AFTER 1"),
            format!("LOG {viewer} AS {other}"),
            format!("STATS {viewer} AS {other}"),
            format!("FOLLOWERS {viewer}"),
        ];
        finish(servers.call(&gateway, &reads[step % 4]));
        finish(servers.call(&gateway, &format!("POST {viewer} sees {other}")));
        finish(servers.call(&gateway, &MIX.write(rng)));
        if step == 20 {
            finish(copy(&servers, b"net", b"copy", 2, &mut |_, _| Ok(()))).unwrap();
            servers.put_back(b"net", &saved);
            finish(mend(&servers, b"net", false, &mut |_| Ok(()))).unwrap();
        }
    }
    for _ in 0..20 {
        run_for(4, servers.call(&gateway, &MIX.write(rng)));
    }
    servers
}

#[test]
fn random_damage_to_a_step_is_refused_or_harmless() {
    for mut rng in rounds(10) {
        let servers = used(&mut rng);
        let sent = servers.sent.take();
        for _ in 0..20_000 {
            let step = rng.choice(&sent).unwrap();
            _ = servers.serve(&Step { request: damaged(&mut rng, &step.request), ..step.clone() });
        }
        // Forged facts can give two activities one place in a log, so the copy may differ from its replica.
        servers.parts.borrow_mut().retain(|key, (part, _)| {
            assert!(restored(&records(part)).is_ok());
            key.starts_with(b"net")
        });
        servers.assert_replicas_agree();
    }
}

#[test]
fn random_damage_to_a_saved_part_is_refused_or_harmless() {
    for mut rng in rounds(5) {
        let servers = used(&mut rng);
        let (sent, whole) = (servers.sent.take(), records(&servers.parts.borrow()[&b"net"[..]].0));
        let steps: Vec<_> = sent.iter().filter(|step| *step.key == *b"net").collect();
        let mut accepted = 0;
        for _ in 0..2000 {
            let mut saved = whole.clone();
            let record = rng.usize(..saved.len()).min(rng.usize(..8));
            saved[record] = damaged(&mut rng, &saved[record]);
            let Ok(mut part) = restored(&saved) else { continue };
            accepted += 1;
            servers.put_back(b"net", &saved);
            for _ in 0..20 {
                _ = servers.serve(rng.choice(&steps).unwrap());
            }
            part.network_mut().reclaim_all();
            assert!(part.bytes() > 0 && restored(&records(&part)).is_ok());
        }
        assert!(accepted > 0);
    }
}

#[test]
fn a_step_cannot_multiply_its_work_or_give_an_activity_more_holders_than_can_be_loaded() {
    let (servers, gateway) = (Servers::new(&mut Rng::with_seed(1)), Networks::default());
    finish(servers.call(&gateway, "CONFIG PARTS 1"));
    let serve =
        |request: &Request| servers.serve(&step_on(b"net"[..].into(), None, Commands::FEED_WRITES, request));
    assert!(serve(&Request::Owned { owners: vec![b"a"; MOST_IN_A_STEP + 1], most: usize::MAX }).is_err());

    let names: Vec<_> = (0..1100).map(|number| format!("holder{number}")).collect();
    let triple = Triple { subject: b"a", verb: "v", object: b"b" };
    let statement = Statement::Logs(Logged { triple, time: 1, sequence: 1, is_private: false, data: None });
    let facts = names.iter().map(|name| Fact { id: name.as_bytes(), statement }).collect();
    serve(&Request::Import { facts, newest: None }).unwrap();
    servers.assert_replicas_agree();
}
