//! The module's commands, as the server describes them.

use crate::support::{Client, Server};
use serde_json::Value;

/// The keywords and values of a `COMMAND DOCS` argument list, in order.
fn words(arguments: &Value) -> Vec<String> {
    let of_argument = |argument: &Value| {
        let value = argument["name"]
            .as_str()
            .filter(|_| !["pure-token", "block", "oneof"].contains(&argument["type"].as_str().unwrap()));
        let own = argument["token"].as_str().into_iter().chain(value).map(String::from);
        own.chain(words(&argument["arguments"])).collect::<Vec<_>>()
    };
    arguments.as_array().into_iter().flatten().flat_map(of_argument).collect()
}

/// Each command's name and words.
pub fn commands(server: &Server) -> Vec<(String, Vec<String>)> {
    let mut client = Client::connect(server.port, 3);
    let mut names: Vec<String> =
        serde_json::from_value(client.run("COMMAND LIST FILTERBY MODULE reco")).unwrap();
    names.sort();
    assert!(!names.is_empty());
    names
        .into_iter()
        .map(|name| (name.to_uppercase(), words(&client.run(&("COMMAND DOCS", &name))[&name]["arguments"])))
        .collect()
}
