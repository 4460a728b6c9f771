//! `RECO.PAGE` against the `RECO.RECOMMEND` that gives the same page from Redis's own keys.

use super::market::{HOME_PAGE, Market, PRODUCT_PAGE, SHOPPERS, TOP_PAGE, ids};
use crate::figures::{relate, state};
use crate::measure::{RUNS, Wire, Workload, cpu_micros, cpu_seconds};
use crate::support::Words;

/// Copies a shopper's views to a list, and their purchases and resting items to one set.
fn mirror(market: &mut Market, shopper: &str) {
    let info = market.describe(shopper);
    let mut left_out = ids(&info["history"]["purchase"]);
    left_out
        .extend(info["resting"].as_array().unwrap().iter().map(|rest| rest["id"].as_str().unwrap().into()));
    market.client.run(&format!("RPUSH viewed:{shopper} {}", ids(&info["history"]["view"]).join(" ")));
    if !left_out.is_empty() {
        market.client.run(&format!("SADD out:{shopper} {}", left_out.join(" ")));
    }
}

fn compare_page(market: &mut Market, what: &str, (page, recipe): (&str, &str), shoppers: &[String]) {
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for shopper in shoppers {
        let item = market.browsing.visit(1).remove(0);
        let items = if recipe.contains("@item") { format!("ITEMS 1 {item}") } else { String::new() };
        ours.push(format!("RECO.PAGE shop {page} {shopper} {items}"));
        let recipe = recipe.replace("@item", &item).replace("@view", &format!("viewed:{shopper}"));
        theirs.push(format!(
            "RECO.RECOMMEND {recipe} ATTRS products FILTER .stock>0 NOTIN out:{shopper} NOTIN recalled"
        ));
    }
    let pages = market.client.run_all(ours.iter().cloned());
    assert!(
        pages == market.client.run_all(theirs.iter().cloned())
            && pages.iter().all(|page| page[11].is_string())
    );
    let [ours, theirs] = cpu_micros(&market.server, [&Workload::of(ours), &Workload::of(theirs)]);
    relate(&format!("{what}, over `RECO.RECOMMEND`"), &ours, &theirs, "µs");
}

pub fn against_recommend(market: &mut Market) {
    let usual: Vec<_> = (0..SHOPPERS).map(|number| format!("u:{number}")).collect();
    let devoted: Vec<_> = (0..100).map(|number| format!("devoted:{number}")).collect();
    for shopper in &usual {
        let times = market.browsing.skewed(20);
        market.show_home(shopper, times);
    }
    for shopper in &devoted {
        market.add_past(shopper, 400, 1);
        market.show_home(shopper, 50);
    }
    usual.iter().chain(&devoted).for_each(|shopper| mirror(market, shopper));

    compare_page(market, "a home page from 20 views", ("home", HOME_PAGE), &usual);
    compare_page(market, "a product page from two indexes", ("product", PRODUCT_PAGE), &usual);
    compare_page(market, "the top of one board", ("top", TOP_PAGE), &usual);
    let what = "the product page after 1,000 purchases, with 120 items resting";
    compare_page(market, what, ("product", PRODUCT_PAGE), &devoted);
    let patterns = "~shop ~u:* ~products ~together ~best ~recalled ~reco:* ~viewed:* ~out:*";
    market.client.run(&format!("ACL SETUSER default resetkeys {patterns}"));
    compare_page(
        market,
        "the product page for a user with nine key patterns",
        ("product", PRODUCT_PAGE),
        &usual,
    );
    market.client.run("ACL SETUSER default allkeys");
}

/// Measures views that each track the view, ask for two pages, and track the impressions of one. Every view is new,
/// since a repeated one would teach nothing and cost less.
pub fn whole_views(market: &mut Market) {
    const SHOPPERS_A_ROUND: usize = SHOPPERS / RUNS;
    const VIEWS_IN_FLIGHT: usize = 4;
    let (mut wire, mut rates) = (Wire::to(&market.server), Vec::new());
    for round in 0..RUNS {
        let mut views = Vec::new();
        for shopper in (0..SHOPPERS_A_ROUND).map(|number| format!("u:{}", round * SHOPPERS_A_ROUND + number))
        {
            for (step, item) in market.browsing.usual_visit().into_iter().enumerate() {
                let calls = [
                    format!("RECO.TRACK shop {shopper} view 1 {item}"),
                    format!("RECO.PAGE shop product {shopper} ITEMS 1 {item}"),
                    format!("RECO.PAGE shop home {shopper}"),
                    format!(
                        "RECO.TRACK shop {shopper} shown 12 {} PAGE home",
                        market.browsing.visit(12).join(" ")
                    ),
                ];
                views.push((step, calls.map(|call| call.command().get_packed_command()).concat()));
            }
        }
        views.sort_by_key(|&(step, _)| step);
        let before = cpu_seconds(&mut market.client);
        for batch in views.chunks(VIEWS_IN_FLIGHT) {
            wire.exchange(
                &batch.iter().flat_map(|(_, calls)| calls).copied().collect::<Vec<_>>(),
                4 * batch.len(),
            );
        }
        rates.push(views.len() as f64 / (cpu_seconds(&mut market.client) - before));
    }
    state("whole page views, of two `TRACK`s and two `PAGE`s, on one core", &rates, "a second");
}
