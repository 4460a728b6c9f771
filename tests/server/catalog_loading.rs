//! `RECO.CATALOG.LOAD`: its report, its guards, patches, and the writes that are made while it runs.

use crate::helpers::catalogs::{SAMPLE, item, product_file, shop};
use crate::helpers::indexes::{assert_has, assert_same_data};
use crate::support::{Client, Server, wait_until};
use serde_json::{Value, json};

fn load(client: &mut Client, options: &str, file: &str) -> Result<Value, String> {
    client.attempt_map(&(format!("RECO.CATALOG.LOAD products f {options} DATA"), file))
}

/// Starts a load, makes the writes while it waits for its file, and gives its report.
fn load_around(client: &mut Client, options: &str, writes: &str, file: &str) -> Value {
    let job = client.map(&format!("RECO.CATALOG.LOAD products f {options} STREAM"))["job"].clone();
    client.run(&(format!("RECO.UPLOAD {job} 0"), file));
    client.run_each(writes);
    client.run(&(format!("RECO.UPLOAD {job} {}", file.len()), ""));
    client.finished(&job)
}

#[test]
fn the_report_gives_each_field_s_type_and_the_column_of_ids() {
    let server = Server::start();
    let mut client = Client::connect(server.port, 3);
    let file =
        "SKU,ID,In stock?,Regular price,Zip\nA-1,14,1,\"$1,299.00\",007\nA-2,15,0,ask,12\nA-3,16,1,3,N/A\n";
    let fields = json!({"sku": "text", "in_stock": "boolean", "regular_price": "number", "zip": "text"});
    let report = load(&mut client, "MAXBAD 40 DRYRUN", file).unwrap();
    assert_has(
        &report,
        json!({"status": "checked", "rows": 3, "bad": 1, "columns": ["ID"], "fields": fields}),
    );
    assert!(report.to_string().contains("ask") && client.int("DBSIZE") == 0, "{report}");

    let report = load(&mut client, "ID sku FIELDS zip,id TYPE Zip NUMBER", file).unwrap();
    assert_has(&report, json!({"status": "loaded", "columns": ["SKU"]}));
    assert_eq!(item(&mut client, "A-1"), json!({"id": 14, "zip": 7}));
}

#[test]
fn options_settle_a_file_s_encoding_its_ids_and_its_notation() {
    let server = Server::start();
    let mut client = server.client();
    let file = b"code;name;price;added;sent;sale;kinds\n7.0;Caf\xe9;1.299;01/02/2026;01/02/2026;1;a,b\n";
    let types = "TYPE price DECIMALCOMMA TYPE added DMY TYPE sent MDY TYPE sale BOOLEAN TYPE kinds LIST";
    client.run(&(
        format!("RECO.CATALOG.LOAD products f ID 1 ENCODING windows-1252 IDS INT {types} DATA"),
        file,
    ));
    let expected = json!({
        "name": "Café", "price": 1299, "added": "2026-02-01", "sent": "2026-01-02", "sale": true, "kinds": ["a", "b"],
    });
    assert_eq!(item(&mut client, "7"), expected);
}

