//! The manual, held to what the server says of the module.

use crate::support::{Client, Server};
use serde_json::Value;

/// The keywords and values of a `COMMAND DOCS` argument list, in order.
pub fn words(arguments: &Value) -> Vec<String> {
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

#[test]
fn the_reference_gives_every_command_as_command_docs_does() {
    let manual = std::fs::read_to_string("docs/commands.md").unwrap();
    for (name, words) in commands(&Server::start()) {
        let section = manual
            .split_once(&format!("### {name}\n"))
            .unwrap_or_else(|| panic!("{name} is not in the manual"))
            .1;
        let syntax = section.split("```").nth(1).unwrap().split_once(&name).unwrap().1;
        let documented: Vec<_> = syntax
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .filter(|word| !word.is_empty())
            .collect();
        assert_eq!(documented, words, "{name}");
    }
}

#[test]
fn the_sample_config_names_every_setting() {
    for name in Server::start().client().map("CONFIG GET reco.*").as_object().unwrap().keys() {
        assert!(include_str!("../../redis.conf").contains(&format!("{name} ")), "{name}");
    }
}

#[test]
fn the_recipes_give_the_answers_that_they_show() {
    let server =
        Server::prepared(&format!("reco.data-dir {:?}", std::path::absolute("samples").unwrap()), |_| {});
    let mut client = server.client();
    client.run("RECO.LOADALL . DATE 20260101");
    let (mut reply, mut answers) = (Value::Null, 0);
    for line in include_str!("../../docs/recipes.md").lines() {
        if let Some(command) = line.strip_prefix("> ") {
            reply = client.run(command);
        } else if line.starts_with('"') {
            assert_eq!(reply.to_string(), line);
            answers += 1;
        }
    }
    assert_eq!(answers, 11);
}
