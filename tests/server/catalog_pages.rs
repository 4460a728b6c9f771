//! Pages under a catalogue's rules, against the same items in a hash of JSON and against brute force.

use crate::helpers::catalogs::product_file;
use crate::support::random::rounds;
use crate::support::{Client, Server};
use serde_json::{Value, json};

const ITEMS: u32 = 20_000;

fn sales(id: u32) -> u32 {
    id * 7919 % ITEMS + 1
}

/// The catalogue `products`, and all its items by their sales in `board` and `zset`.
fn stocked(server: &Server) -> Client {
    let mut client = server.client();
    client.run(&("RECO.CATALOG.LOAD products f DATA", product_file(0..ITEMS, 0)));
    let pairs: String = (0..ITEMS).map(|id| format!(" {} p{id}", sales(id))).collect();
    client.run_each(&format!("RECO.BOARD.ADD board{pairs}; ZADD zset{pairs}"));
    client
}

#[test]
fn a_category_s_page_is_exact_and_full_however_rare_its_items() {
    // The limit is too low to test even half of the list.
    let server = Server::with("reco.max-filter-steps 8000");
    let mut client = stocked(&server);
    for category in 0..16 {
        let mut ids: Vec<_> =
            (0..ITEMS).filter(|id| (id + 1).trailing_zeros() == category && id % 5 > 0).collect();
        ids.sort_by_key(|&id| std::cmp::Reverse(sales(id)));
        let expected = json!(ids.iter().skip(2).take(12).map(|id| format!("p{id}")).collect::<Vec<_>>());
        let rules = format!("OFFSET 2 ATTRS products FILTER .category==$c&&.stock>0 PARAM c c{category}");
        for call in ["TOPN board 12", "TOPN zset 12", "RECOMMEND board COUNT 12", "RECOMMEND zset COUNT 12"] {
            assert_eq!(client.run(&format!("RECO.{call} {rules}")), expected, "{call} in {category}");
        }
    }
}

#[test]
fn a_page_that_the_budget_cannot_fill_is_refused_and_not_cut_short() {
    let server = Server::with("reco.max-filter-steps 2000");
    let mut client = stocked(&server);
    for call in ["TOPN board 12", "RECOMMEND zset", "TOPN products 12 BY added", "COUNT products"] {
        client
            .fails(&format!("RECO.{call} ATTRS products FILTER .price*.stock>995"), "reco.max-filter-steps");
    }
}

#[test]
fn random_rules_give_the_same_page_as_with_a_hash() {
    let server = Server::with("reco.max-filter-steps 100000000");
    let mut client = stocked(&server);
    let ids: Vec<_> = (0..ITEMS).map(|id| format!("p{id}")).collect();
    let objects = client.run(&format!("RECO.CATALOG.GET products {}", ids.join(" ")));
    let store = |(id, object): (&String, &Value)| format!("HSET hash {id} {}", object.as_str().unwrap());
    client.run_all(ids.iter().zip(objects.as_array().unwrap()).map(store));
    client.run_each("RECO.BOARD.ADD board 99999 unknown; SADD bought p1023 p2047 p511");

    let filters = ".stock .category=='c9' .category=='c6'&&.sale 't3'in.tags&&.price<2 .added=='2025-02-03' \
                   .category=='c12'||.price>249.5 age(.added)<0 .price*.stock>980";
    let filters: Vec<_> = filters.split_whitespace().collect();
    let lists =
        ["TOPN board 20", "TOPN zset 20 BOTTOM", "TOPN board 9 MAXSCORE 5000 WITHRANKS WITHIN", "COUNT zset"];
    let blends =
        ["RECOMMEND board", "RECOMMEND zset FACTOR 1+.stock", "RECOMMEND board AND zset PERFIELD tags 3"];
    let views = ["TOPN products 20 BY price", "TOPN products 20 OF p63 ALIKE category,tags WITHSCORES"];
    let calls = [&lists[..], &blends, &views].concat();
    for mut rng in rounds(120) {
        let [call, filter] = [&calls, &filters].map(|choices| rng.choice(choices).unwrap());
        let call = format!("RECO.{call} FILTER {filter} {}", rng.choice(["", "NOTIN bought"]).unwrap());
        assert_eq!(
            client.run(&format!("{call} ATTRS products")),
            client.run(&format!("{call} ATTRS hash")),
            "{call}"
        );
    }
}
