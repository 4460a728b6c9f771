//! Feeds against a brute-force model.

use crate::helpers::feed_model::Model;
use crate::helpers::feed_model::choices::{VERBS, pick, some_time};
use crate::helpers::networks::{on_net, start};
use crate::support::Client;
use crate::support::random::rounds;

#[test]
fn random_histories_give_the_answers_of_a_brute_force_model() {
    let (server, mut writer) = start();
    let mut reader = Client::connect(server.port, 3);
    for mut rng in rounds(10) {
        let mut model = Model::new(9);
        writer.run_each("DEL net; RECO.FEED.CONFIG net CACHE 0");
        for _ in 0..300 {
            model.step(&mut writer, &mut reader, &mut rng);
            model.check_counts(&mut reader);
        }
    }
}

/// Idle entities make the network large, so that the reads come while its backlog is still being freed.
#[test]
fn random_histories_give_the_same_answers_on_a_replica_and_before_memory_is_freed() {
    let (server, mut writer) = start();
    let replica = server.replica();
    let mut reader = Client::connect(replica.port, 3);
    let mut with_a_backlog = 0;
    for mut rng in rounds(3) {
        let mut model = Model::new(9);
        model.replicas = 1;
        writer.run("DEL net");
        writer.run_all((0..30_000).map(|idle| on_net(&format!("ENTITY idle{idle} DATA x"))));
        for _ in 0..300 {
            model.step(&mut writer, &mut reader, &mut rng);
            with_a_backlog += usize::from(reader.map("RECO.INFO net")["reclaiming"] == 1);
        }
    }
    assert!(with_a_backlog > 0);
}

/// Many connections for each viewer and one long log, until a small `KEEP` drops most of it.
#[test]
fn random_histories_of_a_crowded_network_give_the_same_answers() {
    let (server, mut writer) = start();
    let mut reader = Client::connect(server.port, 3);
    for mut rng in rounds(2) {
        let (rng, mut model) = (&mut rng, Model::new(28));
        let mut lines = Vec::new();
        for _ in 0..1200 {
            let [from, to, object] = [(); 3].map(|()| pick(rng, &model.names));
            lines.extend((from != to).then(|| model.follow(rng, from, to).0));
            let (triple, time) = ([pick(rng, &["a", from]), pick(rng, &VERBS), object], some_time(rng));
            lines.push(model.post(rng, triple, time));
        }
        writer.run("DEL net");
        writer.run_all(lines.iter().map(|line| on_net(line)));
        for step in 0..80 {
            if step == 40 {
                writer.run(&on_net("CONFIG KEEP 5"));
                model.keep = 5;
                model.trim();
            }
            model.step(&mut writer, &mut reader, rng);
            model.check_counts(&mut reader);
        }
    }
}
