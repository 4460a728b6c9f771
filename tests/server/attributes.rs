//! `ATTRS`, and the options that read it.

use crate::support::{Client, Server, not_tested, random::rounds, server_name};
use fastrand::Rng;
use serde_json::{Value, json};

const MUG: &str = r#"{"stock": 3, "brand": "Fern"}"#;

fn stocked(server: &Server, protocol: u8) -> Client {
    let mut client = Client::connect(server.port, protocol);
    client.run_all(["SET row [[1,0.5],[2,0.25],[3,0.125]]", "SET ids [1,\"x\"]"].map(String::from));
    client.run(&vec!["HSET", "products", "1", MUG, "2", r#"{"stock": 9"#]);
    client
}

#[test]
fn attributes_come_last_in_every_shape_of_entry() {
    let server = Server::start();
    for (protocol, half, quarter) in [(2, json!("0.5"), json!("0.25")), (3, json!(0.5), json!(0.25))] {
        let mut client = stocked(&server, protocol);
        let mut shown = |command: &str| client.run(&format!("{command} ATTRS products WITHATTRS"));
        for command in ["RECO.TOPN row 2", "RECO.RECOMMEND row COUNT 2"] {
            assert_eq!(shown(command), json!([["1", MUG], ["2", null]]));
            assert_eq!(
                shown(&format!("{command} WITHSCORES")),
                json!([["1", half, MUG], ["2", quarter, null]])
            );
        }
        for command in ["RECO.TOPN row 2 WITHRANKS", "RECO.AROUND row 1 1"] {
            assert_eq!(shown(command), json!([["1", half, 0, MUG], ["2", quarter, 1, null]]));
        }
        assert_eq!(shown("RECO.RECOMMEND row COUNT 1 PIN 0 3 WITHSCORES"), json!([["3", null, null]]));
    }

    let mut client = server.client();
    let mut embedded = |command: &str| -> Value {
        client.run(&format!("{command} ATTRS products WITHATTRS JSON")).as_str().unwrap().parse().unwrap()
    };
    let mug: Value = MUG.parse().unwrap();
    assert_eq!(embedded("RECO.TOPN row 2"), json!([[1, 0.5, mug], [2, 0.25, null]]));
    assert_eq!(embedded("RECO.TOPN ids 2"), json!([[1, mug], ["x", null]]));
    assert_eq!(embedded("RECO.RECOMMEND row COUNT 2"), json!([["1", mug], ["2", null]]));
    assert_eq!(
        embedded("RECO.RECOMMEND row COUNT 2 FACTOR .stock PIN 0 3 EXPLAIN"),
        json!([
            {"id": "3", "score": null, "from": [], "factor": null, "pinned": 1, "attrs": null},
            {"id": "1", "score": 1.5, "from": [["row", null, 0.5]], "factor": 3.0, "pinned": 0, "attrs": mug},
        ])
    );
}

#[test]
fn what_is_no_json_object_counts_as_absent() {
    let server = Server::start();
    let mut client = stocked(&server, 2);
    let deep = format!(r#"{{"stock":{}"#, "[".repeat(100_000));
    let broken: [&[u8]; _] = [
        b"",
        b"5",
        b"[1]",
        br#"{"stock":1} x"#,
        br#"{"stock":1,}"#,
        br#"{"stock":NaN"#,
        b"{\"stock\":1,\"a\":\"\xff\"}",
        deep.as_bytes(),
    ];
    for attributes in broken {
        client.run(&("HSET products 1", attributes));
        assert_eq!(client.run("RECO.TOPN row 9 ATTRS products FILTER 1"), json!([]));
        let page = client.run("RECO.RECOMMEND row COUNT 1 ATTRS products FACTOR .stock+1 PERFIELD stock 0 WITHSCORES WITHATTRS JSON");
        assert_eq!(page, r#"[["1",0.5,null]]"#);
    }
    assert_eq!(client.run("RECO.RECOMMEND row ATTRS none FILTER 1"), json!([]));
    assert_eq!(client.run("RECO.TOPN row 1 ATTRS none WITHATTRS"), json!([["1", null]]));
}

#[test]
fn python_s_nan_spoils_only_its_own_field_and_is_shown_as_null() {
    let server = Server::start();
    let mut client = stocked(&server, 2);
    client.run(&("HSET products 1", r#"{"stock": 3, "price": NaN, "name": "NaN \\", "sizes": [-Infinity]}"#));
    let mut page =
        |filter: &str| client.run(&("RECO.TOPN row 9 ATTRS products WITHATTRS JSON FILTER", filter));
    let shown = r#"[[1,0.5,{"stock": 3, "price": null, "name": "NaN \\", "sizes": [null]}]]"#;
    assert_eq!([page(".stock > 0 and .price == null"), page(".price < 20")], [shown, "[]"]);
}

#[test]
fn a_filter_applies_before_the_offset_on_every_kind_of_list() {
    let server = Server::start();
    let mut client = server.client();
    let entries: Vec<_> = (0..9).map(|id| (id, 9 - id)).collect();
    client.run_all(entries.iter().map(|(id, score)| format!("ZADD z {score} {id}")));
    client.run_all(entries.iter().map(|(id, _)| format!(r#"HSET products {id} {{"n":{id}}}"#)));
    client.run("RECO.BOARD.CREATE board FROM z");
    client.run(&("SET row", json!(entries).to_string()));
    client.run(&("RECO.LOAD index f VERSION old DATA", json!({"key": "k", "entries": entries}).to_string()));
    client.run("RECO.LOAD index f MAXSHRINK 100 DATA k,1,0.5");
    for list in ["z 2", "board 2", "row 2", "index 2 OF k VERSION old"] {
        let odd = format!("RECO.TOPN {list} OFFSET 1 ATTRS products FILTER .n%$two PARAM two 2");
        assert_eq!(client.run(&odd), json!(["3", "5"]));
        assert_eq!(client.run(&format!("{odd} AMONG 5 7 2 1 5 4")), json!(["5", "7"]));
    }
    for list in ["z", "board", "row"] {
        assert_eq!(client.run(&format!("RECO.COUNT {list} ATTRS products FILTER .n%2")), 4);
        assert_eq!(client.run(&format!("RECO.COUNT {list} MINSCORE 6 ATTRS products FILTER .n%2")), 2);
    }
    assert_eq!(client.run("RECO.COUNT index OF k"), 1);
    assert_eq!(client.run("RECO.COUNT index OF k MINSCORE 0.6"), 0);
    assert_eq!(client.run("RECO.COUNT index OF k ATTRS products FILTER .n%2"), 1);
}

#[test]
fn faults_are_named() {
    let server = Server::start();
    let mut client = stocked(&server, 2);
    let many_parameters: String = (0..257).map(|name| format!("PARAM p{name} 1 ")).collect();
    let shared = [
        ("FILTER .stock", "FILTER needs ATTRS"),
        ("WITHATTRS", "WITHATTRS needs ATTRS"),
        ("ATTRS row", "WRONGTYPE"),
        ("ATTRS none FILTER .stock>", "syntax error in FILTER at position 7"),
        ("ATTRS products FILTER .stock>$n", "no PARAM has this name"),
        ("ATTRS products FILTER 1 FILTER 1", "twice"),
        ("PARAM a 1 PARAM a 2", "twice"),
        ("PARAM $a 1", "without the $"),
        ("PARAM a", "needs a value"),
        (&many_parameters, "at most 256"),
        ("VERSION 1", "OF"),
    ];
    for (options, fault) in shared {
        client.fails(&format!("RECO.TOPN row 1 {options}"), fault);
        client.fails(&format!("RECO.RECOMMEND row {options}"), fault);
    }
    let many_pins: String = (0..257).map(|place| format!("PIN {place} {place} ")).collect();
    let of_recommend = [
        ("FACTOR 2", "FACTOR needs ATTRS"),
        ("PERFIELD brand 1", "PERFIELD needs ATTRS"),
        ("ATTRS products FACTOR (1", "syntax error in FACTOR at position 2"),
        ("ATTRS products FACTOR 2 MERGE INTERLEAVE", "together"),
        (&"PERFIELD brand 1 ".repeat(17), "at most 16"),
        ("PIN 0 a PIN 0 b", "the place 0"),
        ("PIN 0 a PIN 1 a", "the id \"a\""),
        ("PIN -1 a", "PIN's place"),
        (&many_pins, "at most 256"),
        ("DECAY 0.5", "has no OF, SEEDS or RECENT"),
        ("AND none OF 1 DECAY 1.5", "from 0 to 1"),
        ("AND none OF 1 KEEPSEEDS -1", "0 or more"),
    ];
    for (options, fault) in of_recommend {
        client.fails(&format!("RECO.RECOMMEND row {options}"), fault);
    }
    client.run("RECO.LOAD index f VERSION v1 DATA 1,2,0.5");
    for command in ["RECO.TOPN index 1", "RECO.RECOMMEND index"] {
        client.fails(&format!("{command} OF 1 VERSION v2"), r#"no version "v2"; the index keeps ["v1"]"#);
    }
    for command in ["RECO.TOPN a 1", "RECO.AROUND a x 1", "RECO.RECOMMEND a"] {
        assert_eq!(client.run(&format!("COMMAND GETKEYS {command} ATTRS b")), json!(["a", "b"]));
    }
}

/// Of numbers that are all known. No divisor is 0, and no power's base is negative, so none gives NaN.
fn random_number(rng: &mut Rng, depth: usize) -> String {
    let operands = ["0", "1", "2", "-1", "2.5", "1e1", ".a", ".b", ".c_1", ".d-e"];
    let mut text = rng.choice(operands).unwrap().to_owned();
    for _ in 0..rng.usize(..3) {
        text += &match rng.u8(..if depth == 0 { 5 } else { 6 }) {
            0 => format!(" {} 2 ** 2", rng.choice(["/", "%"]).unwrap()),
            1..5 => format!(" {} {}", rng.choice(["*", "+", "-"]).unwrap(), rng.choice(operands).unwrap()),
            _ => format!(" + ( not ( {} ) )", random_expression(rng, depth - 1)),
        };
    }
    text
}

/// Where both languages have an answer without an unknown, and no word meets a number or is ordered.
fn random_condition(rng: &mut Rng, depth: usize) -> String {
    let word = rng.choice([r#""a""#, "'a b'", "''", r#""é""#]).unwrap();
    match rng.u8(..if depth == 0 { 8 } else { 10 }) {
        0 => format!(".word {} {word}", rng.choice(["==", "!="]).unwrap()),
        1 => format!("{word} in {}", rng.choice([".word", ".tags"]).unwrap()),
        2 => format!("{} in {}", random_number(rng, 0), rng.choice(["[]", "[2, -1, '0']"]).unwrap()),
        3 => {
            format!("{}{}", rng.choice(["", "not "]).unwrap(), rng.choice([".a", ".word", ".tags"]).unwrap())
        }
        4..8 => {
            let operator = rng.choice([">", ">=", "<", "<=", "==", "!="]).unwrap();
            format!("{} {operator} {}", random_number(rng, depth), rng.choice([".a", "'2'", "1"]).unwrap())
        }
        _ => format!("{} ( {} )", rng.choice(["not", "!", ""]).unwrap(), random_expression(rng, depth - 1)),
    }
}

fn random_expression(rng: &mut Rng, depth: usize) -> String {
    let mut text = random_condition(rng, depth);
    for _ in 0..rng.usize(..3) {
        text +=
            &format!(" {} {}", rng.choice(["and", "&&", "or", "||"]).unwrap(), random_condition(rng, depth));
    }
    text
}

fn random_attributes(rng: &mut Rng) -> String {
    let numbers = ["0", "1", "2", "-3", "2.5", "1e1", "true", "false", r#""2""#];
    let mut fields = vec![
        r#""other": {"a": [1, "}"]}"#.to_owned(),
        format!(r#""word": "{}""#, rng.choice(["", "a", "b a b", "é"]).unwrap()),
        format!(r#""tags": {}"#, rng.choice(["[]", r#"["a"]"#, r#"["b", "", "é"]"#]).unwrap()),
    ];
    for name in ["a", "b", "c_1", "d-e", "a"] {
        fields.push(format!(r#""{name}": {}"#, rng.choice(numbers).unwrap()));
    }
    rng.shuffle(&mut fields);
    format!("{{{}}}", fields.join(", "))
}

#[test]
fn random_filters_keep_what_vsim_keeps_where_nothing_is_unknown() {
    const ITEMS: usize = 60;
    let server = Server::start();
    let mut client = server.client();
    if client.run("COMMAND INFO VSIM")[0].is_null() {
        assert!(!server_name().starts_with("Redis 8"), "{} should have vector sets", server_name());
        return not_tested(&format!("{} has no VSIM to compare FILTER with", server_name()));
    }
    let mut telling = 0;
    for mut rng in rounds(20) {
        client.run("FLUSHALL");
        for id in 0..ITEMS {
            client.run(&format!("ZADD all 0 {id}"));
            client.run(&format!("VADD vectors VALUES 2 1 {id} {id}"));
            if id > 0 {
                let attributes = random_attributes(&mut rng);
                client.run_all(
                    [format!("HSET products {id}"), format!("VSETATTR vectors {id}")]
                        .map(|line| (line, &attributes)),
                );
            }
        }
        for _ in 0..200 {
            let expression = random_expression(&mut rng, 2);
            let commands =
                ["RECO.TOPN all 99 ATTRS products FILTER", "VSIM vectors VALUES 2 1 1 COUNT 99 TRUTH FILTER"];
            let [ours, theirs] = commands.map(|command| {
                let mut ids: Vec<String> =
                    serde_json::from_value(client.run(&(command, &expression))).unwrap();
                ids.sort();
                ids
            });
            assert_eq!(ours, theirs, "{expression}");
            telling += usize::from((1..ITEMS - 1).contains(&ours.len()));
        }
    }
    assert!(telling > 1000, "only {telling} expressions told the items apart");
}
