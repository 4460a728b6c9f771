//! Runs a stored query without a server. The server's tests cover the grammar and the answers.

use super::RecommendQuery;
use crate::expression::{JsonFields, JsonObjects};
use crate::list::{JsonList, ReadList};
use crate::recommend::{Factor, LazyList};
use reco_base::args::Args;
use reco_base::error::Result;
use std::cell::RefCell;

/// The items 0 to 499, best first.
struct Items;

impl LazyList for Items {
    fn read_list(&self, read: ReadList) -> Result<()> {
        read(&JsonList(format!("{:?}", (0..500).collect::<Vec<_>>()).as_bytes()))
    }
}

/// Every third item is sold out, and two neighbours share a brand. It notes each id that it is asked for.
#[derive(Default)]
struct Products {
    asked: RefCell<Vec<usize>>,
}

impl JsonObjects for &Products {
    type Text = String;

    fn object(&self, id: &[u8]) -> Option<String> {
        let id: usize = str::from_utf8(id).unwrap().parse().unwrap();
        self.asked.borrow_mut().push(id);
        Some(format!(r#"{{"stock": {}, "brand": {}, "margin": 1}}"#, id % 3, id / 2))
    }

    fn is_empty(&self) -> bool {
        false
    }
}

/// The words are dropped before the query is given back.
fn stored(text: &str) -> RecommendQuery<Vec<u8>> {
    let words: Vec<Vec<u8>> = text.split(' ').map(Vec::from).collect();
    RecommendQuery::parse(&mut Args::new(&words)).unwrap()
}

/// The page's ids, and the ids whose attributes were looked up.
fn run(query: &RecommendQuery<Vec<u8>>) -> (Vec<String>, Vec<usize>) {
    let products = Products::default();
    let fields = JsonFields::new(&products);
    let caps = query.caps(Some(&fields), |_| unreachable!("no PERGROUP is given")).unwrap();
    let factor = query.factor(Some(&fields)).unwrap();
    let mut filters = query.filters.of_named_ids(usize::MAX);
    query.attributes.add_filter(Some(&fields), &mut filters).unwrap();
    let sources = vec![query.sources[0].of_list(&Items)];
    let factor = factor.as_ref().map(|factor| factor as &dyn Factor);
    let page = query.blend(sources, &filters, factor, &caps).run().unwrap();
    let ids = page.items.iter().map(|item| String::from_utf8(item.id.to_vec()).unwrap());
    (ids.collect(), products.asked.take())
}

#[test]
fn a_stored_query_outlives_its_words_and_runs_again() {
    let query = stored("items ATTRS products FILTER .stock>$least PARAM least 0 EXCLUDE 1 2 PIN 1 8 COUNT 4");
    for _ in 0..2 {
        assert_eq!(run(&query).0, ["1", "8", "4", "5"]);
    }
}

#[test]
fn the_rules_of_a_page_share_one_look_up_of_each_item() {
    for (factor, count) in [("", 4), ("", 150), (" FACTOR .margin", 4)] {
        let rules = "FILTER .stock>0 PERFIELD brand 1 PERFIELD .stock 200";
        let (page, mut asked) = run(&stored(&format!("items ATTRS products {rules}{factor} COUNT {count}")));
        assert_eq!((page.len(), &page[..4]), (count, &["1", "2", "4", "7"].map(String::from)[..]));
        let look_ups = asked.len();
        asked.sort_unstable();
        asked.dedup();
        assert_eq!(look_ups, asked.len(), "{factor} {count}");
    }
}
