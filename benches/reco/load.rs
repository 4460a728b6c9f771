//! Loading the nine files: time, other clients' latency, and memory.

use crate::data::{self, DATE, FILES};
use crate::figures::{compare, relate, state};
use crate::measure::{MB, RUNS, Wire, median, percentile, seconds};
use crate::support::{Client, Server, Words, server_binary};
use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

const NEXT_DATE: &str = "20260102";

fn load(client: &mut Client, date: &str, options: &str) -> f64 {
    seconds(|| {
        assert!(
            client
                .maps(&format!("RECO.LOADALL . DATE {date} {options}"))
                .iter()
                .all(|report| report["status"] == "loaded")
        )
    })
}

/// Every row key, its value, and its TTL in days.
fn row_keys(client: &mut Client) -> Vec<(String, String, usize)> {
    let mut rows = Vec::new();
    for file in &FILES {
        let mut keys: Vec<String> =
            serde_json::from_value(client.run(&format!("KEYS {}*", file.row_prefix))).unwrap();
        keys.sort();
        let values = client.run_all(keys.iter().map(|key| ("GET", key)));
        let ttls = client.run_all(keys.iter().map(|key| ("TTL", key)));
        let days = ttls.iter().map(|ttl| (ttl.as_f64().unwrap() / 86_400.0).round() as usize);
        rows.extend(
            keys.into_iter()
                .zip(values)
                .zip(days)
                .map(|((key, value), days)| (key, value.as_str().unwrap().into(), days)),
        );
        assert_eq!(rows.last().unwrap().2, file.days);
    }
    rows
}

/// The p99 and the longest `GET`, in milliseconds, of a client that asks every 0.2 ms while `work` runs.
fn latency_during(server: &Server, work: impl FnOnce()) -> (f64, f64) {
    let is_over = AtomicBool::new(false);
    let mut times = std::thread::scope(|scope| {
        let reader = scope.spawn(|| {
            let (mut wire, mut times) = (Wire::to(server), Vec::new());
            while !is_over.load(Ordering::Relaxed) {
                let get = format!("GET item:similar:swing:{}", data::item(fastrand::usize(..data::ITEMS)));
                let get = get.command().get_packed_command();
                times.push(seconds(|| wire.exchange(&get, 1)) * 1e3);
                std::thread::sleep(Duration::from_micros(200));
            }
            times
        });
        work();
        is_over.store(true, Ordering::Relaxed);
        reader.join().unwrap()
    });
    (percentile(&mut times, 0.99), percentile(&mut times, 1.0))
}

/// Runs `work` beside a spinning thread for each core.
fn with_every_core_busy<R>(work: impl FnOnce() -> R) -> R {
    let is_over = AtomicBool::new(false);
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while !is_over.load(Ordering::Relaxed) {
                    std::hint::spin_loop()
                }
            });
        }
        let result = work();
        is_over.store(true, Ordering::Relaxed);
        result
    })
}

