//! `reco ui` over a million items and a million rows: how long each page takes, and how long it holds the server.

use crate::data::item;
use crate::figures::state;
use crate::measure::{MB, RUNS, reco, seconds};
use crate::products::{csv, products, skewed};
use crate::social::{Social, fill};
use crate::support::{Client, Console, Server};
use serde_json::json;
use std::fmt::Write;
use std::time::Duration;

const ITEMS: usize = 1_000_000;
const BLOCKED: usize = 10_000;

/// The products, with a name of three words for each.
fn product_file() -> String {
    let (mut rng, mut text) = (fastrand::Rng::with_seed(5), String::new());
    for line in csv(&products(ITEMS)).lines() {
        let words = ["colour", "style", "thing"].map(|word| format!("{word}{}", skewed(&mut rng, 500)));
        let name = if text.is_empty() { "name".into() } else { words.join(" ") };
        writeln!(text, "{line},{name}").unwrap();
    }
    text
}

/// A row of 5 to 35 entries for each item, in which some items are much more common than others.
fn index_file(seed: u64) -> String {
    let (mut rng, mut text) = (fastrand::Rng::with_seed(seed), String::new());
    for row in 0..ITEMS {
        let entry = |place| format!("{}:0.{:04}", item(skewed(&mut rng, ITEMS)), 9000 / place + row % 100);
        let entries: Vec<_> = (1..=5 + row % 31).map(entry).collect();
        writeln!(text, "{}\t{}", item(row), entries.join(",")).unwrap();
    }
    text
}

fn fill_shop(server: &Server) {
    let mut client = server.client();
    server.put("products.csv", product_file());
    client.run("RECO.CATALOG.LOAD products products.csv");
    for night in [1, 2] {
        server.put("rows.txt", index_file(night));
        client.run(&format!("RECO.LOAD similar rows.txt ROWPREFIX row: VERSION night{night}"));
    }
    let blocked: Vec<_> = (ITEMS - BLOCKED..ITEMS).map(|number| item(number).to_string()).collect();
    client.run(&format!("RECO.BLOCK similar {}", blocked.join(" ")));

    let recipe =
        "similar RECENT @view 20 DECAY 0.75 AND together RECENT @view 20 ELSE sold FACTOR 1+.margin COUNT 24";
    let definition = json!({
        "catalog": "products",
        "events": ["view"],
        "learn": {"together": {"weights": {"view": 1}}},
        "count": {"sold": {"weights": {"view": 1}}},
        "rules": {"filter": ".stock > 0"},
        "pages": {"home": {"recipe": recipe}},
    });
    client.run(&("RECO.SHOP.SET shop", definition.to_string()));
    fill(
        server,
        (0..ITEMS).map(|number| format!("RECO.BOARD.ADD sold {} {}", ITEMS / (number + 1), item(number))),
    );
    let mut rng = fastrand::Rng::with_seed(6);
    let view =
        |at: usize| format!("RECO.TRACK shop shopper:{} view 1 {}", at / 50, item(skewed(&mut rng, ITEMS)));
    fill(server, (0..ITEMS).map(view));
    let social = Social::generate(2000, 200);
    fill(server, social.follows().chain(social.posts()));
}

/// The longest command since the last call, in milliseconds.
fn longest_command(client: &mut Client) -> f64 {
    let log = &client.run_each("SLOWLOG GET -1; SLOWLOG RESET")[0];
    let of_console = log.as_array().unwrap().iter().filter(|entry| entry[3][0] != "SLOWLOG");
    of_console.map(|entry| entry[2].as_f64().unwrap() / 1e3).fold(0.0, f64::max)
}

pub fn run() {
    let server = Server::start();
    fill_shop(&server);
    let console = Console::start(reco(), &server, "");
    let mut client = server.client();
    let page = client.run("RECO.PAGE shop home shopper:7");
    client.run_each("CONFIG SET slowlog-log-slower-than 100 slowlog-max-len 1000000; SLOWLOG RESET");
    assert_eq!(json!(console.view("/shop?shopper=shopper:7").cards()), page);

    let pages = [
        ("the overview", "/"),
        ("an index", "/index?key=similar&row=100030"),
        ("a live index", "/index?key=together&row=100030"),
        ("two versions", "/compare?key=similar&row=100030"),
        ("a search for a word that every name has", "/items?q=thing"),
        ("an item", "/item?id=100030"),
        (
            "a shop, with `WHY` and an edited recipe",
            "/shop?shopper=shopper:7&why=900000&recipe=sold+PERFIELD+category+1+COUNT+24",
        ),
        ("results", "/results"),
        ("a board", "/board?key=sold&member=900000&skip=500000"),
        ("a newsfeed", "/network?entity=user:7"),
    ];
    let mut longest_commands = Vec::new();
    for (what, path) in pages {
        let (mut slowest, mut is_working) = (0.0_f64, true);
        let mut ask = || {
            slowest = slowest.max(seconds(|| is_working = console.get(path).is_working()));
            is_working
        };
        let mut polls = 0;
        let complete_after = seconds(|| {
            while ask() {
                polls += 1;
                // This is how often the page's script asks.
                std::thread::sleep(Duration::from_millis(500));
            }
        });
        (0..RUNS).for_each(|_| _ = ask());
        console.view(path);
        state(&format!("{what}: the slowest answer"), 1e3 * slowest, "ms");
        if polls > 0 {
            state("until its long work is done", complete_after, "s");
        }
        longest_commands.push(longest_command(&mut client));
    }
    state("the longest command of all those", longest_commands.into_iter().fold(0.0, f64::max), "ms");
    // The rarest categories have only a handful of items, far down the board.
    console.get("/shop?recipe=sold+PERFIELD+category+1+COUNT+60").says("more work than a preview may");
    state("a recipe that is too dear to preview, until it is refused", longest_command(&mut client), "ms");
    state("the console's peak memory", console.0.peak_bytes() as f64 / MB, "MB");
}
