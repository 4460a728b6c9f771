//! A generated shop with a catalogue, a loaded index, a live index and a board, and shoppers of very different ages.

use crate::data::{self, ITEMS};
use crate::products::{add_lists, csv, products};
use crate::social::fill;
use crate::support::{Client, Server};
use serde_json::{Value, json};
use std::time::{SystemTime, UNIX_EPOCH};

pub const SHOPPERS: usize = 4000;
pub const DAY: i64 = 86_400_000;
/// The items that are alike.
const SHELF: usize = 200;

pub const PRODUCT_PAGE: &str =
    "reco:i2i:swing OF @item AND together OF @item ELSE products OF @item ALIKE category,brand COUNT 12";
pub const HOME_PAGE: &str = "together RECENT @view 20 DECAY 0.75 ELSE best COUNT 12";
pub const TOP_PAGE: &str = "best COUNT 12";

pub fn definition() -> Value {
    let arm = json!({"share": 50, "recipe": HOME_PAGE});
    json!({
        "catalog": "products",
        "events": ["view", "basket", "purchase"],
        "learn": {"together": {"weights": {"view": 1, "basket": 3, "purchase": 5}}},
        "count": {"best": {"weights": {"purchase": 1}}},
        "rules": {"filter": ".stock > 0", "never": ["@purchase", "recalled"], "max_shown": 5, "rest": "7d"},
        "pages": {
            "product": {"recipe": PRODUCT_PAGE},
            "home": {"experiment": "twins", "goal": "purchase", "arms": {"a": arm, "b": arm}},
            "top": {"recipe": TOP_PAGE},
        },
    })
}

pub fn unix_millis() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as i64
}

/// Picks items as shoppers do: mostly from one shelf, and the popular ones far more often.
pub struct Browsing(pub fastrand::Rng);

impl Browsing {
    pub fn skewed(&mut self, below: usize) -> usize {
        (self.0.f64().powi(2) * below as f64) as usize
    }

    /// The items of one visit, oldest first. One view in six goes back to an earlier item.
    pub fn visit(&mut self, views: usize) -> Vec<String> {
        let (mut visit, mut shelf) = (Vec::<String>::new(), 0);
        while visit.len() < views {
            if visit.is_empty() || self.0.u8(..10) == 0 {
                shelf = self.skewed(ITEMS / SHELF);
            }
            let new = data::item(self.skewed(SHELF) * (ITEMS / SHELF) + shelf).to_string();
            let earlier = self.0.choice(&visit).filter(|_| self.0.u8(..6) == 0).cloned();
            visit.push(earlier.unwrap_or(new));
        }
        visit
    }

    /// The items of a visit of a usual length, which is 2 to 16 views and mostly short.
    pub fn usual_visit(&mut self) -> Vec<String> {
        let views = 2 + self.skewed(15);
        self.visit(views)
    }
}

/// A server with the shop, in which `u:0` and so on have shopped on earlier days.
pub struct Market {
    pub server: Server,
    pub client: Client,
    pub browsing: Browsing,
}

impl Market {
    pub fn open() -> Self {
        let server = Server::start();
        let (mut client, products) = (server.client(), products(ITEMS));
        server.put("products.csv", csv(&products));
        client.run("RECO.CATALOG.LOAD products products.csv");
        add_lists(&server, "", &products);
        fill(&server, products.iter().map(|product| format!("SADD ids {}", product.id)));
        client.run_all(products[..200].iter().map(|product| format!("SADD recalled {}", product.id)));
        client.run(&("RECO.SHOP.SET shop", definition().to_string()));
        let mut market = Self { server, client, browsing: Browsing(fastrand::Rng::with_seed(5)) };
        for shopper in 0..SHOPPERS {
            // Half have made up to 6 visits, and one in ten over 25.
            let visits = 40f64.powf(market.browsing.0.f64()) as i64;
            market.add_past(&format!("u:{shopper}"), visits, 5);
        }
        market
    }

    /// Gives a shopper one visit on each of some earlier days. One visit in `one_in` ends with a purchase.
    pub fn add_past(&mut self, shopper: &str, visits: i64, one_in: u8) {
        let mut events = Vec::new();
        for days_ago in (1..=visits).rev() {
            let (mut time, visit) = (unix_millis() - days_ago * DAY, self.browsing.usual_visit());
            for item in &visit {
                time += self.browsing.0.i64(5_000..120_000);
                events.push(format!("RECO.TRACK shop {shopper} view 1 {item} AT {time}"));
            }
            if self.browsing.0.u8(..one_in) == 0 {
                let bought = &visit[visit.len() / 2..];
                for event in ["basket", "purchase"] {
                    events.push(format!(
                        "RECO.TRACK shop {shopper} {event} {} {} AT {time}",
                        bought.len(),
                        bought.join(" ")
                    ));
                }
            }
        }
        self.client.run_all(events);
    }

    /// Shows a shopper their home page some times over, so that its items come to rest.
    pub fn show_home(&mut self, shopper: &str, times: usize) {
        for _ in 0..times {
            let page = ids(&self.client.run(&format!("RECO.PAGE shop home {shopper}")));
            self.client.run(&format!(
                "RECO.TRACK shop {shopper} shown {} {} PAGE home",
                page.len(),
                page.join(" ")
            ));
        }
    }

    pub fn describe(&mut self, shopper: &str) -> Value {
        serde_json::from_str(self.client.run(&format!("RECO.INFO {shopper} JSON")).as_str().unwrap()).unwrap()
    }
}

/// The strings in an array. Null has none.
pub fn ids(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().map(|id| id.as_str().unwrap().into()).collect()
}