#[test]
fn a_bad_file_changes_nothing_and_its_error_names_the_way_out() {
    let (_server, mut client) = shop();
    let digest = client.run("DEBUG DIGEST");
    let cases = [
        ("", SAMPLE.replace("Stock", "Qty"), "FIELDS"),
        ("", SAMPLE.replace(",2025-", ",spring ").replace(",2024-", ",fall "), r#"add TYPE "added" date"#),
        ("", SAMPLE.lines().take(4).map(|line| format!("{line}\n")).collect(), "MAXSHRINK"),
        ("", SAMPLE.replace("$24.00", "ask"), r#""ask" in the field "price""#),
        ("", "ID,Name,Category,Brand,Price,Stock,Added,Tags\n".into(), "no items"),
        ("FIELDS name,colour", SAMPLE.into(), "colour"),
        ("TYPE colour TEXT", SAMPLE.into(), "colour"),
        ("PATCH", "sku,stock\nA-1,5\n".into(), r#"add ID "sku""#),
        ("PATCH", "id,stock\n101,5\n102,many\n".into(), r#""many" in the field "stock""#),
        ("PATCH TYPE stock TEXT", "id,stock\n101,5\n".into(), "only a full load"),
        ("PATCH TTL 5", SAMPLE.into(), "TTL"),
        ("NOKEYS", SAMPLE.into(), "NOKEYS"),
    ];
    for (options, file, expected) in cases {
        let error = load(&mut client, options, &file).unwrap_err();
        assert!(error.contains(expected), "{options} {file}: {error}");
    }
    client.fails("RECO.CATALOG.LOAD missing products.csv PATCH", "no catalogue");
    client.fails("RECO.CATALOG.LOAD missing ../products.csv", "reco.data-dir");
    assert_eq!(client.run("DEBUG DIGEST"), digest);
}

#[test]
fn fields_drops_a_field_and_a_given_type_holds_for_later_loads() {
    let (_server, mut client) = shop();
    load(&mut client, "FIELDS name,stock TYPE stock TEXT", SAMPLE).unwrap();
    client.fails("RECO.COUNT products FILTER .price", "no field");
    load(&mut client, "", SAMPLE).unwrap();
    assert_has(&item(&mut client, "101"), json!({"stock": "12", "price": 6.5}));
}

#[test]
fn a_later_file_is_read_as_the_last_one_was_where_it_leaves_that_open() {
    let server = Server::start();
    let mut client = server.client();
    let header = "id\tprice\tadded\ttags\tmodel\tbrand\n";
    let first = "1\t12,5\t31/01/2026\ta, b\tA1\tOak\n2\n";
    let second = "1\t1.299\t01/02/2026\tc, d\t123\tOak | Co\n2\t\t\tx|y\n";
    for lines in [first, second] {
        load(&mut client, "", &format!("{header}{lines}")).unwrap();
    }
    let expected = json!({"price": 1299, "added": "2026-02-01", "tags": ["c", "d"], "model": "123", "brand": "Oak | Co"});
    assert_eq!(item(&mut client, "1"), expected);
    load(&mut client, "PATCH", "id,price\n1,1.199\n").unwrap();
    assert_has(&item(&mut client, "1"), json!({"price": 1199}));

    client.run("DEL products");
    let with_variants = "{\"id\":1,\"variants\":[{\"price\":2}]}\n";
    load(&mut client, "", &format!("{with_variants}{{\"id\":2,\"variants\":[]}}\n")).unwrap();
    load(&mut client, "MAXSHRINK 100", with_variants).unwrap();
}

#[test]
fn a_patch_by_another_column_is_refused_although_some_of_its_values_are_ids() {
    let server = Server::start();
    let mut client = server.client();
    load(&mut client, "", "ID,SKU,Stock\n1,100,5\n2,200,5\n100,300,5\n").unwrap();
    for file in ["SKU,Stock\n100,0\n", "code,Stock\n100,0\n200,0\n300,0\n"] {
        assert!(load(&mut client, "PATCH", file).unwrap_err().contains("add ID"), "{file}");
    }
    assert_eq!(load(&mut client, "PATCH", "product_id,Stock\n1,0\n2,0\n3,0\n").unwrap()["written"], 3);
}

#[test]
fn a_field_that_no_full_file_had_is_kept_for_the_items_that_remain() {
    let (_server, mut client) = shop();
    load(&mut client, "PATCH", "id,margin\n101,0.25\n402,0.5\n").unwrap();
    client.run_each(
        r#"RECO.CATALOG.INCR products 101 views 7; RECO.CATALOG.SET products 101 {"stock":0} extra {}"#,
    );
    load(&mut client, "", &SAMPLE.replace("402,", "403,")).unwrap();
    assert_has(&item(&mut client, "101"), json!({"margin": 0.25, "views": 7, "stock": 12}));
    assert_eq!(client.run("RECO.TOPN products 9 BY margin"), json!(["101"]));
    assert_eq!(client.run("RECO.CATALOG.GET products 402 extra"), json!([null, null]));
}

#[test]
fn a_patch_sets_only_its_own_fields_of_its_own_items() {
    let (_server, mut client) = shop();
    let untouched = item(&mut client, "201");
    let report = load(&mut client, "PATCH", "Stock,id\n0,101\n3,102\n,103\n1,new\n").unwrap();
    assert_has(&report, json!({"status": "loaded", "rows": 4, "written": 3}));
    assert_has(&item(&mut client, "101"), json!({"stock": 0, "name": "Green tea"}));
    assert_eq!(item(&mut client, "103").get("stock"), None);
    assert_eq!([item(&mut client, "new"), item(&mut client, "201")], [json!({"stock": 1}), untouched]);

    load(&mut client, "PATCH", "{\"id\":101,\"price\":7}\n{\"id\":102,\"stock\":null}\n").unwrap();
    assert_has(&item(&mut client, "101"), json!({"stock": 0, "price": 7}));
    assert_has(&item(&mut client, "102"), json!({"price": 4.5}));
    assert_eq!(item(&mut client, "102").get("stock"), None);
}

#[test]
fn a_ttl_is_renewed_by_each_full_load_and_by_nothing_else() {
    let (_server, mut client) = shop();
    assert_eq!(client.int("TTL products"), -1);
    load(&mut client, "TTL 5000", SAMPLE).unwrap();
    client.run_each("EXPIRE products 100; RECO.CATALOG.INCR products 101 stock 1");
    load(&mut client, "PATCH", SAMPLE).unwrap();
    assert!((1..=100).contains(&client.int("TTL products")));
    load(&mut client, "", SAMPLE).unwrap();
    assert!(client.int("TTL products") > 4000);
    load(&mut client, "TTL 0", SAMPLE).unwrap();
    assert_eq!(client.int("TTL products"), -1);
}

#[test]
fn writes_made_while_a_load_runs_come_after_its_file() {
    let writes = r#"RECO.CATALOG.INCR products 101 stock -2; RECO.CATALOG.INCR products 101 views 1;
        RECO.CATALOG.SET products 102 {"price":1} new {"stock":5}; RECO.CATALOG.REM products 103 201;
        RECO.CATALOG.SET products 201 {"stock":1}"#;
    for options in ["", "PATCH"] {
        let (server, mut client) = shop();
        let replica = server.replica();
        client.run("RECO.CATALOG.INCR products 101 views 10");
        let file = SAMPLE.replace(",12,", ",50,").replace("Jasmine", "Rose");
        assert_eq!(load_around(&mut client, options, writes, &file)["status"], "loaded");
        assert_has(&item(&mut client, "101"), json!({"stock": 48, "views": 11}));
        assert_has(&item(&mut client, "102"), json!({"name": "Rose tea", "price": 1}));
        let others = client.run("RECO.CATALOG.GET products new 103 201");
        assert_eq!(others, json!([r#"{"stock":5}"#, null, r#"{"stock":1}"#]));
        assert_same_data(&server, &replica);
    }
}

#[test]
fn a_load_that_would_lose_a_write_is_refused() {
    let (_server, mut client) = shop();
    let report =
        load_around(&mut client, "TYPE stock TEXT", "RECO.CATALOG.INCR products 101 stock 1", SAMPLE);
    assert!(report["error"].as_str().unwrap().contains("would be lost"), "{report}");
    assert_has(&item(&mut client, "101"), json!({"stock": 13}));
    assert_has(&client.map("RECO.INFO products"), json!({"staged_items": 0}));
}

#[test]
fn a_large_load_switches_at_once_and_loses_no_write_in_any_phase() {
    let server = Server::with("reco.slice-micros 100");
    let (replica, mut client) = (server.replica(), server.client());
    load(&mut client, "", &product_file(0..30_000, 0)).unwrap();
    client.run_all((0..30_000).step_by(3).map(|id| format!("RECO.CATALOG.INCR products p{id} views 1")));
    server.put("next.csv", product_file(10_000..45_000, 0));
    let job = client.map("RECO.CATALOG.LOAD products next.csv ASYNC")["job"].clone();
    let mut rounds = 0;
    while client.map(&format!("RECO.JOBS {job}"))["phase"] != "done" {
        rounds += 1;
        let write = format!(
            "RECO.CATALOG.INCR products p15000 stock 1; RECO.CATALOG.INCR products p15000 views 1;
             RECO.CATALOG.SET products new{rounds} {{}}; RECO.COUNT products"
        );
        let count = client.run_each(&write)[3].as_i64().unwrap() - rounds;
        assert!(count == 30_000 || count == 35_000, "{count}");
    }
    assert_eq!(client.finished(&job)["status"], "loaded");
    assert_has(&item(&mut client, "p15000"), json!({"stock": rounds, "views": 1 + rounds}));
    assert_eq!(client.int("RECO.COUNT products"), 35_000 + rounds);
    assert_eq!(client.int("RECO.COUNT products BY views"), 6_666);
    assert_same_data(&server, &replica);
}

#[test]
fn a_large_load_that_is_disturbed_while_it_stages_leaves_nothing_behind() {
    let mut server = Server::with("reco.slice-micros 100\nappendonly yes\nappendfsync always");
    let replica = server.replica();
    server.put("large.csv", product_file(0..150_000, 0));
    let start_staging = |client: &mut Client| {
        client.run("DEL products");
        load(client, "", &product_file(0..10, 0)).unwrap();
        let job = client.map("RECO.CATALOG.LOAD products large.csv ASYNC")["job"].clone();
        wait_until("it is staging, or past that", || {
            let info = client.map("RECO.INFO products");
            info["staged_items"] != 0 || info["items"] != 10
        });
        job
    };
    // On a busy machine, a load can end before it is disturbed. It is then tried again.
    let mut client = server.client();
    for (disturbance, items) in [("RECO.CANCEL @", 10), ("DEL products", 0), ("DEBUG RELOAD", 10)] {
        wait_until("a load has been disturbed", || {
            let job = start_staging(&mut client);
            let was_taken = client.attempt(&disturbance.replace('@', &job.to_string())).is_ok();
            client.finished(&job)["status"] != "loaded" && was_taken
        });
        assert_eq!(client.int("RECO.COUNT products"), items, "{disturbance}");
        assert_same_data(&server, &replica);
    }

    // A replica that joins part-way gets the first records in its RDB, and the others after that.
    let late = Server::start();
    let job = start_staging(&mut client);
    late.follow(&server);
    assert_eq!(client.finished(&job)["status"], "loaded");
    assert_same_data(&server, &late);

    wait_until("a restart has cut a load short", || {
        start_staging(&mut server.client());
        server.restart();
        server.client().map("RECO.INFO products")["staged_items"] != 0
    });
    let mut client = server.client();
    assert_eq!(client.int("RECO.COUNT products"), 10);
    client.run("RECO.CATALOG.LOAD products large.csv");
    assert_has(&client.map("RECO.INFO products"), json!({"items": 150_000, "staged_items": 0}));
}
