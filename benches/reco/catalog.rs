//! A catalogue of 300,000 products, against a hash of JSON, SQLite and Python, and then one of ten times the size.

use crate::blend::{recommend_under, shoppers};
use crate::figures::{compare, relate, state};
use crate::measure::{MB, RUNS, Workload, cpu_micros, longest_hold, median, seconds};
use crate::products::{CATEGORIES, Product, add_lists, csv, in_sqlite, products};
use crate::social::fill;
use crate::support::{Client, Server};
use rusqlite::{Connection, Params, Statement};
use serde_json::json;
use std::process::Command;

const PRODUCTS: usize = 300_000;
const PAGE: usize = 24;
/// The prefix of the keys of the tenfold shop.
const LARGE: &str = "large:";

pub fn run() {
    let (server, usual) = (Server::start(), products(PRODUCTS));
    loads(&server, &usual);
    add_lists(&server, "", &usual);
    blends(&server);
    state("the slowest of 50 category pages of 24", slowest_category_page(&server, "", true), "ms");
    against_sqlite(&server, &usual);
    writes(&server, &usual);
    tenfold(&server);
}

fn used_memory(client: &mut Client) -> f64 {
    std::thread::sleep(std::time::Duration::from_millis(300));
    client.stat("used_memory") / MB
}

fn loads(server: &Server, products: &[Product]) {
    let mut client = server.client();
    server.put("products.csv", csv(products));
    let python = std::env::var("RECO_PYTHON").expect("run this through `make bench`");
    let mut importer = Command::new(python);
    importer.arg("benches/catalog_loader.py").arg(server.port.to_string());
    importer.arg(server.file("products.csv")).arg("hash");
    let (mut ours, mut theirs, mut memory) = (Vec::new(), Vec::new(), [0.0; 2]);
    for _ in 0..RUNS {
        client.run("DEL products hash");
        let empty = used_memory(&mut client);
        ours.push(seconds(|| _ = client.run("RECO.CATALOG.LOAD products products.csv")));
        let loaded = used_memory(&mut client);
        theirs.push(seconds(|| assert!(importer.status().unwrap().success())));
        memory = [loaded - empty, used_memory(&mut client) - loaded];
    }
    for some in products.chunks(1000) {
        let ids = some.iter().map(|product| &product.id[..]).collect::<Vec<_>>().join(" ");
        assert_eq!(
            client.run(&format!("RECO.CATALOG.GET products {ids}")),
            client.run(&format!("HMGET hash {ids}"))
        );
    }
    compare("a load, against pipelined Python that fills the hash", &ours, &theirs, "s");
    compare("memory, against the hash", memory[0], memory[1], "MB");
}

fn blend(prefix: &str, seeds: &[String], rules: &str) -> String {
    recommend_under(prefix, seeds, &format!("MERGE SUM WITHSCORES {rules}"))
}

fn rules(key: &str, factor: &str) -> String {
    format!("ATTRS {key} FILTER .stock>0 FACTOR {factor} PERFIELD brand 2")
}

fn blends(server: &Server) {
    let (mut client, shoppers) = (server.client(), shoppers());
    let workload = |rules: &str| Workload::of(shoppers.iter().map(|seeds| blend("", seeds, rules)));
    let factors = [
        ("1+.margin", "40 lists with a filter, a cap and a `FACTOR` for the margin, against the hash"),
        ("1+.stock/100", "the same with a `FACTOR` for the stock, which has a long tail"),
        ("0.5**(age(.added)/365)", "the same with a `FACTOR` that halves with each year of age"),
    ];
    for (number, (factor, what)) in factors.into_iter().enumerate() {
        let [ours, theirs] = ["products", "hash"].map(|key| rules(key, factor));
        for seeds in &shoppers[..200] {
            // An age moves on between two calls, so only the ids are compared.
            let mut ids = |rules| client.run(&blend("", seeds, rules).replace("WITHSCORES", ""));
            assert_eq!(ids(&ours), ids(&theirs));
        }
        let [ours, theirs, plain] = cpu_micros(server, [&workload(&ours), &workload(&theirs), &workload("")]);
        compare(what, &ours, &theirs, "µs");
        if number == 0 {
            relate("the same, over the blend with no rules", &ours, &plain, "µs");
        }
    }
}

