//! `TOPN`, `RANK`, `MRANK` and `AROUND`.

use crate::support::{Client, Server, random::rounds};
use serde_json::{Value, json};

/// The list as `[id, score, rank]` from one end, ranked the slow and obvious way.
fn ranked(list: &[(String, f64)], bottom: bool, ties: &str) -> Vec<Value> {
    let list: Vec<_> = if bottom { list.iter().rev().collect() } else { list.iter().collect() };
    let starts_run = |at: &usize| *at == 0 || list[*at].1 != list[*at - 1].1;
    let rank = |at: usize| match ties {
        "SHARED" => (0..=at).rfind(starts_run).unwrap(),
        "DENSE" => (1..=at).filter(starts_run).count(),
        _ => at,
    };
    list.iter().enumerate().map(|(at, (id, score))| json!([id, score, rank(at)])).collect()
}

#[test]
fn random_queries_agree_with_a_brute_force_oracle_on_every_kind_of_list() {
    let server = Server::with("zset-max-listpack-entries 20");
    let mut client = Client::connect(server.port, 3);
    for mut rng in rounds(60) {
        let is_sorted_set = rng.bool();
        let mut list: Vec<_> = (0..rng.usize(1..90))
            .map(|_| (rng.u8(..120).to_string(), f64::from(rng.i8(-3..6)) / 4.0))
            .collect();
        client.run_all(
            ["FLUSHALL", "SADD set 1 2 3 50 60", "HSET hash 4 x 5 x 70 x", "ZADD zset 1 6 1 7 1 80"]
                .map(String::from),
        );
        let names = if is_sorted_set {
            list = list.into_iter().collect::<std::collections::HashMap<_, _>>().into_iter().collect();
            list.sort_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
            client.run_all(list.iter().map(|(id, score)| format!("ZADD z {score} {id}")));
            vec![("z", "")]
        } else {
            let joined =
                |entry: fn(&(String, f64)) -> String, by| list.iter().map(entry).collect::<Vec<_>>().join(by);
            client.run(&(
                "RECO.LOADI2I f a DATA",
                format!("1\tx\t{}", joined(|(id, score)| format!("{id}:{score}"), ",")),
            ));
            client.run(&(
                "SET python",
                format!("[{}]", joined(|(id, score)| format!("[{id}, {score:?}]"), ", ")),
            ));
            vec![("item:similar:a:1", ""), ("reco:i2i:a", "OF 1"), ("python", "")]
        };
        for _ in 0..30 {
            let (key, row) = names[rng.usize(..names.len())];
            let (bottom, ties) =
                (rng.bool(), ["", "SHARED", "DENSE"][rng.usize(..if is_sorted_set { 2 } else { 3 })]);
            let (all, order) =
                (ranked(&list, bottom, ties), format!("{ties} {row} {}", if bottom { "BOTTOM" } else { "" }));
            let ids: Vec<_> = (0..25).map(|_| rng.u8(..120).to_string()).collect();
            let is_in = |entry: &Value, ids: &str| ids.split(' ').any(|id| entry[0] == id);
            let (mut kept, mut filters, named) = (all.clone(), String::new(), ids.join(" "));
            type Test<'a> = &'a dyn Fn(&Value) -> bool;
            let choices: [(String, Test); 6] = [
                ("MINSCORE 0.25".into(), &|entry| entry[1].as_f64() >= Some(0.25)),
                (format!("AMONG 25 {named}"), &|entry| is_in(entry, &named)),
                ("EXCLUDE 2 10 11 EXCLUDE 1 12".into(), &|entry| !is_in(entry, "10 11 12")),
                ("NOTIN set NOTIN hash NOTIN none".into(), &|entry| !is_in(entry, "1 2 3 50 60 4 5 70")),
                ("NOTIN zset".into(), &|entry| !is_in(entry, "6 7 80")),
                ("IN set".into(), &|entry| is_in(entry, "1 2 3 50 60")),
            ];
            for (words, passes) in choices.iter().filter(|_| rng.u8(..6) == 0) {
                filters += &format!(" {words}");
                kept.retain(|entry| passes(entry));
            }
            let (count, offset) = (rng.usize(..40), [0, 2, 35][rng.usize(..3)]);
            let query = format!("RECO.TOPN {key} {count} {filters} OFFSET {offset} WITHRANKS {order}");
            assert_eq!(
                client.run(&query),
                kept.into_iter().skip(offset).take(count).collect::<Value>(),
                "{query}"
            );

            let place = |id: &String| all.iter().position(|entry| entry[0] == *id);
            let rank = |id| place(id).map(|at| json!([all[at][2], all[at][1], all.len()]));
            let ranks = client.run(&format!("RECO.MRANK {key} 25 {named} WITHTOTAL WITHSCORE {order}"));
            assert_eq!(ranks, ids.iter().map(rank).collect::<Value>());
            assert_eq!(client.run(&format!("RECO.RANK {key} {} {order}", ids[0])), ranks[0][0]);
            let window =
                place(&ids[0]).map_or(&[][..], |at| &all[at.saturating_sub(3)..all.len().min(at + 4)]);
            assert_eq!(client.run(&format!("RECO.AROUND {key} {} 3 {order}", ids[0])), json!(window));
        }
    }
}

