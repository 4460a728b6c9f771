//! Starting a gateway, and writing and reading the network `net` through it.

use crate::support::{Client, Gateway, Server};
use fastrand::Rng;
use reco_core::feed::part_of;
use reco_core::feed::split::part_keys;
use serde_json::Value;

pub fn gateway(server: &Server, options: &str) -> Gateway {
    Gateway::start(env!("CARGO_BIN_EXE_reco"), server, options)
}

/// `POST a likes b` as a command on the key `net`.
pub fn on_net(line: &str) -> String {
    let (name, arguments) = line.trim().split_once(' ').unwrap_or((line, ""));
    format!("RECO.FEED.{name} net {arguments}")
}

/// Runs commands on `net` that are separated by semicolons, and gives the last reply.
#[track_caller]
pub fn run(client: &mut Client, lines: &str) -> Value {
    client.run_all(lines.split(';').map(on_net)).pop().unwrap()
}

/// The key of one of the 16 parts of `net`.
pub fn key_of_part(index: usize) -> String {
    String::from_utf8(part_keys(b"net", 16)[index].to_vec()).unwrap()
}

/// The name of an entity that belongs to this one of 16 parts.
pub fn name_in(part: usize) -> String {
    (0..).map(|number| format!("e{number}")).find(|name| part_of(name.as_bytes(), 16) == part).unwrap()
}

/// A reply without its scores, which depend on the moment of reading.
pub fn unscored(mut reply: Value) -> Value {
    for story in reply.get_mut(1).and_then(Value::as_array_mut).into_iter().flatten() {
        match story {
            Value::Object(fields) => _ = fields.remove("score"),
            Value::Array(flat) if flat.len() == 12 => flat[9] = Value::Null,
            _ => {}
        }
    }
    reply
}

/// How many entities random writes are about.
pub const ENTITIES: usize = 24;

/// A random write that may be repeated, of any kind but `FORGET`. No two activities have the same time.
pub fn random_write(rng: &mut Rng) -> String {
    let [a, b, c] = [(); 3].map(|()| rng.usize(..ENTITIES));
    let (verb, hour) = (rng.usize(..3), rng.usize(..4));
    let time = 1_700_000_000_000 + 3_600_000 * hour + 3 * (ENTITIES * a + b) + verb;
    let activity = format!("e{a} v{verb} e{b}");
    on_net(&match rng.u8(..30) {
        0 => format!("VERB v{verb} WEIGHT {} {}", rng.usize(1..4), ["", "REPEAT", "MUTUAL"][c % 3]),
        1 => format!("CONFIG BOOST about_owned {} LENGTH {}", rng.usize(1..4), rng.usize(20..99)),
        // An owner has a lower number than what it owns, so no link is refused.
        2..5 if a != b => format!("ENTITY e{} OWNER e{} DATA d{c}", a.max(b), a.min(b)),
        5..11 if a != b => format!("FOLLOW e{a} e{b} AFFINITY {}", ["1", "1", "0.5"][c % 3]),
        11 => format!("UNFOLLOW e{a} e{b}"),
        12 => format!("RETRACT {activity}"),
        13..15 => format!("RETRACT {activity} AT {time}"),
        15..18 => format!("POST {activity} AT {time} XX PRIVATE"),
        18..21 => format!("POST {activity} AT {time} TO 1 e{c} DATA d{c}"),
        _ => format!("POST {activity} AT {time}"),
    })
}

/// All that can be read of the entities of random writes.
pub fn readings(client: &mut Client) -> Vec<Value> {
    let reads = |entity: usize| {
        let other = (entity + 1) % ENTITIES;
        [
            format!("GET e{entity} COUNT 999 SHOW 99 HYDRATE GROUP OBJECT"),
            format!("GET e{entity} COUNT 999 ONLY about_owned ONLY about_viewer"),
            format!("LOG e{entity} COUNT 999 AS e{other}"),
            format!("COUNT e{entity} PERSUBJECT 2"),
            format!("AGGREGATE e{entity} e{other}"),
            format!("STATS e{entity} e{other} AS e{other}"),
            format!("FOLLOWING e{entity}"),
            format!("FOLLOWERS e{entity} WITHSCORES OFFSET 1"),
        ]
    };
    client
        .run_all((0..ENTITIES).flat_map(reads).map(|line| on_net(&line)))
        .into_iter()
        .map(unscored)
        .collect()
}

#[track_caller]
pub fn assert_same_readings(ours: &mut Client, theirs: &mut Client) {
    for (ours, theirs) in readings(ours).into_iter().zip(readings(theirs)) {
        assert_eq!(ours, theirs);
    }
}
