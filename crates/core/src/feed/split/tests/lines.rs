//! Random commands, what one key answers to them, and the facts that a network holds.

use super::servers::{NOW, Servers, finish, shown, words_of};
use crate::feed::commands::*;
use crate::feed::network::Network;
use crate::feed::split::network_of;
use crate::feed::split::walk::Walk;
use crate::feed::steps::{Answer, Command, Facts, Statement};
use crate::feed::storage::Direction;
use crate::feed::writing::Edit;
use crate::list::Filters;
use crate::work::Work;
use fastrand::Rng;
use reco_base::args::Args;
use reco_base::error::Result;
use std::collections::BTreeSet;

/// How random writes are made.
#[derive(Clone, Copy)]
pub struct Mix {
    /// The entities are this many letters.
    pub names: u8,
    /// True if logs are short, so that they drop activities.
    pub trims: bool,
    /// True if activities often have the same time.
    pub ties: bool,
}

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

/// One time in `odds`, one of these choices.
fn maybe<'a>(rng: &mut Rng, odds: u8, choices: &[&'a str]) -> &'a str {
    if rng.u8(..odds) == 0 { pick(rng, choices) } else { "" }
}

impl Mix {
    pub fn name(self, rng: &mut Rng) -> char {
        char::from(b'a' + rng.u8(..self.names).min(rng.u8(..self.names)))
    }

    pub fn write(self, rng: &mut Rng) -> String {
        let [a, b, c] = [(); 3].map(|()| self.name(rng));
        let verb = pick(rng, &["likes", "meets", "says"]);
        let apart =
            if self.ties { 0 } else { 1000 * a as i64 + 3 * b as i64 + verb.as_bytes()[0] as i64 % 3 };
        let time = NOW - 600_000 * rng.i64(1..9) - apart;
        let extras =
            format!("{} {}", maybe(rng, 6, &["PRIVATE"]), maybe(rng, 3, &["DATA x", "DATA y", "DATA \"\""]));
        match rng.u8(..60) {
            0 => format!("FORGET {a} {}", maybe(rng, 2, &["OWNED"])),
            1..3 => {
                let keep = if self.trims {
                    pick(rng, &["KEEP 1", "KEEP 3 RESERVE 0", "KEEP 8 RESERVE 2", "KEEP 60"])
                } else {
                    ""
                };
                let flag = pick(rng, &["by_viewer", "about_owned", "by_connection", "private", "x"]);
                let rest = [
                    maybe(rng, 3, &["LENGTH 5", "LENGTH 99"]),
                    maybe(rng, 3, &["HALFLIFE 600", "HALFLIFE 9000"]),
                ];
                format!("CONFIG {keep} BOOST {flag} {} {}", pick(rng, &["0.25", "1", "4"]), rest.join(" "))
            }
            3..5 => {
                let rule = [
                    maybe(rng, 2, &["WEIGHT 2", "WEIGHT 0.5"]),
                    maybe(rng, 2, &["MUTUAL"]),
                    maybe(rng, 2, &["REPEAT"]),
                    maybe(rng, 2, &["FLAG x"]),
                ];
                format!("VERB {verb} {}", rule.join(" "))
            }
            5..9 => format!("ENTITY {a} OWNER {b} {}", maybe(rng, 2, &["DATA x"])),
            9 => format!("ENTITY {a} {}", pick(rng, &["OWNER \"\"", "DATA y"])),
            10..19 => format!("FOLLOW {a} {b} {}", maybe(rng, 3, &["AFFINITY 0", "AFFINITY 0.5"])),
            19..21 => format!("UNFOLLOW {a} {b}"),
            21..24 => format!("RETRACT {a} {verb} {b}"),
            24..27 => format!("RETRACT {a} {verb} {b} AT {time}"),
            27..31 => format!("POST {a} {verb} {b} AT {time} XX {extras}"),
            31..38 => format!("POST {a} {verb} {b} AT {time} TO 1 {c} {extras}"),
            _ => format!("POST {a} {verb} {b} AT {time} {extras}"),
        }
    }

    pub fn filters(self, rng: &mut Rng) -> String {
        let flags = ["by_viewer", "about_viewer", "about_owned", "by_connection", "private", "x"];
        let mut filters = String::new();
        for option in ["ONLY", "ONLY", "HIDE"] {
            if rng.u8(..6) == 0 {
                filters += &format!("{option} {} ", pick(rng, &flags));
            }
        }
        let others = [
            maybe(rng, 8, &["VERB likes"]),
            maybe(rng, 6, &["PERSUBJECT 2"]),
            maybe(rng, 5, &["NOTIN blocked"]),
        ];
        let since = if rng.u8(..8) == 0 { NOW - 600_000 * rng.i64(1..9) } else { 0 };
        format!(
            "{filters} {} SINCE {since} GROUP {}",
            others.join(" "),
            pick(rng, &["SUBJECT", "OBJECT", "NONE"])
        )
    }
}

/// What a network in one key replies to a line. The key `blocked` holds the one-letter name `blocked`.
pub fn on_one_key(network: &mut Network, line: &str, blocked: u8) -> String {
    apply(network, line, blocked).unwrap_or_else(|error| error.to_string())
}

