//! `make bench`: each figure is a ratio to a baseline on the same server, with the answers checked equal.

mod amendments;
mod blend;
mod board;
mod catalog;
mod chart;
mod console;
mod data;
mod exports;
mod feed;
mod figures;
mod live;
mod load;
mod measure;
mod nightly;
mod periods;
mod products;
mod results;
mod rules;
mod shop;
mod social;
mod split;
mod stalls;
#[allow(dead_code, unused_imports)]
#[path = "../../tests/support/mod.rs"]
mod support;
mod timelines;
mod top;
mod upkeep;

fn main() {
    let sections: [(&str, fn()); _] = [
        ("nightly", nightly::run),
        ("load", load::run),
        ("scale", load::run_at_scale),
        ("exports", exports::run),
        ("patch", amendments::run),
        ("topn", top::run),
        ("recommend", blend::run),
        ("rules", rules::run),
        ("catalog", catalog::run),
        ("live", live::run),
        ("shop", shop::run),
        ("board", board::run),
        ("periods", periods::run),
        ("feed", feed::run),
        ("network", feed::run_at_scale),
        ("split", split::run),
        ("console", console::run),
        ("stalls", stalls::run),
        ("upkeep", upkeep::run),
    ];
    let only: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let server = support::server_name();
    println!(
        "{} cores. A ratio is followed by its spread over the rounds, Reco's median and the baseline's.",
        std::thread::available_parallelism().unwrap()
    );
    for (name, run) in sections {
        if only.is_empty() || only.iter().any(|only| only == name) {
            println!("\n| {name} | {server} |\n|---|---|");
            run();
            results::save(&server, name);
        }
    }
    results::publish(&sections.map(|(name, _)| name));
}
