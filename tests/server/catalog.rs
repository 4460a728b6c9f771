//! Catalogues: the commands for single items, and the reads that name a catalogue.

use crate::helpers::catalogs::{item, shop};
use crate::helpers::indexes::assert_has;
use crate::support::{Client, Server};
use serde_json::json;

#[test]
fn set_merges_fields_and_creates_what_is_missing() {
    let server = Server::start();
    let mut client = server.client();
    let first = r#"{"Price":1.5,"tags":["a",7],"added":"2026-01-31","ean":9007199254740993,"sale":true}"#;
    assert_eq!(client.run(&format!("RECO.CATALOG.SET products a {first} b {{}}")), 2);
    assert_eq!(client.run(r#"RECO.CATALOG.SET products a {"PRICE":2,"sale":null,"name":"\"茶\""}"#), 0);
    let merged = json!({"price": 2, "tags": ["a", "7"], "added": "2026-01-31", "ean": 9007199254740993_i64, "name": "\"茶\""});
    assert_eq!(item(&mut client, "a"), merged);
    assert_eq!(client.run("RECO.CATALOG.GET products b c"), json!(["{}", null]));
    let fields = json!({"price": "number", "tags": "list", "added": "date", "ean": "number", "sale": "boolean", "name": "text"});
    assert_has(
        &Client::connect(server.port, 3).map("RECO.INFO products"),
        json!({"type": "catalog", "items": 2, "fields": fields, "loaded_at": null}),
    );
    assert_eq!(client.run_each("RECO.CATALOG.REM products a a c; RECO.CATALOG.REM missing a"), [1, 0]);
    assert_eq!(client.run_each("RECO.CATALOG.GET missing a; EXISTS missing"), [json!([null]), json!(0)]);
}

#[test]
fn a_refused_write_changes_nothing() {
    let (_server, mut client) = shop();
    client.run_each("RECO.CATALOG.INCR products 101 big 18446744073709551615; SET text hello");
    let digest = client.run("DEBUG DIGEST");
    let good = r#"SET products new {"fresh":1} 101 {"stock":1}"#;
    let many_fields: Vec<_> = (0..1000).map(|number| format!("\"f{number}\":1")).collect();
    let cases = [
        (format!(r#"{good} 102 {{"stock":"3"}}"#), r#"the field "stock" of the item "102" must be a number"#),
        (format!(r#"{good} 102 {{"fresh":true}}"#), "must be a number, not a boolean"),
        (format!(r#"{good} 102 {{"added":"soon"}}"#), "must be a date such as"),
        (format!(r#"{good} 102 {{"size":{{"w":1}}}}"#), "must be a finite number, a text"),
        (format!(r#"{good} 102 {{"?":1}}"#), "needs a letter or a digit"),
        (format!("{good} 102 {{{}}}", many_fields.join(",")), "at most 1000 fields"),
        (format!("{good} 102 [1]"), "must be a JSON object"),
        (format!("{good} {} {{}}", "x".repeat(513)), "1 to 512 bytes"),
        (format!("{good} 102"), "each id needs a JSON object"),
        ("SET missing a {".into(), "must be a JSON object"),
        ("INCR products 101 name 1".into(), "must be a text, not a number"),
        ("INCR products 101 big 1".into(), "would overflow"),
        ("INCR missing 101 stock nan".into(), "finite number"),
        ("SET text a {}".into(), "WRONGTYPE"),
        ("INCR text a n 1".into(), "WRONGTYPE"),
        ("REM text a".into(), "WRONGTYPE"),
        ("GET text a".into(), "WRONGTYPE"),
        ("LOAD text products.csv".into(), "WRONGTYPE"),
    ];
    for (command, expected) in cases {
        client.fails(&format!("RECO.CATALOG.{command}"), expected);
    }
    assert_eq!(client.run("DEBUG DIGEST"), digest);
}

#[test]
fn incr_is_exact_and_counts_an_absent_number_as_zero() {
    let server = Server::start();
    let mut client = Client::connect(server.port, 3);
    let sums = [("n 9007199254740992", json!(9007199254740992_i64)), ("N 1", json!(9007199254740993_i64))];
    for (arguments, expected) in
        sums.into_iter().chain([("price 0.1", json!(0.1)), ("price 0.2", json!(0.3))])
    {
        assert_eq!(client.run(&format!("RECO.CATALOG.INCR products a {arguments}")), expected);
    }
    assert_eq!(item(&mut client, "a"), json!({"n": 9007199254740993_i64, "price": 0.3}));
}

#[test]
fn a_mistaken_field_or_comparison_is_an_error_whatever_the_list_holds() {
    let (_server, mut client) = shop();
    let cases = [
        ("FILTER .stok>0", r#"no field "stok"; the nearest is "stock""#),
        ("FACTOR .prize", r#"the nearest is "price""#),
        ("PERFIELD brnad 2", r#"the nearest is "brand""#),
        ("FILTER .id==101", "use AMONG or EXCLUDE"),
        ("FILTER .price=='cheap'", "can never"),
        ("FILTER .tags=='gift'", "can never"),
        ("FILTER .added>='01/01/2027'", "write a date as"),
        ("ELSE products BY name", "BY needs a number"),
        ("ELSE products OF 101 ALIKE brand,colour", r#"no field "colour""#),
    ];
    for (options, expected) in cases {
        client.fails(&format!("RECO.RECOMMEND missing {options} ATTRS products"), expected);
    }
    client.fails("RECO.TOPN products 3", "name a field with BY");
    client.fails("RECO.TOPN products 3 ALIKE brand", "ALIKE needs OF");
    client.fails("RECO.TOPN products 3 BY price OF 101", "cannot be used with OF");
    client.run("ZADD z 1 a");
    client.fails("RECO.TOPN z 3 BY price", "WRONGTYPE");
    assert_eq!(client.run("RECO.TOPN missing 3 BY price FILTER .stock"), json!([]));
}

#[test]
fn by_makes_a_ranked_list_for_every_list_command() {
    let (_server, mut client) = shop();
    client.run(r#"RECO.CATALOG.SET products 100 {"price":3} 999 {"stock":1}"#);
    let cases = [
        ("TOPN products 3 BY added FILTER .stock>0", json!(["401", "302", "202"])),
        ("TOPN products 4 BY Price ASC JSON", json!("[[302,2.0],[301,2.2],[100,3.0],[202,3.0]]")),
        ("TOPN products 2 BY price MAXSCORE 3", json!(["100", "202"])),
        ("TOPN products 2 BY price BOTTOM OFFSET 2", json!(["202", "100"])),
        ("TOPN products 1 BY added WITHSCORES", json!(["402", "1767052800000"])),
        ("TOPN products 1 BY price ASC OFFSET 2 WITHATTRS", json!([["100", r#"{"price":3}"#]])),
        ("RANK products 202 BY price ASC SHARED WITHTOTAL", json!([2, 10])),
        ("MRANK products 2 999 103 BY price ASC DENSE", json!([null, 3])),
        ("AROUND products 402 1 BY price", json!([["402", "31", 0], ["201", "24", 1]])),
        ("COUNT products", json!(11)),
        ("COUNT products BY price MINSCORE 19", json!(3)),
        ("COUNT products FILTER 'gift'in.tags&&age(.added)>0", json!(4)),
        (
            "RECOMMEND products BY price ASC PERFIELD brand 1 FILTER .stock COUNT 3",
            json!(["302", "202", "102"]),
        ),
    ];
    for (call, expected) in cases {
        assert_eq!(client.run(&format!("RECO.{call}")), expected, "{call}");
    }
    client.run_each(r#"ZADD z 1 101 2 gone 3 402; HSET other 101 {"n":1}"#);
    assert_eq!(client.run("RECO.TOPN z 9 IN products"), json!(["402", "101"]));
    assert_eq!(client.run("RECO.TOPN z 9 NOTIN products"), json!(["gone"]));
    assert_eq!(client.run("RECO.TOPN products 9 BY price ATTRS other FILTER .n"), json!(["101"]));
}

#[test]
fn alike_gives_an_item_neighbours_as_soon_as_it_is_added() {
    let (server, mut client) = shop();
    client.run(r#"RECO.CATALOG.SET products new {"category":"tea","brand":"Own","stock":1}"#);
    let [tea, own] = [5.0, 4.0].map(|holders: f64| (10.0 / holders).ln_1p());
    let row =
        Client::connect(server.port, 3).run("RECO.TOPN products 4 OF new ALIKE category,brand WITHSCORES");
    for (at, (id, score)) in
        [("103", own + tea), ("301", own), ("302", own), ("101", tea)].into_iter().enumerate()
    {
        assert!(row[at][0] == id && (row[at][1].as_f64().unwrap() - score).abs() < 1e-12, "{row}");
    }
    let page =
        "RECO.RECOMMEND missing OF new ELSE products OF new ALIKE category,brand FILTER .stock>0 COUNT 2";
    assert_eq!(client.run(page), json!(["103", "302"]));
    assert_eq!(
        client.run("RECO.RECOMMEND products SEEDS 2 101 201 ALIKE tags COUNT 2"),
        json!(["102", "401"])
    );
    assert_eq!(client.run("RECO.TOPN products 4 OF unknown ALIKE brand"), json!([]));
}

#[test]
fn a_scan_gives_each_item_once_while_others_come_and_go() {
    let (_server, mut client) = shop();
    let (mut cursor, mut seen) = ("0".to_owned(), Vec::new());
    while cursor != "0" || seen.is_empty() {
        let page = client.run(&format!("RECO.SCAN products {cursor} COUNT 2"));
        cursor = page[0].as_str().unwrap().into();
        for pair in page[1].as_array().unwrap() {
            let id = pair[0].as_str().unwrap();
            assert_eq!(client.run(&format!("RECO.CATALOG.GET products {id}"))[0], pair[1]);
            client.run_each(&format!("RECO.CATALOG.REM products {id}; RECO.CATALOG.SET products 0{id} {{}}"));
            seen.push(id.to_owned());
        }
    }
    assert_eq!(seen.join(" "), "101 102 103 201 202 301 302 401 402");
    client.fails("RECO.SCAN products 7", "is not a cursor");
}
