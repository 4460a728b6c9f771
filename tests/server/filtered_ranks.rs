//! Filters and bounds on every kind of list, against a plain filter of the whole list.

use crate::support::random::rounds;
use crate::support::{Client, Server};
use serde_json::{Value, json};
use std::collections::HashSet;

const MEMBERS: usize = 400;

/// Each with how it is made, and what stands for a score `$` on it.
const LISTS: [(&str, &str); 6] = [
    ("RECO.BOARD.CREATE list", "RECO.BOARD.ADD list $"),
    ("RECO.BOARD.CREATE list INT ORDER ASC TIES FIRST", "RECO.BOARD.ADD list $"),
    ("RECO.BOARD.CREATE list ORDER DESC,ASC CAP 90", "RECO.BOARD.ADD list $,?"),
    ("RECO.BOARD.CREATE list ORDER ASC,DESC INT", "RECO.BOARD.ADD list $,?"),
    ("PING", "ZADD list $"),
    ("ECHO row", "ZADD list $"),
];

fn first_column(score: &Value) -> f64 {
    score.as_f64().or(score[0].as_f64()).unwrap()
}

/// `[id, score, rank]` for each, counted among these alone.
fn ranked(entries: &[Value], ties: &str) -> Vec<Value> {
    let mut rank = 0;
    let with_rank = |at: usize| {
        if at > 0 && (ties.is_empty() || entries[at - 1][1] != entries[at][1]) {
            rank = if ties == "DENSE" { rank + 1 } else { at };
        }
        json!([entries[at][0], entries[at][1], rank])
    };
    (0..entries.len()).map(with_rank).collect()
}

/// Gives the options, and the ids that pass them.
fn random_filters(client: &mut Client, rng: &mut fastrand::Rng) -> (String, HashSet<String>) {
    let mut passing: HashSet<_> = (0..MEMBERS).map(|id| id.to_string()).collect();
    let mut options = String::new();
    for number in 0..rng.usize(..3) {
        let size = rng.choice([0, 1, 8, 60, 300, 500]).unwrap();
        let ids: Vec<_> = rng.choose_multiple(0..MEMBERS + 100, size).iter().map(usize::to_string).collect();
        let inside = rng.bool();
        passing.retain(|id| ids.contains(id) == inside);
        if number == 0 && rng.u8(..4) == 0 {
            options += &format!(" {} {size} {}", if inside { "AMONG" } else { "EXCLUDE" }, ids.join(" "));
            continue;
        }
        let add = rng
            .choice(["SADD # $", "ZADD # 1 $", "HSET # $ 1", "RPUSH # $", "RECO.BOARD.ADD # 1 $"])
            .unwrap();
        let key = format!("filter{number}");
        client.run(&("DEL", &key));
        client.run_all(ids.iter().map(|id| add.replace('#', &key).replace('$', id)));
        options += &format!(" {} {key}", if inside { "IN" } else { "NOTIN" });
    }
    (options, passing)
}

fn random_bounds(rng: &mut fastrand::Rng, spread: i32) -> (String, impl Fn(f64) -> bool + use<>) {
    let mut bound = || (rng.u8(..3) == 0).then(|| (f64::from(rng.i32(-spread..=spread)), rng.bool()));
    let (min, max) = (bound(), bound());
    let option = |name, bound: Option<(f64, bool)>| {
        bound.map_or(String::new(), |(value, is_open)| {
            format!(" {name} {}{value}", if is_open { "(" } else { "" })
        })
    };
    let admits = move |score: f64| {
        min.is_none_or(|(min, is_open)| score > min || (score == min && !is_open))
            && max.is_none_or(|(max, is_open)| score < max || (score == max && !is_open))
    };
    (option("MINSCORE", min) + &option("MAXSCORE", max), admits)
}

fn check_reads(client: &mut Client, rng: &mut fastrand::Rng, spread: i32, takes_dense: bool) {
    let ties = rng.choice(["", "SHARED", if takes_dense { "DENSE" } else { "" }]).unwrap();
    let end = if rng.bool() { "BOTTOM" } else { "" };
    let whole = ranked(client.run(&format!("RECO.TOPN list 999 WITHRANKS {end}")).as_array().unwrap(), ties);
    let (filters, ids) = random_filters(client, rng);
    let passing: Vec<_> =
        whole.into_iter().filter(|entry| ids.contains(entry[0].as_str().unwrap())).collect();
    let mut check = |read: String, expected: Value| assert_eq!(client.run(&read), expected, "{read}");

    let (bounds, admits) = random_bounds(rng, spread);
    let bounded: Vec<_> = passing.iter().filter(|entry| admits(first_column(&entry[1]))).cloned().collect();
    check(format!("RECO.COUNT list {bounds} {filters}"), json!(bounded.len()));
    let (count, offset) =
        (rng.choice([0, 1, 5, 999]).unwrap(), rng.usize(..bounded.len() + 2) * rng.usize(..2));
    for (within, entries) in [("", bounded.clone()), ("WITHIN", ranked(&bounded, ties))] {
        let read = format!(
            "RECO.TOPN list {count} OFFSET {offset} {end} WITHRANKS {ties} {within} {bounds} {filters}"
        );
        check(read, entries.into_iter().skip(offset).take(count).collect());
    }
    let page = bounded.iter().skip(offset).take(count).map(|entry| entry[0].clone());
    check(format!("RECO.TOPN list {count} OFFSET {offset} {end} {bounds} {filters}"), page.collect());

    let within = ranked(&passing, ties);
    let members = [rng.usize(..MEMBERS), rng.usize(..MEMBERS)].map(|id| id.to_string());
    let member = rng.choice(&within).map_or("0", |entry| entry[0].as_str().unwrap());
    let place = |member: &str| within.iter().position(|entry| entry[0] == member);
    let rank =
        |member: &str| json!(place(member).map(|at| json!([within[at][2], within[at][1], within.len()])));
    let options = format!("{end} {ties} {filters}");
    check(format!("RECO.RANK list {member} {options}"), rank(member)[0].clone());
    let read = format!("RECO.MRANK list 3 {member} {} WITHSCORE WITHTOTAL {options}", members.join(" "));
    check(read, json!([rank(member), rank(&members[0]), rank(&members[1])]));
    let around = place(member).map_or(&[][..], |at| &within[at.saturating_sub(2)..within.len().min(at + 3)]);
    check(format!("RECO.AROUND list {member} 2 {options}"), json!(around));
}

#[test]
fn random_filters_and_bounds_agree_with_filtering_the_whole_list() {
    let server = Server::start();
    let mut client = Client::connect(server.port, 3);
    for mut rng in rounds(3) {
        for (create, add) in LISTS {
            let spread = rng.choice([3, 150]).unwrap();
            client.run_each(&format!("DEL list; {create}"));
            let mut pair = |id| {
                let score = add.replace('$', &rng.i32(-spread..=spread).to_string());
                format!("{} {id}", score.replace('?', &rng.u8(..2).to_string()))
            };
            client.run_all((0..MEMBERS).map(&mut pair));
            if create.ends_with("row") {
                let row = client.run("RECO.TOPN list 999 JSON");
                client.run(&("SET list", row.as_str().unwrap()));
            }
            for _ in 0..60 {
                check_reads(&mut client, &mut rng, spread, create != "PING");
            }
        }
    }
}
