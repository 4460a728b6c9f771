//! `TOPN 10` of random rows, against a sorted set, a script, and fetching the whole row.

use crate::data::{self, DATE, FILES};
use crate::figures::compare;
use crate::measure::{Workload, cpu_micros};
use crate::support::Server;
use serde_json::Value;

const SCRIPT: &str = "
    local row = cjson.decode(redis.call('GET', KEYS[1]))
    local top = {}
    for i = 1, math.min(tonumber(ARGV[1]), #row) do top[i] = row[i][1] end
    return top";

pub fn run() {
    let server = Server::start();
    let mut client = server.client();
    FILES[0].write(&server, DATE, 1);
    client.run(&format!("RECO.LOADALL . DATE {DATE}"));
    data::copy_to_sorted_sets(&mut client, "swing");
    let script = client.load_script(SCRIPT);
    let forms = [
        "GET item:similar:swing:#".into(),
        "ZREVRANGE z:swing:# 0 9".into(),
        format!("EVALSHA {script} 1 item:similar:swing:# 10"),
        "RECO.TOPN item:similar:swing:# 10".into(),
        "RECO.TOPN item:similar:swing:# 10 JSON".into(),
        "RECO.TOPN reco:i2i:swing 10 OF #".into(),
        "RECO.TOPN reco:i2i:swing 10 OF # JSON".to_owned(),
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    let items: Vec<_> = (0..100_000).map(|_| data::item(rng.usize(..data::ITEMS)).to_string()).collect();

    for item in &items[..1000] {
        let [row, ranged, scripted, of_key, key_json, of_index, index_json] =
            forms.each_ref().map(|form| client.run(&form.replace('#', item)));
        let decoded = |json: Value| serde_json::from_str::<Vec<(u64, f64)>>(json.as_str().unwrap()).unwrap();
        let row = decoded(row);
        let top = &row[..10];
        // A sorted set orders equal scores by id, so its answer is compared by the scores.
        let score_of =
            |id: &Value| row.iter().find(|entry| id.as_str().unwrap().parse() == Ok(entry.0)).unwrap().1;
        assert!(ranged.as_array().unwrap().iter().map(score_of).eq(top.iter().map(|entry| entry.1)));
        assert_eq!(scripted, top.iter().map(|entry| entry.0).collect::<Value>());
        assert_eq!(of_key, top.iter().map(|entry| entry.0.to_string()).collect::<Value>());
        assert_eq!((of_index, &key_json), (of_key, &index_json));
        assert_eq!(decoded(key_json), top);
    }

    let workloads = forms.map(|form| Workload::of(items.iter().map(|item| form.replace('#', item))));
    let [get, ranged, scripted, of_key, key_json, of_index, index_json] =
        cpu_micros(&server, workloads.each_ref());
    for (what, ids, json) in [("a row key", &of_key, &key_json), ("an index row", &of_index, &index_json)] {
        compare(&format!("`TOPN 10` of {what}, against `ZREVRANGE` of 30 members"), ids, &ranged, "µs");
        compare(&format!("`TOPN 10` of {what}, against Lua with cjson"), ids, &scripted, "µs");
        compare(&format!("`TOPN 10 JSON` of {what}, against `GET` of the row"), json, &get, "µs");
    }
}
