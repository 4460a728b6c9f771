//! Feeds against a brute-force model.

use crate::helpers::feed_model::Model;
use crate::helpers::feed_model::choices::{VERBS, pick, some_time};
use crate::helpers::networks::{on_net, start};
use crate::support::random::rounds;

#[test]
fn random_histories_give_the_answers_of_a_brute_force_model() {
    let (_server, mut client) = start();
    for mut rng in rounds(10) {
        let mut model = Model::new(9);
        client.run("DEL net");
        client.run(&on_net("CONFIG CACHE 0"));
        (0..300).for_each(|_| model.step(&mut client, &mut rng));
    }
}

/// Many connections for each viewer and one long log, until a small `KEEP` drops most of it.
#[test]
fn random_histories_of_a_crowded_network_give_the_same_answers() {
    let (_server, mut client) = start();
    for mut rng in rounds(2) {
        let (rng, mut model) = (&mut rng, Model::new(28));
        let mut lines = Vec::new();
        for _ in 0..1200 {
            let [from, to, object] = [(); 3].map(|()| pick(rng, &model.names));
            lines.extend((from != to).then(|| model.follow(rng, from, to).0));
            let (triple, time) = ([pick(rng, &["a", from]), pick(rng, &VERBS), object], some_time(rng));
            lines.push(model.post(rng, triple, time));
        }
        client.run("DEL net");
        client.run_all(lines.iter().map(|line| on_net(line)));
        (0..40).for_each(|_| model.step(&mut client, rng));
        client.run(&on_net("CONFIG KEEP 5"));
        model.keep = 5;
        model.trim();
        (0..40).for_each(|_| model.step(&mut client, rng));
    }
}
