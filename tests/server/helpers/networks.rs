//! Writing to a feed network and reading its pages, for the other tests.

use crate::support::{Client, Server};
use serde_json::{Value, json};
use std::time::SystemTime;

pub const NOTHING: [&str; 0] = [];

/// `POST a likes b` as a command on the key `net`.
pub fn on_net(line: &str) -> String {
    let (name, arguments) = line.trim().split_once(' ').unwrap_or((line, ""));
    format!("RECO.FEED.{name} net {arguments}")
}

/// Runs commands on `net` that are separated by semicolons, and gives their replies.
#[track_caller]
pub fn run(client: &mut Client, lines: &str) -> Value {
    let mut replies = Vec::new();
    for line in lines.split(';') {
        replies.push(client.run(&on_net(line)));
    }
    replies.into()
}

pub fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as i64
}

/// The cursor and the stories of a RESP3 or JSON reply.
#[track_caller]
pub fn page(client: &mut Client, read: &str) -> (String, Vec<Value>) {
    let reply = match client.run(&on_net(read)) {
        Value::String(text) => {
            let object: Value = serde_json::from_str(&text).unwrap();
            json!([object["cursor"], object["stories"]])
        }
        pair => pair,
    };
    serde_json::from_value(reply).unwrap()
}

/// The stories of every page, with `between` called before each page but the first.
pub fn pages(client: &mut Client, read: &str, mut between: impl FnMut(&mut Client)) -> Vec<Value> {
    let (mut cursor, mut stories) = page(client, read);
    while cursor != "0" {
        between(client);
        let (next, more) = page(client, &format!("{read} CURSOR {cursor}"));
        assert!(next != cursor && !more.is_empty(), "{read} made no progress at {cursor}");
        stories.extend(more);
        cursor = next;
    }
    stories
}

/// Scores change with the clock, so two reads agree only without them.
pub fn unscored(mut stories: Vec<Value>) -> Vec<Value> {
    stories.iter_mut().for_each(|story| _ = story.as_object_mut().unwrap().remove("score").unwrap());
    stories
}

/// Each activity of a read as `subject verb object flag…`.
#[track_caller]
pub fn seen(client: &mut Client, read: &str) -> Vec<String> {
    let sentence = |story: &Value| {
        let activity = &story["activities"][0];
        let words = [&activity["subject"], &story["verb"], &activity["object"]];
        let words = words.into_iter().chain(activity["flags"].as_array().unwrap());
        words.map(|word| word.as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    page(client, &format!("{read} GROUP NONE COUNT 10000")).1.iter().map(sentence).collect()
}

pub fn start() -> (Server, Client) {
    let server = Server::start();
    let client = Client::connect(server.port, 3);
    (server, client)
}
