//! `RECO.RECOMMEND` against a brute-force model, over every mix of its options.

use crate::helpers::blend_model::{Cap, List, Model, OfId, Source};
use crate::support::{Client, Server, random::rounds};
use fastrand::Rng;
use serde_json::{Value, json};
use std::collections::HashMap;

fn id(number: usize) -> String {
    if number.is_multiple_of(7) { format!("long-id-{number}") } else { number.to_string() }
}

fn number(id: &str) -> usize {
    id.trim_start_matches("long-id-").parse().unwrap()
}

/// Some ids have none, and some have no `margin`.
fn attributes(id: &str) -> Option<Value> {
    let number = number(id);
    let tags = [format!("t{}", number % 11), format!("u{}", number % 13)];
    let mut fields = json!({"stock": number % 4, "brand": format!("b{}", number % 5), "tags": tags});
    if !number.is_multiple_of(6) {
        fields["margin"] = json!((number % 9) as f64 / 2.0 - 1.0);
    }
    (number % 10 != 9).then_some(fields)
}

fn field(id: &str, name: &str) -> Option<f64> {
    attributes(id)?[name].as_f64()
}

/// What the server holds.
struct Shop {
    items: usize,
    /// The older version, and the live one.
    versions: [HashMap<String, List>; 2],
    unscored: List,
    members: List,
}

impl Shop {
    fn random(rng: &mut Rng) -> Self {
        let items = rng.choice([12, 300, 900]).unwrap();
        let lowest = rng.choice([-2, 0]).unwrap();
        let mut list = |longest: usize, is_scored: bool| -> List {
            let unit = rng.choice([0.25, 0.25, 0.001, 3.0]).unwrap();
            // Some long lists turn negative only past their depth.
            let lowest_at = |place: usize| if place > 300 { -2 } else { lowest };
            let len = rng.usize(1..longest);
            let entry = |place| {
                (id(rng.usize(..items)), is_scored.then(|| f64::from(rng.i8(lowest_at(place)..9)) * unit))
            };
            (0..len).map(entry).collect()
        };
        let versions = [(); 2]
            .map(|()| (0..10).map(|seed| (id(seed), list(if seed < 8 { 50 } else { 500 }, true))).collect());
        let unscored = list(500, false);
        let mut members: List = list(1500, true).into_iter().collect::<HashMap<_, _>>().into_iter().collect();
        members.sort_by(|a, b| b.1.partial_cmp(&a.1).unwrap().then(b.0.cmp(&a.0)));
        Self { items, versions, unscored, members }
    }

    fn store(&self, client: &mut Client) {
        client.run("FLUSHALL");
        for (label, rows) in ["old", "new"].iter().zip(&self.versions) {
            let entries = |row: &List| {
                row.iter().map(|(id, score)| format!("{id}:{},", score.unwrap())).collect::<String>()
            };
            let file: String =
                rows.iter().map(|(seed, row)| format!("{seed}\tx\t{}\n", entries(row))).collect();
            client.run(&(format!("RECO.LOADI2I f a VERSION {label} MAXSHRINK 100 DATA"), file));
        }
        client.run(&(
            "SET ids",
            json!(self.unscored.iter().map(|entry| &entry.0).collect::<Vec<_>>()).to_string(),
        ));
        client.run_all(self.members.iter().map(|(id, score)| format!("ZADD z {} {id}", score.unwrap())));
        let every = |step| (0..self.items).step_by(step).map(id);
        client.run_all(every(3).map(|id| format!("SADD thirds {id}")));
        client.run_all(every(4).map(|id| format!("RPUSH fourths {id}")));
        client.run(&("SET fifths", json!(every(5).collect::<Vec<_>>()).to_string()));
        client.run_all(every(2).map(|id| format!("HSET groups {id} {}", number(&id) % 3)));
        client.run_all(every(1).map(|id| {
            (format!("HSET products {id}"), attributes(&id).map_or("[1]".into(), |json| json.to_string()))
        }));
        let histories = [
            "RPUSH viewed 1 2 1 11 3",
            "ZADD liked 3 4 2 5 1 6",
            "SADD basket 6 10 2 5",
            "HSET cart 4 x 10 x 3 x",
            "RECO.BOARD.ADD loved 1 1 3 6 2 2",
            "RECO.BOARD.CREATE board FROM z",
        ];
        client.run_all(histories.map(String::from));
    }

