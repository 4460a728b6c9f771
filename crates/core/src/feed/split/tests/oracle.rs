//! A split network answers as one key does.

use super::lines::{Mix, facts_of, on_one_key};
use super::servers::{Servers, finish};
use crate::feed::split::{Networks, audit, copy, network_of, part_keys};
use crate::random::rounds;
use fastrand::Rng;
use reco_base::slot::{SLOTS, slot_of};
use serde_json::Value;

/// A split network and one key that get the same commands.
struct Pair {
    servers: Servers,
    /// Each call goes through any of these.
    gateways: [Networks; 2],
    /// Marks that were taken at the same moments, of the split network and of the key.
    marks: Vec<[String; 2]>,
    mix: Mix,
}

impl Pair {
    fn new(rng: &mut Rng, mix: Mix) -> Self {
        let pair = Self {
            servers: Servers::new(rng),
            gateways: Default::default(),
            marks: vec![["0".into(), "0".into()]],
            mix,
        };
        let parts = [1, 2, 3, 5, 16, 40][rng.usize(..6)];
        assert_eq!(finish(pair.servers.call(&pair.gateways[0], &format!("CONFIG PARTS {parts}"))), "\"OK\"");
        pair
    }

    fn on_key(&self, line: &str) -> String {
        on_one_key(&mut self.servers.whole.borrow_mut(), line, self.servers.blocked.get())
    }

    fn both(&self, rng: &mut Rng, [split, key]: [String; 2]) -> [Value; 2] {
        let replies = [finish(self.servers.call(&self.gateways[rng.usize(..2)], &split)), self.on_key(&key)];
        replies.map(|reply| serde_json::from_str(&reply).unwrap_or_else(|_| panic!("{split}: {reply}")))
    }

    fn write(&self, rng: &mut Rng, count: usize) {
        let lines: Vec<_> = (0..count).map(|_| self.mix.write(rng)).collect();
        let replies = finish(self.servers.pipeline(&self.gateways[rng.usize(..2)], &lines));
        for (line, reply) in lines.iter().zip(replies) {
            println!("{line}");
            let expected = self.on_key(line);
            assert!(
                reply == expected || line.starts_with("FORGET"),
                "{line} gave {reply} and not {expected}"
            );
        }
    }

    fn read(&mut self, rng: &mut Rng) {
        let [viewer, other] = [(); 2].map(|()| self.mix.name(rng));
        self.servers.blocked.set(other as u8);
        let (filters, marks) =
            (self.mix.filters(rng), &self.marks[rng.usize(..self.marks.len()) * usize::from(rng.bool())]);
        let (page, count) = match rng.u8(..5) {
            0 => (format!("LOG {viewer}"), format!("COUNT {viewer} LOG")),
            1 => (format!("LOG {viewer} AS {other}"), format!("COUNT {viewer} LOG AS {other}")),
            _ => (format!("GET {viewer}"), format!("COUNT {viewer}")),
        };
        let [ours, theirs] =
            self.both(rng, marks.clone().map(|mark| format!("{count} {filters} AFTER {mark}")));
        assert_eq!(ours, theirs, "{count} {filters} AFTER {}", marks[1]);
        for line in [
            format!("STATS {viewer} {other} AS {other}"),
            format!("FOLLOWERS {viewer} WITHSCORES"),
            format!("FOLLOWING {viewer}"),
        ] {
            let [ours, theirs] = self.both(rng, [line.clone(), line.clone()]);
            assert_eq!(ours, theirs, "{line}");
        }

        let line = format!(
            "{page} {filters} COUNT {} {}",
            rng.usize(1..8),
            ["", "HYDRATE", "WITHMARK"][rng.usize(..3)]
        );
        let mut cursors = ["0".to_owned(), "0".to_owned()];
        for number in 0.. {
            let lines = [0, 1].map(|side| format!("{line} AFTER {} CURSOR {}", marks[side], cursors[side]));
            let replies = self.both(rng, lines.clone());
            assert_eq!(replies[0][1], replies[1][1], "{}", lines[1]);
            cursors = replies.clone().map(|reply| reply[0].as_str().unwrap().into());
            assert_eq!(cursors[0] == "0", cursors[1] == "0", "{}", lines[1]);
            if cursors[0] == "0" {
                if number == 0 && line.ends_with("WITHMARK") {
                    self.marks.push(replies.map(|reply| reply[2].as_str().unwrap().into()));
                }
                break;
            }
        }
    }
}

