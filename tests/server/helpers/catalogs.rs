//! Catalogues for tests, each under the key `products`.

use crate::support::{Client, Server};
use serde_json::Value;
use std::ops::Range;

pub const SAMPLE: &str = include_str!("../../../samples/products.csv");

/// A server that has loaded the sample's nine products.
pub fn shop() -> (Server, Client) {
    let server = Server::start();
    server.put("products.csv", SAMPLE);
    let mut client = server.client();
    client.run("RECO.CATALOG.LOAD products products.csv");
    (server, client)
}

/// An item's fields, or null.
pub fn item(client: &mut Client, id: &str) -> Value {
    let reply = client.run(&("RECO.CATALOG.GET products", id));
    reply[0].as_str().map_or(Value::Null, |json| serde_json::from_str(json).unwrap())
}

/// A file with a field of each type. Half of the items are in category 0, a quarter in category 1, and so on.
pub fn product_file(ids: Range<u32>, night: u32) -> String {
    let line = |id: u32| {
        let (category, stock, day) = ((id + 1).trailing_zeros(), (id + night) % 5, id % 28 + 1);
        let (price, is_on_sale) = (f64::from(id * 7 % 1000) / 4.0, id.is_multiple_of(3));
        format!("p{id},c{category},{stock},{price},2025-02-{day:02},{is_on_sale},t{}|u{}\n", id % 11, id % 13)
    };
    "id,category,stock,price,added,sale,tags\n".to_owned() + &ids.map(line).collect::<String>()
}