    /// With its words.
    fn random_source(&self, rng: &mut Rng, is_fallback: bool, merge: &str) -> (Source, String) {
        let weight = [1.0, 1.0, 2.0, 0.7, -1.0, 0.0][rng.usize(..if merge == "INTERLEAVE" { 3 } else { 6 })];
        let depth = rng.choice([None, None, Some(5), Some(200)]).unwrap();
        let min_score = rng.choice([None, None, None, None, Some(-0.3), Some(0.004), Some(1.0)]).unwrap();
        let single =
            |key: &str, list: &List| (key.to_owned(), String::new(), vec![(None, 1.0, list.clone())], None);
        let (key, mut words, lists, kept_seeds) = match rng.u8(..8) {
            0 => single("ids", &self.unscored),
            1 => single("z", &self.members),
            2 => single("board", &self.members),
            3 => single("item:similar:a:8", &self.versions[1]["8"]),
            _ => self.random_seeds(rng),
        };
        let (names_the_page, is_decayed) = (words.starts_with("OF"), words.contains("DECAY"));
        let reads_on = depth.is_none() && (words.is_empty() || names_the_page);
        let is_sorted = key == "z" || key == "board";
        words = format!(
            "{key} {words} WEIGHT {weight}{}{}",
            option("DEPTH", depth),
            option("MINSCORE", min_score)
        );
        let (depth, min_score) = (depth.unwrap_or(200), min_score.unwrap_or(f64::NEG_INFINITY));
        (
            Source {
                key,
                is_fallback,
                lists,
                weight,
                depth,
                reads_on,
                min_score,
                kept_seeds,
                is_decayed,
                names_the_page,
                is_sorted,
            },
            words,
        )
    }

    fn random_seeds(&self, rng: &mut Rng) -> Seeded {
        let seedings: [(&str, &[(&str, f64)]); _] = [
            ("OF 9", &[("9", 1.0)]),
            ("OF 8", &[("8", 1.0)]),
            ("OF 1", &[("1", 1.0)]),
            ("RECENT viewed 4", &[("1", 1.0), ("2", 1.0), ("11", 1.0)]),
            ("RECENT liked 2", &[("4", 1.0), ("5", 1.0)]),
            ("RECENT basket 3", &[("10", 1.0), ("2", 1.0), ("5", 1.0)]),
            ("RECENT cart 2", &[("10", 1.0), ("3", 1.0)]),
            ("RECENT loved 2", &[("6", 1.0), ("2", 1.0)]),
            ("SEEDS 5 1 3 1 6 8 BOOSTS 2 0.3 9 1 -1", &[("1", 2.0), ("3", 0.3), ("6", 1.0), ("8", -1.0)]),
        ];
        let (seeding, seeds) = rng.choice(seedings).unwrap();
        let decay = rng.choice([None, None, Some(0.5), Some(0.0)]).unwrap();
        let kept_seeds = rng.choice([None, None, Some(0.0), Some(1.5)]).unwrap();
        let (label, version) = rng.choice([(None, 1), (Some("new"), 1), (Some("old"), 0)]).unwrap();
        let list = |(&(seed, boost), place): (&(&str, f64), i32)| {
            let row = self.versions[version].get(seed).cloned().unwrap_or_default();
            (Some(seed.to_owned()), boost * decay.unwrap_or(1.0_f64).powi(place), row)
        };
        let words =
            [option("DECAY", decay), option("KEEPSEEDS", kept_seeds), option("VERSION", label)].concat();
        (
            "reco:i2i:a".into(),
            format!("{seeding}{words}"),
            seeds.iter().zip(0..).map(list).collect(),
            kept_seeds,
        )
    }
}

