//! Runs a stored query without a server. The server's tests cover the grammar and the answers.

use super::RecommendQuery;
use crate::expression::{JsonFields, JsonObjects};
use crate::list::{JsonList, ReadList};
use crate::recommend::{Factor, LazyList};
use crate::work::Work;
use reco_base::args::Args;
use reco_base::error::Result;
use std::cell::RefCell;

/// A list of the items 0 to 499, best first.
struct Items;

impl LazyList for Items {
    fn read_list(&self, read: ReadList) -> Result<()> {
        read(&JsonList(format!("{:?}", (0..500).collect::<Vec<_>>()).as_bytes()))
    }
}

/// Attributes in which every third item is sold out, and each two neighbours share a brand.
#[derive(Default)]
struct Products {
    /// The id of every look-up, in order.
    asked: RefCell<Vec<usize>>,
}

impl JsonObjects for &Products {
    type Text = String;

    fn object(&self, id: &[u8]) -> Option<String> {
        let id: usize = str::from_utf8(id).unwrap().parse().unwrap();
        self.asked.borrow_mut().push(id);
        Some(format!(r#"{{"stock": {}, "brand": {}, "margin": 1}}"#, id % 3, id / 2))
    }

    fn len(&self) -> usize {
        usize::MAX
    }
}

/// Parses a query that owns its words. The text's own words are dropped before the query is given back.
fn stored(text: &str) -> RecommendQuery<Vec<u8>> {
    let words: Vec<Vec<u8>> = text.split(' ').map(Vec::from).collect();
    RecommendQuery::parse(&mut Args::new(&words)).unwrap()
}

/// Runs a query over `Items` and `Products`. Gives the page's ids, and the ids whose attributes were looked up.
fn run(query: &RecommendQuery<Vec<u8>>) -> (Vec<String>, Vec<usize>) {
    let products = Products::default();
    let work = Work::unlimited();
    let fields = JsonFields::new(&products, &work, 0);
    let caps = query.caps(Some(&fields), |_| unreachable!("no PERGROUP is given")).unwrap();
    let factor = query.factor(Some(&fields)).unwrap();
    let mut filters = query.filters.of_named_ids(&work);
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
fn the_rules_of_a_usual_page_share_one_look_up_of_each_item() {
    let rules = "items ATTRS products FILTER .stock>0 PERFIELD brand 1 PERFIELD .stock 200";
    for factor in ["", " FACTOR .margin"] {
        let (page, mut asked) = run(&stored(&format!("{rules}{factor} COUNT 4")));
        assert_eq!(page, ["1", "2", "4", "7"]);
        let look_ups = asked.len();
        asked.sort_unstable();
        asked.dedup();
        assert_eq!(look_ups, asked.len(), "{factor}");
    }
}

#[test]
fn items_past_those_that_are_kept_get_the_same_rules() {
    let (page, _) =
        run(&stored("items ATTRS products FILTER .stock>0 PERFIELD brand 1 FACTOR .margin COUNT 150"));
    let first_in_stock = |brand: usize| if (2 * brand).is_multiple_of(3) { 2 * brand + 1 } else { 2 * brand };
    assert_eq!(page, (0..150).map(|brand| first_in_stock(brand).to_string()).collect::<Vec<_>>());
}
