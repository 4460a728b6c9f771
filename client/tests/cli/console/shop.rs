//! A small shop with a little of everything, and a walk through all of its pages.

use crate::helpers::Host;
use crate::support::{Client, Console, Server};

pub const RECO: &str = env!("CARGO_BIN_EXE_reco");

const PRODUCTS: &str = "id,title,stock,image
1,Green tea,9,https://pictures.test/1.jpg\n2,Teapot,8,\n3,Cup,7,\n4,Tray,0,\n5,Spoon,1,\n";
const DEFINITION: &str = r#"
catalog = "products"
events = ["view", "purchase"]
learn.together.weights = { view = 1 }
count.sold = { weights = { purchase = 1 }, window = "7d" }
rules.filter = ".stock > 0"
pages.product.recipe = "similar OF @item FACTOR 2 COUNT 2"

[pages.home]
experiment = "first"
goal = "purchase"
arms.live = { share = 50, recipe = "together RECENT @view 20 ELSE sold" }
arms.popular = { share = 50, recipe = "sold" }
"#;

/// Loads the catalogue and two versions of `similar`, and sets the shop. `options` go with each command.
pub fn load(server: &Server, options: &str) {
    let host = Host::new();
    host.put("products.csv", PRODUCTS);
    host.put("old.txt", "1\t2:0.9,3:0.5\n2\t1:0.7\n");
    host.put("new.txt", "1\t4:0.95,3:0.8,2:0.4,5:0.1\n2\t1:0.7\n3\t1:0.6,99:0.2\n");
    host.put("shop.toml", DEFINITION);
    for line in [
        "catalog output/products.csv --catalog products",
        "load output/old.txt --index similar --version old",
        "load output/new.txt --index similar --version new",
        "shop set output/shop.toml --shop shop",
        "block 5",
    ] {
        host.run(server, &format!("{line} --quiet {options}")).succeeds();
    }
}

/// Ann is shown two items, clicks on one, views another and buys that.
pub fn track(client: &mut Client, tag: &str) {
    let events = ["shown 2 1 3 PAGE home", "view 1 1 PAGE home", "view 1 2", "purchase 1 2"];
    client.run_all(events.map(|event| format!("RECO.TRACK {tag}shop {tag}ann {event}")));
}

pub fn post(client: &mut Client) {
    client.run_each(
        "RECO.FEED.FOLLOW net ann bob; RECO.FEED.POST net bob liked cup; \
         RECO.FEED.POST net bob bought surprise PRIVATE",
    );
}

pub fn filled(server: Server) -> Server {
    load(&server, "");
    track(&mut server.client(), "");
    post(&mut server.client());
    server
}

/// Looks at every kind of page, which must show what [`load`], [`track`] and [`post`] have made.
pub fn walk_through(console: &Console) {
    let overview = console.view("/");
    overview.says("shop shop 2 pages").says("products catalogue 5 items").says("sold board 1 member");
    overview.says("together live index").says("found nothing wrong").says("net ");

    let index = console.view("/index?key=similar&row=1");
    assert_eq!(index.cards(), ["4", "3", "2"]);
    index.says("80.0% of the items are in some row").says("such as 99").says("leaves out 1 id. Spoon");
    assert_eq!(console.view("/index?key=similar&row=1&version=old").cards(), ["2", "3"]);
    assert_eq!(console.view("/index?key=together&row=1").cards(), ["2"]);
    let comparison = console.view("/compare?key=similar&row=1");
    assert_eq!(comparison.cards(), ["2", "3", "4", "3", "2"]);
    comparison.says("Rows added 1").says("0.4 was 1");

    assert_eq!(console.view("/items").cards(), ["1", "2", "3", "4", "5"]);
    assert_eq!(console.view("/items?q=TEA").cards(), ["2", "1"]);
    console.view("/item?id=2").says("title Teapot stock 8").says("sold 1 of 1").says("Green tea");

    let product = console.view("/shop?page=product&shopper=ann&items=1&why=4");
    assert_eq!(product.cards(), ["3", "2"]);
    product
        .says("Cup #3 score 1.6 factor 2")
        .says("similar via Green tea 0.8")
        .says("rules.filter: .stock > 0")
        .says("purchase 1 Teapot");
    for path in ["/item?id=5", "/shop?page=product&items=1&why=5"] {
        console.view(path).says("This item is blocked in similar");
    }
    assert!(!product.html.contains("is blocked"));
    assert_eq!(console.view("/shop?page=product&items=1&recipe=sold").cards(), ["3", "2", "2"]);
    console.view("/results").says("first").says("50.00% 0 0 0 product");
    console.view("/board?key=sold&member=2").says("Around Teapot").says("1 Teapot 1");
    console.view("/board?key=sold&ago=1").says("Nobody scored in this period");

    for entity in ["ann", "bob&list=log"] {
        let feed = console.view(&format!("/network?key=net&entity={entity}"));
        assert!(!feed.says("bob liked").says("cup").html.contains("surprise"));
    }
}
