//! `WITHTIES` and `FILL`, which move the ends of a page, on every kind of list.

use crate::support::random::rounds;
use crate::support::{Client, Server};
use serde_json::json;

#[test]
fn random_pages_are_the_right_stretches_of_the_whole_list() {
    let server = Server::start();
    let mut client = Client::connect(server.port, 3);
    for mut rng in rounds(30) {
        let len = rng.choice([1, 6, 300]).unwrap();
        let scores: Vec<_> = (0..len).map(|_| rng.usize(..=len / 3)).collect();
        let pairs: String = scores.iter().enumerate().map(|(id, score)| format!(" {score} m{id}")).collect();
        let items: String = scores
            .iter()
            .enumerate()
            .map(|(id, n)| format!(r#" m{id} {{"n":{n},"k":{}}}"#, id % 3))
            .collect();
        let some: String = (0..len).filter(|id| id % 9 == 0).map(|id| format!(" m{id}")).collect();
        client.run_each(&format!("FLUSHALL; ZADD zset{pairs}; RECO.BOARD.ADD board{pairs}; RECO.CATALOG.SET items{items}; SADD some{some}"));
        let row = client.run("RECO.TOPN zset 999 JSON");
        client.run(&("SET row", row.as_str().unwrap()));

        for _ in 0..60 {
            let (key, view) =
                rng.choice([("zset", ""), ("board", ""), ("row", ""), ("items", "BY n")]).unwrap();
            let filter = rng.choice(["", "NOTIN some", "IN some"]).unwrap();
            let options = format!("{view} {filter} {}", rng.choice(["", "BOTTOM"]).unwrap());
            let (count, offset) = (rng.usize(..9), rng.usize(..=len / 4));
            let more = rng.choice(["", "MINSCORE 2", "ATTRS items FILTER .k>0"]).unwrap();
            let all = client.run(&format!("RECO.TOPN {key} 999 {options} {more} OFFSET {offset} WITHSCORES"));
            let all = all.as_array().unwrap();
            let is_on_page = |at: usize| at < count || (count > 0 && all[at][1] == all[count - 1][1]);
            let page = client.run(&format!(
                "RECO.TOPN {key} {count} {options} {more} OFFSET {offset} WITHSCORES WITHTIES"
            ));
            assert_eq!(
                page,
                json!(all[..(0..all.len()).take_while(|&at| is_on_page(at)).count()]),
                "{key} {options} {more}"
            );

            let all = client.run(&format!("RECO.TOPN {key} 999 {options} WITHRANKS WITHIN"));
            let Some(all) = all.as_array().filter(|all| !all.is_empty()) else { continue };
            let at = [0, all.len() - 1, rng.usize(..all.len())][rng.usize(..3)];
            let start = at.saturating_sub(count).min(all.len().saturating_sub(2 * count + 1));
            let around = client
                .run(&format!("RECO.AROUND {key} {} {count} FILL {options}", all[at][0].as_str().unwrap()));
            assert_eq!(around, json!(all[start..all.len().min(start + 2 * count + 1)]), "{key} {options}");
        }
    }
    client.run("SET bare [1,2,3]");
    assert_eq!(client.run("RECO.TOPN bare 1 WITHTIES"), json!(["1"]));
}
