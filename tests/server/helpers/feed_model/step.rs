//! One step of a random history, on the model and on a server.

use super::choices::*;
use super::model::*;
use crate::helpers::networks::on_net;
use crate::support::Client;
use fastrand::Rng;
use serde_json::json;

impl Model {
    /// One random write, then random reads.
    pub fn step(&mut self, client: &mut Client, rng: &mut Rng) {
        let (line, expected) = self.write(rng);
        println!("{line}");
        let words: Vec<_> = on_net(&line).split_whitespace().map(|word| word.replace('"', "")).collect();
        assert_eq!(client.attempt(&words).unwrap_or_default(), expected, "{line}");
        if rng.u8(..60) == 0 {
            let digest = client.run("DEBUG DIGEST");
            client.run("DEBUG RELOAD");
            assert_eq!(client.run("DEBUG DIGEST"), digest);
        }
        let [viewer, other] = [(); 2].map(|()| pick(rng, &self.names));
        self.check_counts(client);
        if self.is_cached {
            self.check_stored_newsfeed(client, viewer);
        }
        self.check_stories(client, rng, viewer);
        self.check_connections(client, rng, viewer);
        let lengths = [viewer, other].map(|viewer| self.newsfeed(viewer).len());
        assert_eq!(client.run(&on_net(&format!("AGGREGATE {viewer} {other}"))), json!(lengths));
    }
}
