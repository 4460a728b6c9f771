//! `TOPN 10` of random rows, against fetching the whole row and against a script.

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
    let script = client.load_script(SCRIPT);
    let forms = [
        "GET item:similar:swing:#".into(),
        format!("EVALSHA {script} 1 item:similar:swing:# 10"),
        "RECO.TOPN item:similar:swing:# 10".into(),
        "RECO.TOPN reco:i2i:swing 10 OF #".into(),
        "RECO.TOPN reco:i2i:swing 10 OF # JSON".to_owned(),
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    let items: Vec<_> = (0..100_000).map(|_| data::item(rng.usize(..data::ITEMS)).to_string()).collect();

    for item in &items[..1000] {
        let [row, scripted, of_key, of_index, as_json] =
            forms.each_ref().map(|form| client.run(&form.replace('#', item)));
        let decoded = |json: Value| serde_json::from_str::<Vec<(u64, f64)>>(json.as_str().unwrap()).unwrap();
        let top = &decoded(row)[..10];
        assert_eq!(scripted, top.iter().map(|entry| entry.0).collect::<Value>());
        assert_eq!(of_key, top.iter().map(|entry| entry.0.to_string()).collect::<Value>());
        assert_eq!((of_index, &decoded(as_json)[..]), (of_key, top));
    }

    let workloads = forms.map(|form| Workload::of(items.iter().map(|item| form.replace('#', item))));
    let [get, scripted, of_key, of_index, as_json] = cpu_micros(&server, workloads.each_ref());
    for (what, ours) in [("a row key", of_key), ("an index row", of_index)] {
        compare(&format!("`TOPN 10` of {what}, against `GET` of the row"), ours, get, "µs");
        compare(&format!("`TOPN 10` of {what}, against Lua with cjson"), ours, scripted, "µs");
    }
    compare("`TOPN 10 JSON` of an index row, against `GET` of the row", as_json, get, "µs");
}
