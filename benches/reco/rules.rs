//! The same blend under business rules: a filter on two attributes, a cap by brand, and a factor.

use crate::blend::{TOTALS, load_indexes, recommend_under, scripted, shoppers};
use crate::data::{self, ITEMS};
use crate::figures::{compare, state};
use crate::measure::{RUNS, Workload, cpu_micros, median, operations_a_second};
use crate::support::{Client, Cluster, Server};
use serde_json::{Value, json};

const RULES: &str = "MERGE SUM FILTER .stock>0&&.price<20 PERFIELD brand 2";

/// Fills the page from a running top 40, and looks further only if that is not enough. It needs `totals`, and
/// `product(id)` for the attributes. Gives ids and scores.
const PAGE: &str = "
    local function best(count)
        local top, floor = {}, -math.huge
        for id, total in pairs(totals) do
            if total > floor then
                local at = math.min(#top + 1, count)
                while at > 1 and totals[top[at - 1]] < total do top[at] = top[at - 1]; at = at - 1 end
                top[at] = id
                if #top == count then floor = totals[top[count]] end
            end
        end
        return top
    end
    local page, brands = {}, {}
    repeat
        local top = best(40)
        for _, id in ipairs(top) do
            local item = product(id)
            if item and item.stock > 0 and item.price < 20 and (brands[item.brand] or 0) < 2 then
                brands[item.brand] = (brands[item.brand] or 0) + 1
                page[#page + 1] = {id, tostring(totals[id])}
                if #page == 10 then return page end
            end
            totals[id] = nil
        end
    until #top == 0
    return page";

const LOOK_UP_WHEN_NEEDED: &str = "
    local function product(id)
        local text = redis.call('HGET', 'products', id)
        return text and cjson.decode(text)
    end";

/// A margin has no known bound, so every candidate's is needed.
const MULTIPLY_ALL: &str = "
    local ids, products = {}, {}
    for id in pairs(totals) do ids[#ids + 1] = string.format('%d', id) end
    for at, text in ipairs(redis.call('HMGET', 'products', unpack(ids))) do
        if text then
            local id, item = tonumber(ids[at]), cjson.decode(text)
            products[id] = item
            totals[id] = totals[id] * (1 + item.margin)
        end
    end
    local function product(id) return products[id] end";

/// Nine in ten are in stock, and half cost less than 20.
fn add_products(client: &mut Client, key: &str) {
    let mut rng = fastrand::Rng::with_seed(2);
    client.run_all((0..ITEMS).map(|number| {
        let fields = json!({
            "name": format!("Product number {number}"),
            "brand": format!("Brand{}", rng.u8(..20)),
            "price": f64::from(rng.u16(..4000)) / 100.0,
            "stock": rng.u8(..10),
            "margin": f64::from(rng.u8(..50)) / 100.0,
        });
        (format!("HSET {key} {}", data::item(number)), fields.to_string())
    }));
}

fn page(tag: &str, seeds: &[String], options: &str) -> String {
    recommend_under(tag, seeds, &format!("ATTRS {tag}products {RULES} {options}"))
}

fn scores(page: &Value) -> Vec<f64> {
    let score =
        |entry: &Value| entry[1].as_f64().unwrap_or_else(|| entry[1].as_str().unwrap().parse().unwrap());
    page.as_array().unwrap().iter().map(score).collect()
}

fn against_lua(shoppers: &[Vec<String>]) {
    let server = Server::start();
    let mut client = Client::connect(server.port, 3);
    load_indexes(&server, "");
    add_products(&mut client, "products");
    let options = ["WITHSCORES", "WITHSCORES FACTOR 1+.margin", "WITHSCORES FACTOR 1+0.1*(.brand=='Brand7')"];
    let scripts = [LOOK_UP_WHEN_NEEDED, MULTIPLY_ALL]
        .map(|middle| client.load_script(&format!("{TOTALS}{middle}{PAGE}")));

    // Ties may fall either way, so pages are compared by their scores.
    for (seeds, (options, script)) in shoppers[..400].iter().zip(options.iter().zip(&scripts).cycle()) {
        let [ours, theirs] =
            [page("", seeds, options), scripted(script, seeds)].map(|call| scores(&client.run(&call)));
        assert_eq!((ours.len(), theirs.len()), (10, 10));
        assert!(
            ours.iter().zip(&theirs).all(|(ours, theirs)| (ours - theirs).abs() < 1e-9),
            "{ours:?} {theirs:?}"
        );
    }

    let ours = options.map(|options| Workload::of(shoppers.iter().map(|seeds| page("", seeds, options))));
    let theirs = scripts.map(|script| Workload::of(shoppers.iter().map(|seeds| scripted(&script, seeds))));
    let [ruled, multiplied, own_label, lua_ruled, lua_multiplied] =
        cpu_micros(&server, [&ours[0], &ours[1], &ours[2], &theirs[0], &theirs[1]]);
    compare("a filter on two attributes and a cap by brand, against Lua", &ruled, &lua_ruled, "µs");
    compare("the same with a `FACTOR` for the margin, against Lua", &multiplied, &lua_multiplied, "µs");
    state("the same with a `FACTOR` of 1.1 for one brand", &own_label, "µs");
}

fn through_primaries(count: usize, shoppers: &[Vec<String>]) {
    let cluster = Cluster::start(count, 0);
    let mut workloads = Vec::new();
    let mut answers = Vec::new();
    for (place, node) in cluster.nodes.iter().enumerate() {
        let tag =
            (0..).map(|number| format!("{{{number}}}")).find(|tag| cluster.place_of(tag) == place).unwrap();
        load_indexes(node, &format!("PREFIX {tag} NOKEYS"));
        add_products(&mut node.client(), &format!("{tag}products"));
        answers.push(node.client().run(&page(&tag, &shoppers[0], "")));
        workloads.push((node, Workload::of(shoppers.iter().map(|seeds| page(&tag, seeds, "")))));
    }
    assert!(answers.iter().all(|answer| *answer == answers[0] && answer[9].is_string()));
    let rate = median((0..RUNS).map(|_| operations_a_second(&workloads)).collect());
    state(
        &format!("pages through {count} {}", if count == 1 { "primary" } else { "primaries" }),
        rate,
        "a second",
    );
}

pub fn run() {
    let shoppers = shoppers();
    against_lua(&shoppers);
    for count in 1..=3 {
        through_primaries(count, &shoppers);
    }
}