#[test]
fn random_commands_get_the_replies_of_one_key() {
    for mut rng in rounds(30) {
        let mix = Mix { names: rng.u8(4..20), trims: rng.bool(), ties: true };
        let mut pair = Pair::new(&mut rng, mix);
        for _ in 0..400 {
            pair.write(&mut rng, 1);
            pair.read(&mut rng);
        }
        assert_eq!(facts_of(&pair.servers, "net"), facts_of(&pair.servers, "whole"));
        assert_eq!(finish(audit(&pair.servers, b"net")), Ok(Some(Vec::new())));
        pair.servers.assert_replicas_agree();
    }
}

/// Within a pipeline, activities of the same time may arrive in another order. So these have none.
#[test]
fn random_pipelines_get_the_replies_of_one_key() {
    for mut rng in rounds(20) {
        let mix = Mix { names: rng.u8(4..20), trims: false, ties: false };
        let mut pair = Pair::new(&mut rng, mix);
        for _ in 0..40 {
            let count = rng.usize(1..40);
            pair.write(&mut rng, count);
            pair.read(&mut rng);
        }
        assert_eq!(facts_of(&pair.servers, "net"), facts_of(&pair.servers, "whole"));
        pair.servers.assert_replicas_agree();
    }
}

#[test]
fn random_networks_that_were_copied_into_parts_go_on_as_one_key_does() {
    for mut rng in rounds(10) {
        let mix = Mix { names: 12, trims: true, ties: true };
        let mut pair =
            Pair { servers: Servers::new(&mut rng), gateways: Default::default(), marks: Vec::new(), mix };
        for _ in 0..400 {
            pair.on_key(&mix.write(&mut rng));
            let mark = pair.servers.whole.borrow().contents().last_post().to_string();
            pair.marks.push([mark.clone(), mark]);
        }
        for (source, destination) in [("whole", "first"), ("first", "net")] {
            let mut ignore = |_, _| Ok(());
            finish(copy(
                &pair.servers,
                source.as_bytes(),
                destination.as_bytes(),
                rng.usize(1..9),
                &mut ignore,
            ))
            .unwrap();
            assert_eq!(facts_of(&pair.servers, destination), facts_of(&pair.servers, "whole"));
        }
        for _ in 0..200 {
            pair.read(&mut rng);
            pair.write(&mut rng, 1);
        }
        pair.servers.assert_replicas_agree();
    }
}

#[test]
fn parts_lie_at_even_distances_around_the_slots() {
    for parts in 1..=256 {
        let name = format!("net:part:{parts}");
        for (index, key) in part_keys(name.as_bytes(), parts).iter().enumerate() {
            let distance = (slot_of(key) + SLOTS - slot_of(name.as_bytes())) % SLOTS;
            assert_eq!(usize::from(distance), index * usize::from(SLOTS) / parts);
            assert_eq!(network_of(key), name.as_bytes());
        }
    }
}

#[test]
fn activities_that_two_parts_stamped_alike_are_both_paged_after_a_copy() {
    let (servers, gateway) = (Servers::new(&mut Rng::with_seed(1)), Networks::default());
    finish(servers.call(&gateway, "CONFIG PARTS 4"));
    // The clock stands still, so each part counts its stamps up from the same one.
    servers.tick.set(0);
    for name in 'b'..='z' {
        finish(
            servers
                .pipeline(&gateway, &[format!("FOLLOW a {name}"), format!("POST {name} sees {name} AT 5")]),
        );
    }
    servers.tick.set(10);
    let mut ignore = |_, _| Ok(());
    finish(copy(&servers, b"net", b"one", 1, &mut ignore)).unwrap();
    finish(servers.call(&gateway, "DEL"));
    finish(copy(&servers, b"one", b"net", 1, &mut ignore)).unwrap();
    let mut cursor = Value::from("0");
    for _ in 'b'..='z' {
        let page = finish(servers.call(&gateway, &format!("GET a COUNT 1 CURSOR {cursor}")));
        let page: Value = serde_json::from_str(&page).unwrap();
        assert_eq!(page[1].as_array().unwrap().len(), 1);
        cursor = page[0].clone();
    }
    assert_eq!(cursor, "0");
}
