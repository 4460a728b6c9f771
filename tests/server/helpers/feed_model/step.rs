//! One step of a random history, on the model and on a server.

use super::choices::*;
use super::model::*;
use crate::helpers::networks::on_net;
use crate::support::Client;
use fastrand::Rng;
use serde_json::json;

impl Model {
    /// One random write, then random reads. `reader` is connected to the same server, or to its replica.
    pub fn step(&mut self, writer: &mut Client, reader: &mut Client, rng: &mut Rng) {
        let (line, expected) = self.write(rng);
        println!("{line}");
        let words: Vec<_> = on_net(&line).split_whitespace().map(|word| word.replace('"', "")).collect();
        assert_eq!(writer.attempt(&words).unwrap_or_default(), expected, "{line}");
        let mark = writer.run(&on_net("LOG nobody WITHMARK"))[2].as_str().unwrap().to_owned();
        self.marks.push((mark, self.posts));
        self.wait_for_replicas(writer);
        if rng.u8(..60) == 0 {
            let digest = writer.run("DEBUG DIGEST");
            writer.run("DEBUG RELOAD");
            assert_eq!([writer.run("DEBUG DIGEST"), reader.run("DEBUG DIGEST")], [digest.clone(), digest]);
        }
        let [viewer, other] = [(); 2].map(|()| pick(rng, &self.names));
        if self.is_cached {
            self.check_stored_newsfeed(reader, viewer);
        }
        self.check_stories(writer, reader, rng, viewer);
        self.check_connections(reader, rng, viewer);
        self.check_stats(reader, rng, viewer, other);
        let lengths = [viewer, other].map(|viewer| self.newsfeed(viewer).len().min(self.length));
        assert_eq!(reader.run(&on_net(&format!("AGGREGATE {viewer} {other}"))), json!(lengths));
    }
}