#[test]
fn replies_have_the_shape_of_each_protocol() {
    let server = Server::start();
    let (mut two, mut three) = (server.client(), Client::connect(server.port, 3));
    two.run_all(
        [r#"SET row [[1,0.8567],["2",3.0]]"#, "SET ids [5,6]", "ZADD z inf a 1 7 -inf b"].map(String::from),
    );
    assert_eq!(two.run("RECO.TOPN row 5 WITHSCORES"), json!(["1", "0.8567", "2", "3"]));
    assert_eq!(three.run("RECO.TOPN row 5 WITHSCORES"), json!([["1", 0.8567], ["2", 3.0]]));
    assert_eq!(two.run("RECO.TOPN row 5 JSON"), r#"[[1,0.8567],["2",3.0]]"#);
    assert_eq!(two.run("RECO.TOPN ids 5 WITHRANKS SHARED"), json!([["5", null, 0], ["6", null, 1]]));
    assert_eq!(two.run("RECO.TOPN z 2 JSON"), r#"[["a",null],[7,1.0]]"#);
    assert_eq!(two.run("RECO.MRANK z 2 a b SHARED WITHSCORE"), json!([[0, "inf"], [2, "-inf"]]));
    assert_eq!(
        two.run_all(
            ["RECO.TOPN none 5 JSON", "RECO.TOPN none 5 OF 1", "RECO.RANK none a WITHSCORE"]
                .map(String::from)
        ),
        [json!("[]"), json!([]), json!(null)]
    );
}

#[test]
fn reading_leaves_a_short_string_as_it_was_encoded() {
    let server = Server::start();
    let mut client = server.client();
    for len in 1..100 {
        client.run(&format!("SET k [{}]", vec!["1"; len].join(",")));
        let encoding = client.run("OBJECT ENCODING k");
        assert_eq!(client.run("RECO.TOPN k 1"), json!(["1"]));
        assert_eq!(client.run("OBJECT ENCODING k"), encoding);
    }
}

#[test]
fn errors_name_what_is_at_fault() {
    let server = Server::start();
    let mut client = server.client();
    client.run_all(
        ["SET text hello", "SET number 7", "SET row [1]", "ZADD z 1 a", "RPUSH list a"].map(String::from),
    );
    client.run(&("RECO.LOADI2I f a DATA", "1\tx\t2:1"));
    for query in ["text 1", "number 1", "list 1", "reco:i2i:a 1", "row 1 OF 1", "z 1 OF 1", "none 1 IN text"]
    {
        client.fails(&format!("RECO.TOPN {query}"), "WRONGTYPE");
    }
    let faults = [
        ("-1", "n must"),
        ("1 BOTTOM BOTTOM", "BOTTOM"),
        ("1 JSON WITHRANKS", "JSON"),
        ("1 WITHRANKS SHARED DENSE", "DENSE"),
        ("1 SHARED", "WITHRANKS"),
        ("1 MINSCORE nan", "MINSCORE"),
        ("1 EXCLUDE 2 a", "EXCLUDE"),
        ("1 OF", "OF"),
        ("1 香", "香"),
    ];
    for (options, fault) in faults {
        client.fails(&format!("RECO.TOPN none {options}"), fault);
    }
    client.fails("RECO.RANK z none DENSE", "DENSE");
    client.fails(&format!("RECO.TOPN z 1 {}", "IN z ".repeat(65)), "at most 64");
    assert_eq!(
        client.run("COMMAND GETKEYS RECO.TOPN k 1 EXCLUDE 2 IN x NOTIN a OF IN IN b"),
        json!(["k", "a", "b"])
    );
}

#[test]
fn a_plain_top_n_replies_as_one_with_an_option_does() {
    let server = Server::start();
    let mut client = server.client();
    let rows = "1,2,0.5\n1,3,0.0001\n1,4,0\n2,a\u{e9},1\n2,12345678,-0.25\n3,5,0.123456789\n4,6,1\n";
    client.run(&("RECO.LOAD scored f ROWPREFIX row: LAYOUT PAIRS DATA", rows));
    client.run(&("RECO.LOAD bare f ROWPREFIX bare: LAYOUT LISTS DATA", "1\t7,8,9\n2\tx,y\n"));
    client.run_each(
        "SET python [[1,0.50],[2,1e-3],[3,NaN]]; SET broken [1,2,3x]; ZADD zset 1 a 2.5 b;
         RECO.BOARD.ADD plain 3 a -0 b 2.5 c 1e15 d -inf e; RECO.BOARD.CREATE whole INT; RECO.BOARD.ADD whole 7 a;
         RECO.BOARD.CREATE empty; RECO.LIVE.ADD live 2 SEEDS 1 1",
    );
    let keys = "row:1 row:2 row:3 row:4 bare:1 bare:2 python broken zset plain whole empty missing scored";
    let mut lists: Vec<_> = keys.split(' ').map(|key| (key, String::new())).collect();
    for index in ["scored", "bare", "live"] {
        lists.extend((1..=5).map(|row| (index, format!("OF {row}"))));
    }
    for mut client in [2, 3].map(|protocol| Client::connect(server.port, protocol)) {
        for (key, row) in &lists {
            for count in [1, 2, 3, 100] {
                for form in ["", "withscores", "JSON"] {
                    let plain = format!("RECO.TOPN {key} {count} {row} {form}");
                    assert_eq!(
                        client.attempt(&plain),
                        client.attempt(&format!("{plain} OFFSET 0")),
                        "{plain}"
                    );
                }
            }
        }
    }
    assert_eq!(
        client.run("RECO.TOPN plain 3 WITHSCORES"),
        json!(["d", "1000000000000000", "a", "3", "c", "2.5"])
    );
}