/// A key, the words after it, its lists, and `KEEPSEEDS`.
type Seeded = (String, String, Vec<(Option<String>, f64, List)>, Option<f64>);

fn option(name: &str, value: Option<impl ToString>) -> String {
    value.map_or(String::new(), |value| format!(" {name} {}", value.to_string()))
}

/// Takes each rule with this chance, and adds its words to the query.
fn some_of<T>(rules: Vec<(&str, T)>, percent: u8, rng: &mut Rng, query: &mut String) -> Vec<T> {
    let taken = rules.into_iter().filter(|_| rng.u8(..100) < percent);
    taken.inspect(|(words, _)| *query += &format!(" {words}")).map(|(_, rule)| rule).collect()
}

fn random_filters(rng: &mut Rng, query: &mut String) -> Vec<OfId<'static, bool>> {
    let among: Vec<_> = (0..900).step_by(8).map(id).collect();
    let among = format!("AMONG {} {}", among.len(), among.join(" "));
    let filters: Vec<(&str, OfId<bool>)> = vec![
        ("NOTIN thirds", Box::new(|id| !number(id).is_multiple_of(3))),
        ("IN groups", Box::new(|id| number(id).is_multiple_of(2))),
        ("IN fourths", Box::new(|id| number(id).is_multiple_of(4))),
        ("NOTIN fifths", Box::new(|id| !number(id).is_multiple_of(5))),
        ("EXCLUDE 2 10 2", Box::new(|id| id != "10" && id != "2")),
        (&among, Box::new(|id| number(id).is_multiple_of(8))),
        (
            "FILTER .stock<$most&&.margin>=0 PARAM most 3",
            Box::new(|id| {
                field(id, "stock").is_some_and(|stock| stock < 3.0) && field(id, "margin") >= Some(0.0)
            }),
        ),
    ];
    some_of(filters, 20, rng, query)
}

fn random_factor(rng: &mut Rng, query: &mut String) -> Option<OfId<'static, f64>> {
    let of_stock =
        |factor: fn(f64) -> f64| -> OfId<f64> { Box::new(move |id| field(id, "stock").map_or(1.0, factor)) };
    let factors: [(&str, OfId<f64>); _] = [
        (".margin", Box::new(|id| field(id, "margin").unwrap_or(1.0))),
        ("2+0.5*(.stock==1)", of_stock(|stock| if stock == 1.0 { 2.5 } else { 2.0 })),
        ("(.stock>1)/2", of_stock(|stock| if stock > 1.0 { 0.5 } else { 0.0 })),
        ("1-2*!.stock", Box::new(|id| if field(id, "stock").unwrap_or(0.0) == 0.0 { -1.0 } else { 1.0 })),
        ("2*.margin??0.125", Box::new(|id| 2.0 * field(id, "margin").unwrap_or(0.125))),
    ];
    let (expression, factor) = factors.into_iter().nth(rng.usize(..8))?;
    *query += &format!(" FACTOR {expression}");
    Some(factor)
}

fn random_caps(rng: &mut Rng, query: &mut String) -> Vec<Cap<'static>> {
    let brand = |id: &str| attributes(id).iter().map(|fields| fields["brand"].to_string()).collect();
    let tags = |id: &str| {
        attributes(id).map_or(Vec::new(), |fields| serde_json::from_value(fields["tags"].clone()).unwrap())
    };
    let group =
        |id: &str| number(id).is_multiple_of(2).then(|| (number(id) % 3).to_string()).into_iter().collect();
    let caps: Vec<(&str, Cap)> = vec![
        ("PERGROUP groups 2", (Box::new(group), 2)),
        ("PERFIELD brand 4", (Box::new(brand), 4)),
        ("PERFIELD tags 3", (Box::new(tags), 3)),
    ];
    some_of(caps, 25, rng, query)
}