fn apply(network: &mut Network, line: &str, blocked: u8) -> Result<String> {
    let (command, words) = words_of(line);
    let args = &mut Args::new(&words[2..]);
    let (work, blocked) = (Work::unlimited(), [blocked]);
    let mut names = Filters::new(&work);
    if line.contains("NOTIN") {
        names.exclude([&blocked[..]]);
    }
    Ok(match command {
        Command::Post => {
            let PostRequest { post, only_edits } = PostRequest::parse(args, &NOW)?;
            let time = post.at.unwrap();
            shown(Ok(match network.edit(&Edit::requested(&post, time)) {
                Some(_) => Answer::Integer(time),
                None if only_edits => Answer::Nil,
                None => Answer::Integer(network.post(&post, NOW)?),
            }))
        }
        Command::Retract => shown(
            RetractRequest::parse(args, &NOW).map(|it| network.retract(it.triple, it.at, NOW).unwrap_or(0)),
        ),
        Command::Follow => {
            shown(FollowRequest::parse(args).and_then(|it| network.follow(it.from, it.to, it.affinity)))
        }
        Command::Unfollow => shown(parse_connection(args).map(|(from, to)| network.unfollow(from, to))),
        Command::Entity => {
            shown(EntityRequest::parse(args).and_then(|it| network.set_entity(it.id, it.owner, it.data)))
        }
        Command::Forget => {
            shown(ForgetRequest::parse(args).map(|it| network.forget(it.id, it.with_owned, NOW).unwrap_or(0)))
        }
        Command::Verb => shown(parse_verb(args).and_then(|(verb, rule)| network.set_verb(verb, rule))),
        Command::Config => {
            shown(network.configure(ConfigRequest::parse(args)?.change.applied_to(network.settings())))
        }
        Command::Get | Command::Log => {
            let read = FeedRequest::parse_page(args, command == Command::Log, &NOW)?.for_one_key()?;
            shown(network.page(read.kind, read.viewer, &read.query, &names, NOW))
        }
        Command::Count => {
            let read = FeedRequest::parse_count(args, &NOW)?.for_one_key()?;
            shown(
                network
                    .count(read.kind, read.viewer, read.query.group, &read.query.filter, &names, NOW)
                    .map(Vec::from),
            )
        }
        Command::Stats => {
            shown(StatsRequest::parse(args).map(|it| network.stats(it.id, it.other, it.visitor, NOW)))
        }
        _ => {
            let direction =
                if command == Command::Following { Direction::Following } else { Direction::Followers };
            let request = ConnectionsRequest::parse(args)?;
            shown(Ok(request.reply(&network.connections(
                request.id,
                direction,
                request.offset,
                request.count,
            ))))
        }
    })
}

/// All that a network holds, as lines of words. The network `whole` is in one key.
pub fn facts_of(servers: &Servers, name: &str) -> BTreeSet<Vec<String>> {
    let mut keys: Vec<_> =
        servers.parts.borrow().keys().filter(|key| network_of(key) == name.as_bytes()).cloned().collect();
    keys.extend((name == "whole").then(|| name.into()));
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let mut lines = BTreeSet::new();
    for key in keys {
        let mut walk = Walk::new(key.into(), None);
        while let Some(reply) = finish(walk.next(servers)).unwrap() {
            for fact in reply.value::<Facts>().unwrap().facts {
                let (kind, other, details) = match fact.statement {
                    Statement::HasData(data) => ("data", String::new(), text(data)),
                    Statement::IsOwnedBy(owner) => ("owned by", text(owner), String::new()),
                    Statement::Owns(owned) => ("owns", text(owned), String::new()),
                    Statement::Follows(to, affinity) => ("follows", text(to), affinity.to_string()),
                    Statement::IsFollowedBy(from, affinity) => {
                        ("followed by", text(from), affinity.to_string())
                    }
                    Statement::Logs(it) => {
                        let ends = format!("{} {}", text(it.triple.subject), text(it.triple.object));
                        (
                            "logs",
                            ends,
                            format!(
                                "{} {} {} {:?}",
                                it.triple.verb,
                                it.time,
                                it.is_private,
                                it.data.map(text)
                            ),
                        )
                    }
                };
                assert!(lines.insert(vec![text(fact.id), kind.into(), other, details]));
            }
        }
    }
    lines
}

/// Checks that each link is known at both its ends, and each activity in the logs of its subject and its object. That
/// holds only while no log has dropped anything.
pub fn assert_is_whole(facts: &BTreeSet<Vec<String>>) {
    for fact in facts {
        let [id, kind, other, details] = &fact[..] else { unreachable!() };
        let expected = match &kind[..] {
            "data" => Vec::new(),
            "logs" => other.split(' ').map(|end| [end, kind, other, details]).collect(),
            "owns" => vec![[&other[..], "owned by", id, details]],
            "owned by" => vec![[&other[..], "owns", id, details]],
            "follows" => vec![[&other[..], "followed by", id, details]],
            _ => vec![[&other[..], "follows", id, details]],
        };
        for line in expected {
            assert!(facts.contains(&line.map(String::from)[..]), "{fact:?} lacks {line:?}");
        }
    }
}