/// The wall time of the slowest category's page of best sellers, in milliseconds. Each is the median of nine calls.
fn slowest_category_page(server: &Server, prefix: &str, is_hash_the_same: bool) -> f64 {
    let mut client = server.client();
    let mut time_of = |category| {
        let filter = format!("FILTER .category==$c&&.stock>0 PARAM c category{category}");
        let page = format!("RECO.TOPN {prefix}best {PAGE} ATTRS {prefix}products {filter}");
        let passing = client.int(&format!("RECO.COUNT {prefix}products {filter}")) as usize;
        assert_eq!(client.run(&page).as_array().unwrap().len(), passing.min(PAGE));
        if is_hash_the_same {
            client.run("CONFIG SET reco.max-filter-steps 100000000");
            assert_eq!(client.run(&page), client.run(&page.replace("products", "hash")));
            client.run("CONFIG SET reco.max-filter-steps 1000000");
        }
        median((0..9).map(|_| 1e3 * seconds(|| _ = client.run(&page))).collect())
    };
    (0..CATEGORIES).map(&mut time_of).fold(0.0, f64::max)
}

fn ids_from(statement: &mut Statement, parameters: impl Params) -> Vec<String> {
    statement.query_map(parameters, |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

/// Makes the best SQL for a page of `ALIKE category,brand`: the items that share both values, then those that share
/// only the rarer one, and then the others, each from an index and only as far as needed.
fn alike_in_sql(database: &Connection) -> impl FnMut(&str) -> Vec<String> {
    let prepare = |sql: &str| database.prepare(sql).unwrap();
    let mut seed = prepare(
        "select category, brand, (select items from counts where value = category) < (select items from counts where \
         value = brand) from products where id = ?",
    );
    let tier = |condition| {
        prepare(&format!("select id from products where {condition} and id != ?3 order by id limit ?4"))
    };
    let mut tiers =
        ["category = ?1 and brand = ?2", "category = ?1 and brand != ?2", "category != ?1 and brand = ?2"]
            .map(tier);
    move |id| {
        let (category, brand, is_category_rarer): (String, String, bool) =
            seed.query_row([id], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?))).unwrap();
        let mut page = Vec::new();
        for tier in if is_category_rarer { [0, 1, 2] } else { [0, 2, 1] } {
            if page.len() < PAGE {
                page.extend(ids_from(&mut tiers[tier], (&category, &brand, id, (PAGE - page.len()) as i64)));
            }
        }
        page
    }
}

fn newest(prefix: &str) -> Vec<String> {
    vec![format!("RECO.TOPN {prefix}products {PAGE} BY added FILTER .stock>0")]
}

fn newest_in_categories(prefix: &str) -> Vec<String> {
    let filter = "FILTER .category==$c&&.stock>0 PARAM c category";
    (0..CATEGORIES)
        .map(|number| format!("RECO.TOPN {prefix}products {PAGE} BY added {filter}{number}"))
        .collect()
}

fn alike(prefix: &str) -> Vec<String> {
    let seeds = (0..2000).map(|number| crate::data::item(149 * number));
    seeds.map(|seed| format!("RECO.TOPN {prefix}products {PAGE} ALIKE category,brand OF {seed}")).collect()
}

/// Compares calls with a function that answers the same from each call's last word, in the benchmark's own process.
fn compare_with_sql(
    server: &Server,
    what: &str,
    calls: &[String],
    mut in_sql: impl FnMut(&str) -> Vec<String>,
) {
    let mut client = server.client();
    let last_words: Vec<_> = calls.iter().map(|call| call.rsplit(' ').next().unwrap()).collect();
    for (call, word) in calls.iter().zip(&last_words) {
        assert_eq!(client.run(call), json!(in_sql(word)), "{call}");
    }
    let workload = Workload::of(calls.iter().cycle().take(2000).cloned());
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..3 {
        let [rounds] = cpu_micros(server, [&workload]);
        ours.push(median(rounds));
        let round =
            |_| seconds(|| last_words.iter().cycle().take(2000).for_each(|word| drop(in_sql(word)))) * 500.0;
        theirs.push(median((0..RUNS).map(round).collect()));
    }
    compare(what, &ours, &theirs, "µs");
}

fn against_sqlite(server: &Server, products: &[Product]) {
    let database = in_sqlite(products);
    let newest_where = |condition| {
        let sql = format!("select id from products where {condition} order by added desc, id limit {PAGE}");
        database.prepare(&sql).unwrap()
    };
    let (mut of_all, mut of_one) = (newest_where("stock > 0"), newest_where("category = ? and stock > 0"));
    compare_with_sql(server, "`BY` with a filter, against SQLite", &newest(""), |_| {
        ids_from(&mut of_all, ())
    });
    let what = "`BY` within each of the categories, against SQLite";
    compare_with_sql(server, what, &newest_in_categories(""), |category| ids_from(&mut of_one, [category]));
    compare_with_sql(server, "`ALIKE` on two fields, against SQLite", &alike(""), alike_in_sql(&database));
}

