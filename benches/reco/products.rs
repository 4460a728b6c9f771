//! A generated shop: products with five fields, as a file and in SQLite, with best sellers and two indexes over them.

use crate::data::{self, ITEMS};
use crate::social::fill;
use crate::support::Server;
use rusqlite::{Connection, params};
use std::fmt::Write;

pub const CATEGORIES: usize = 50;

pub struct Product {
    pub id: String,
    category: String,
    brand: String,
    stock: u32,
    margin: f64,
    added: String,
}

/// A number below `count`, of which the lowest are by far the commonest, as by Zipf's law.
pub fn skewed(rng: &mut fastrand::Rng, count: usize) -> usize {
    ((count + 1) as f64).powf(rng.f64()) as usize - 1
}

/// Each category is a sixth smaller than the one before, from a sixth of all products to a few in 100,000. There are
/// 2,000 brands. One product in five is sold out, and a few have thousands in stock. They were added over four years.
pub fn products(count: usize) -> Vec<Product> {
    let mut rng = fastrand::Rng::with_seed(3);
    let product = |number| Product {
        id: data::item(number).to_string(),
        category: format!("category{}", (rng.f64().log(5.0 / 6.0) as usize) % CATEGORIES),
        brand: format!("Brand{}", skewed(&mut rng, 2000)),
        stock: if rng.u8(..5) == 0 { 0 } else { (rng.f64().powf(-1.2) as u32).min(5000) },
        margin: f64::from(rng.u8(1..50)) / 100.0,
        added: format!("{}-{:02}-{:02}", rng.u16(2022..2026), rng.u8(1..=12), rng.u8(1..=28)),
    };
    let mut all: Vec<_> = (0..count).map(product).collect();
    rng.shuffle(&mut all);
    all
}

pub fn csv(products: &[Product]) -> String {
    let mut text = String::from("id,category,brand,stock,margin,added\n");
    for Product { id, category, brand, stock, margin, added } in products {
        writeln!(text, "{id},{category},{brand},{stock},{margin},{added}").unwrap();
    }
    text
}

/// Loads two indexes whose rows point all over the products, and a board of them all, under a prefix.
pub fn add_lists(server: &Server, prefix: &str, products: &[Product]) {
    let mut rng = fastrand::Rng::with_seed(4);
    for index in ["swing", "w2v"] {
        let mut text = String::new();
        for row in 0..ITEMS {
            let mut scores: Vec<_> = (0..30).map(|_| rng.u32(1..10_000)).collect();
            scores.sort_unstable_by(|a, b| b.cmp(a));
            let entry = |score| format!("{}:0.{score:04}", products[rng.usize(..products.len())].id);
            let entries: Vec<_> = scores.into_iter().map(entry).collect();
            writeln!(text, "{}\t{}", data::item(row), entries.join(",")).unwrap();
        }
        server.put("rows.txt", text);
        server.client().run(&format!("RECO.LOAD {prefix}reco:i2i:{index} rows.txt"));
    }
    let add =
        |(sales, product): (usize, &Product)| format!("RECO.BOARD.ADD {prefix}best {sales} {}", product.id);
    fill(server, products.iter().enumerate().map(add));
}

/// The products in SQLite's memory, with a covering index for each query and the counts that `ALIKE` needs.
pub fn in_sqlite(products: &[Product]) -> Connection {
    let database = Connection::open_in_memory().unwrap();
    let columns = "id text primary key, category text, brand text, stock integer, margin real, added text";
    database.execute_batch(&format!("create table products ({columns}) without rowid; begin")).unwrap();
    let mut insert = database.prepare("insert into products values (?, ?, ?, ?, ?, ?)").unwrap();
    for Product { id, category, brand, stock, margin, added } in products {
        insert.execute(params![id, category, brand, stock, margin, added]).unwrap();
    }
    drop(insert);
    let indexes = "commit;
        create index newest on products (added desc, id, stock);
        create index newest_in_category on products (category, added desc, id, stock);
        create index by_both on products (category, brand, id);
        create index by_category on products (category, id, brand);
        create index by_brand on products (brand, id, category);
        create table counts (value text primary key, items integer) without rowid;
        insert into counts select category, count(*) from products group by 1;
        insert into counts select brand, count(*) from products group by 1;
        analyze";
    database.execute_batch(indexes).unwrap();
    database
}