fn random_pins(shop: &Shop, rng: &mut Rng, query: &mut String) -> Vec<(usize, String)> {
    let count = rng.choice([0, 0, 1, 4]).unwrap();
    let places = rng.choose_multiple([0, 1, 2, 5, 9, 40, 2000], count);
    let pins: Vec<_> = places
        .into_iter()
        .zip(rng.choose_multiple(0..shop.items.min(20), count).into_iter().map(id))
        .collect();
    for (place, id) in &pins {
        *query += &format!(" PIN {place} {id}");
    }
    pins
}

fn random_call(shop: &Shop, rng: &mut Rng) -> (Model<'static>, String) {
    let merge = rng.choice(["SUM", "SUM", "MAX", "RRF", "RRF", "INTERLEAVE"]).unwrap();
    let (mut sources, mut query) = (Vec::new(), String::from("RECO.RECOMMEND"));
    for at in 0..rng.usize(1..6) {
        let joint = if at == 0 { "" } else { rng.choice(["AND", "AND", "ELSE"]).unwrap() };
        let (source, words) = shop.random_source(rng, joint == "ELSE", merge);
        sources.push(source);
        query += &format!(" {joint} {words}");
    }
    let is_alone = sources.iter().filter(|source| !source.is_fallback).count() == 1;
    let is_default = merge == "SUM" && rng.bool();
    if !is_default {
        query += &format!(" MERGE {merge}");
    }
    let is_asked_to_normalize = !some_of(vec![("NORMALIZE", ())], 40, rng, &mut query).is_empty();
    let normalize = is_asked_to_normalize || (is_default && !is_alone);
    let filters = random_filters(rng, &mut query);
    let among =
        query.contains("AMONG").then(|| Box::new(|id: &str| number(id).is_multiple_of(8)) as OfId<bool>);
    let factor = if merge == "INTERLEAVE" { None } else { random_factor(rng, &mut query) };
    let caps = random_caps(rng, &mut query);
    let pins = random_pins(shop, rng, &mut query);
    (Model { sources, merge, normalize, filters, among, factor, caps, pins }, query + " ATTRS products")
}

#[test]
fn random_blends_agree_with_a_brute_force_model() {
    let server = Server::start();
    let mut client = Client::connect(server.port, 3);
    let (mut read_on, mut pinned, mut multiplied) = (0, 0, 0);
    let mut by_place_and_not = [0, 0];
    for mut rng in rounds(30) {
        let shop = Shop::random(&mut rng);
        shop.store(&mut client);
        for _ in 0..50 {
            let (model, query) = random_call(&shop, &mut rng);
            let all = model.explained();
            by_place_and_not[usize::from(!model.counts_by_place(&model.sources[0], false))] += 1;
            for (offset, count) in [(0, 3), (rng.usize(..5), 10), (rng.usize(..300), 10), (0, 1000)] {
                let page = || all.iter().skip(offset).take(count);
                let query = format!("{query} OFFSET {offset} COUNT {count} EXPLAIN");
                assert_eq!(
                    client.run(&query),
                    page().map(|(item, _)| item.clone()).collect::<Value>(),
                    "{query}"
                );
                read_on += page().filter(|(_, is_of_a_tail)| *is_of_a_tail).count();
                pinned += page().filter(|(item, _)| item["pinned"] == 1).count();
                multiplied += page()
                    .filter(|(item, _)| item["factor"].as_f64().is_some_and(|factor| factor != 1.0))
                    .count();
            }
        }
    }
    assert!(by_place_and_not.iter().all(|&calls| calls > 100), "{by_place_and_not:?}");
    assert!(
        read_on.min(pinned).min(multiplied) > 100,
        "{read_on} read on, {pinned} pinned, {multiplied} multiplied"
    );
}