fn writes(server: &Server, products: &[Product]) {
    const INCREMENT: &str = "local item = cjson.decode(redis.call('HGET', KEYS[1], ARGV[1]))
        item.stock = item.stock + ARGV[2]
        redis.call('HSET', KEYS[1], ARGV[1], cjson.encode(item))
        return item.stock";
    let mut client = server.client();
    let script = client.load_script(INCREMENT);
    let ours = |id: &str, amount| format!("RECO.CATALOG.INCR products {id} stock {amount}");
    let theirs = |id: &str, amount| format!("EVALSHA {script} 1 hash {id} {amount}");
    assert!(
        products[..500]
            .iter()
            .all(|Product { id, .. }| client.run(&ours(id, 1)) == client.run(&theirs(id, 1)))
    );
    let workload = |command: &dyn Fn(&str, i32) -> String| {
        Workload::of(
            [1, -1]
                .into_iter()
                .flat_map(|amount| products.iter().map(move |product| command(&product.id, amount))),
        )
    };
    let [ours, theirs] = cpu_micros(server, [&workload(&ours), &workload(&theirs)]);
    compare("`INCR` of the stock, against Lua on the hash", &ours, &theirs, "µs");
}

fn tenfold(server: &Server) {
    let (mut client, large) = (server.client(), products(10 * PRODUCTS));
    server.put("large.csv", csv(&large));
    let load = format!("RECO.CATALOG.LOAD {LARGE}products large.csv");
    let mut time_of = |load: &str| (0..3).map(|_| seconds(|| _ = client.run(load))).collect::<Vec<_>>();
    let times = [time_of(&load), time_of("RECO.CATALOG.LOAD products products.csv")];
    relate("a load of ten times the items, over the usual", &times[0], &times[1], "s");
    add_lists(server, LARGE, &large);

    let blends = |prefix: &str| {
        let rules = rules(&format!("{prefix}products"), "1+.margin");
        shoppers().iter().map(|seeds| blend(prefix, seeds, &rules)).collect()
    };
    let reads = [
        ("the blend", [LARGE, ""].map(blends)),
        ("`BY` with a filter", [LARGE, ""].map(newest)),
        ("`BY` within each category", [LARGE, ""].map(newest_in_categories)),
        ("`ALIKE`", [LARGE, ""].map(alike)),
    ];
    for (what, calls) in reads {
        let [large, usual] = calls.map(|calls| Workload::of(calls.into_iter().cycle().take(4000)));
        let [large, usual] = cpu_micros(server, [&large, &usual]);
        relate(&format!("{what} at ten times the items, over the usual"), &large, &usual, "µs");
    }
    let [slow, usual] = [LARGE, ""].map(|prefix| slowest_category_page(server, prefix, false));
    relate("the slowest category page at ten times the items, over the usual", slow, usual, "ms");

    let is_idle = |client: &mut Client| {
        client.run("INFO reco").as_str().unwrap().contains("jobs_running:0\r\nreco_jobs_queued:0")
    };
    state(
        "the longest wait during its load",
        longest_hold(&mut client, &format!("{load} ASYNC"), is_idle),
        "ms",
    );
    client.run_each("CONFIG SET slowlog-log-slower-than 100 slowlog-max-len 100000; SLOWLOG RESET");
    let write = |Product { id, .. }: &Product| {
        let fields =
            r#"{"category":"category1","brand":"New","stock":1,"margin":0.125,"added":"2026-01-01"}"#;
        [
            format!("RECO.CATALOG.SET {LARGE}products {id}x {fields}"),
            format!("RECO.CATALOG.INCR {LARGE}products {id} stock -1"),
        ]
    };
    fill(server, large[..1_000_000].iter().flat_map(write));
    fill(
        server,
        large[..2_500_000].iter().map(|product| format!("RECO.CATALOG.REM {LARGE}products {}", product.id)),
    );
    let slow = client.run("SLOWLOG GET -1");
    let longest =
        slow.as_array().unwrap().iter().map(|entry| entry[2].as_f64().unwrap()).fold(100.0, f64::max);
    state("its longest write, while a million items are added and 2.5 million removed", longest / 1e3, "ms");
}