pub fn run() {
    let server = Server::start();
    let mut client = server.client();
    let file_bytes = data::write_all(&server, DATE, 1);
    data::write_all(&server, NEXT_DATE, 1);
    let empty = |client: &mut Client| {
        client.run("FLUSHALL SYNC");
        client.stat("used_memory")
    };

    let python = std::env::var("RECO_PYTHON").expect("run this through `make bench`");
    let mut loader = Command::new(python);
    loader.args(["benches/loader.py", &server.port.to_string()]).arg(server.file("")).arg(DATE);
    let python = seconds(|| assert!(loader.status().unwrap().success()));
    let expected = row_keys(&mut client);

    let set = |(key, value, days): &(String, String, usize)| {
        redis::cmd("SET").arg((key, value, "EX", days * 86_400)).get_packed_command()
    };
    fs::write(server.file("commands"), expected.iter().flat_map(set).collect::<Vec<_>>()).unwrap();
    let pipe = || {
        let mut cli = Command::new(server_binary().strip_suffix("server").unwrap().to_owned() + "cli");
        cli.args(["-h", "127.0.0.1", "-p", &server.port.to_string(), "--pipe"]).stdout(Stdio::null());
        seconds(|| {
            assert!(cli.stdin(File::open(server.file("commands")).unwrap()).status().unwrap().success())
        })
    };

    let [mut piped, mut piped_over, mut loaded, mut loaded_over, mut packed]: [Vec<f64>; _] =
        Default::default();
    let [mut p99, mut longest, mut piped_p99, mut piped_longest]: [Vec<f64>; _] = Default::default();
    let [mut loaded_when_busy, mut piped_when_busy]: [Vec<f64>; _] = Default::default();
    let (mut row_key_bytes, mut index_bytes) = (0.0, 0.0);
    for run in 0..RUNS {
        let before = empty(&mut client);
        piped.push(pipe());
        row_key_bytes = client.stat("used_memory") - before;
        piped_over.push(pipe());
        let latency = latency_during(&server, || _ = pipe());
        piped_p99.push(latency.0);
        piped_longest.push(latency.1);
        piped_when_busy.push(with_every_core_busy(pipe));

        empty(&mut client);
        loaded.push(load(&mut client, DATE, ""));
        assert!(run > 0 || row_keys(&mut client) == expected, "the rows differ from the Python loader's");
        loaded_over.push(load(&mut client, NEXT_DATE, ""));

        empty(&mut client);
        load(&mut client, DATE, "");
        let latency = latency_during(&server, || _ = load(&mut client, NEXT_DATE, ""));
        p99.push(latency.0);
        longest.push(latency.1);
        loaded_when_busy.push(with_every_core_busy(|| load(&mut client, DATE, "")));

        let before = empty(&mut client);
        packed.push(load(&mut client, DATE, "NOKEYS"));
        index_bytes = client.stat("used_memory") - before;
    }
    for (key, value, _) in expected.iter().step_by(97) {
        let (index, row) = key.strip_prefix("item:similar:").map_or(("", &key[..]), |rest| ("i2i:", rest));
        let (name, row) = row.split_at(row.match_indices(':').nth(usize::from(index.is_empty())).unwrap().0);
        assert_eq!(client.run(&format!("RECO.TOPN reco:{index}{name} 1000 OF {} JSON", &row[1..])), **value);
    }

    state("size of the nine files", file_bytes as f64 / MB, "MB");
    compare("load over the night before, against `redis-cli --pipe`", &loaded_over, &piped_over, "s");
    compare("load into an empty server, against the same", &loaded, &piped, "s");
    compare("load into an empty server, against pipelined Python with hiredis", &loaded, python, "s");
    compare("load with `NOKEYS`, against `redis-cli --pipe`", &packed, &piped, "s");
    compare("load with every core busy, against the same", &loaded_when_busy, &piped_when_busy, "s");
    compare("`GET` p99 during a load, against that during `--pipe`", &p99, &piped_p99, "ms");
    compare("longest `GET` during a load, against the same", &longest, &piped_longest, "ms");
    compare("packed indexes, against the row keys' memory", index_bytes / MB, row_key_bytes / MB, "MB");
}

pub fn run_at_scale() {
    let [usual, large] = [1, 10].map(|scale| {
        // The peak is sampled `hz` times a second.
        let mut server = Server::with("hz 500");
        data::write_all(&server, DATE, scale);
        let mut times = Vec::new();
        for _ in 0..3 {
            server.restart();
            let mut client = server.client();
            times.push(load(&mut client, DATE, ""));
            assert_eq!(
                client.int("DBSIZE") as usize,
                9 + scale * FILES.iter().map(|file| file.rows).sum::<usize>()
            );
        }
        // One file without row keys, whose growth would hide what the parser holds for a while.
        server.restart();
        let (mut client, name) = (server.client(), FILES[0].name(DATE));
        client.run(&format!("RECO.LOADI2I {name} swing NOKEYS"));
        let temporary = client.stat("used_memory_peak") - client.stat("used_memory");
        (median(times), temporary, server.file(&name).metadata().unwrap().len() as f64)
    });
    relate("load of ten times the size, over the usual", large.0, usual.0, "s");
    for (what, (_, temporary, file_bytes)) in [("usual", usual), ("tenfold", large)] {
        relate(
            &format!("temporary memory for a {what} file, over its size"),
            temporary / MB,
            file_bytes / MB,
            "MB",
        );
    }
}
