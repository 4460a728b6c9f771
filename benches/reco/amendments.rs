//! Patches and blocks of an index of 100,000 uneven rows, beside its full load, and what they cost its readers.

use crate::figures::{compare, relate};
use crate::measure::{MB, RUNS, Workload, cpu_micros, seconds};
use crate::nightly::{Spelling, write_file};
use crate::support::{Client, Server};
use fastrand::Rng;
use serde_json::Value;
use std::collections::BTreeSet;
use std::fs;

const ROWS: usize = 100_000;
const NIGHTS: usize = 3;

/// An item by its popularity. The most popular one, 0, is in 8% of the rows, and a usual one in 0.02%.
fn item(popularity_rank: usize) -> String {
    Spelling::Short.item(popularity_rank * 7919 % ROWS)
}

fn any_item(rng: &mut Rng) -> String {
    item(rng.usize(..ROWS))
}

/// The lines of each night's file.
struct Nights([Vec<String>; NIGHTS]);

impl Nights {
    fn write(server: &Server) -> Self {
        Self(std::array::from_fn(|night| {
            let path = server.file(&format!("night{night}"));
            write_file(&path, ROWS, Spelling::Short, &mut Rng::with_seed(night as u64));
            fs::read_to_string(path).unwrap().lines().map(|line| format!("{line}\n")).collect()
        }))
    }

    /// Takes random rows from a night into `lines`, and gives them as a patch.
    fn patch(&self, lines: &mut [String], night: usize, count: usize, rng: &mut Rng) -> String {
        let rows = rng.choose_multiple(0..ROWS, count);
        rows.iter().for_each(|&row| lines[row].clone_from(&self.0[night % NIGHTS][row]));
        rows.iter().map(|&row| &*lines[row]).collect()
    }
}

fn millis_of(client: &mut Client, job: &str) -> f64 {
    1e3 * seconds(|| assert!(client.map(job)["written"].as_u64() > Some(0)))
}

fn row_keys(client: &mut Client, name: &str) -> Vec<Value> {
    client.run_all((0..ROWS).map(|rank| format!("GET item:similar:{name}:{}", item(rank))))
}

/// Asserts that the row keys of `swing` are those that a full load of these lines writes.
fn assert_same_as_full_load(server: &Server, lines: &[String]) {
    let mut client = server.client();
    server.put("expected", lines.concat());
    client.run("RECO.LOADI2I expected expected");
    assert!(row_keys(&mut client, "swing") == row_keys(&mut client, "expected"));
    client.run("RECO.DROP reco:i2i:expected");
}

fn without_item(line: &str, id: &str) -> String {
    let (start, list) = line.trim_end().rsplit_once('\t').unwrap();
    let others: Vec<_> = list.split(',').filter(|entry| entry.split(':').next() != Some(id)).collect();
    format!("{start}\t{}\n", others.join(","))
}

fn measure_jobs(server: &Server, nights: &Nights) {
    let (mut client, mut rng) = (server.client(), Rng::with_seed(9));
    client.run(&format!("RECO.LOADI2I night{} swing", NIGHTS - 1));
    let [mut loads, mut patches, mut blocks, mut popular_blocks]: [Vec<f64>; _] = Default::default();
    for round in 0..2 * RUNS + 1 {
        let mut lines = nights.0[round % NIGHTS].clone();
        loads.push(millis_of(&mut client, &format!("RECO.LOADI2I night{} swing", round % NIGHTS)));
        server.put("patch", nights.patch(&mut lines, round + 1, ROWS / 100, &mut rng));
        patches.push(millis_of(&mut client, "RECO.LOADI2I patch swing PATCH"));
        for (id, times) in [(any_item(&mut rng), &mut blocks), (item(0), &mut popular_blocks)] {
            times.push(millis_of(&mut client, &format!("RECO.BLOCK reco:i2i:swing {id}")));
            if round == 0 {
                let lines: Vec<_> = lines.iter().map(|line| without_item(line, &id)).collect();
                assert_same_as_full_load(server, &lines);
            }
            client.run(&format!("RECO.UNBLOCK reco:i2i:swing {id}"));
        }
    }
    compare("a patch of 1% of the rows, against their full load", &patches, &loads, "ms");
    compare("blocking a usual item, against the same", &blocks, &loads, "ms");
    compare("blocking the most popular item, against the same", &popular_blocks, &loads, "ms");
}

/// Measures the reads of an index beside those of the index `plain`.
fn measure_reads(server: &Server, index: &str, what: &str) {
    let reads = [
        ("`TOPN 10`", "RECO.TOPN @ 10 OF #", 1),
        ("`TOPN 10 JSON`", "RECO.TOPN @ 10 OF # JSON", 1),
        ("a blend of 20 seeds", "RECO.RECOMMEND @ SEEDS 20 #", 20),
    ];
    for (read, form, count) in reads {
        let [changed, plain] = [index, "plain"].map(|index| {
            let mut rng = Rng::with_seed(2);
            let ids = move |_| (0..count).map(|_| any_item(&mut rng)).collect::<Vec<_>>().join(" ");
            let form = form.replace('@', index);
            Workload::of((0..ROWS / count).map(ids).map(|ids| form.replace('#', &ids)))
        });
        let [changed, plain] = cpu_micros(server, [&changed, &plain]);
        relate(&format!("{read} {what}"), &changed, &plain, "µs");
    }
}

fn load_packed(server: &Server, index: &str, lines: &[String]) {
    server.put("packed", lines.concat());
    server.client().run(&format!("RECO.LOAD {index} packed"));
}

fn assert_same_rows(client: &mut Client, indexes: [&str; 2]) {
    let rows =
        |index| (0..ROWS).step_by(7).map(move |rank| format!("RECO.TOPN {index} 99 OF {} JSON", item(rank)));
    assert!(client.run_all(rows(indexes[0])) == client.run_all(rows(indexes[1])));
}

fn measure_many_patches(server: &Server, nights: &Nights) {
    let (mut client, mut rng, mut lines) = (server.client(), Rng::with_seed(3), nights.0[0].clone());
    load_packed(server, "patched", &lines);
    // The server counts the bytes that it replicates only once it has had a replica.
    let replica = server.replica();
    let (before, mut patch_bytes) = (client.stat("master_repl_offset"), 0);
    for number in 0..1000 {
        let patch = nights.patch(&mut lines, 1 + number % 2, 50, &mut rng);
        patch_bytes += patch.len();
        client.run(&("RECO.LOAD patched f PATCH DATA", patch));
    }
    let sent = client.stat("master_repl_offset") - before;
    drop(replica);
    relate(
        "bytes replicated for 1,000 patches of 50 rows, over their files'",
        sent / MB,
        patch_bytes as f64 / MB,
        "MB",
    );
    load_packed(server, "plain", &lines);
    assert_same_rows(&mut client, ["patched", "plain"]);
    measure_reads(server, "patched", "after those patches, over the same rows loaded whole");
}

fn measure_blocked_reads(server: &Server, nights: &Nights) {
    let (mut client, mut rng) = (server.client(), Rng::with_seed(4));
    // Popular items are the likelier to be blocked, as they are the likelier to be in a row.
    let mut ids = BTreeSet::new();
    while ids.len() < 1000 {
        ids.insert(item((rng.f64().powi(2) * ROWS as f64) as usize));
    }
    ["plain", "blocking"].iter().for_each(|index| load_packed(server, index, &nights.0[0]));
    let ids = Vec::from_iter(ids).join(" ");
    client.run(&format!("RECO.BLOCK blocking {ids}"));
    for id in (0..1000).map(item) {
        let expected = client.run(&format!("RECO.TOPN plain 10 OF {id} JSON EXCLUDE 1000 {ids}"));
        assert_eq!(client.run(&format!("RECO.TOPN blocking 10 OF {id} JSON")), expected);
    }
    measure_reads(server, "blocking", "with 1,000 ids blocked, over none");
}

pub fn run() {
    let server = Server::start();
    let nights = Nights::write(&server);
    measure_jobs(&server, &nights);
    server.client().run("FLUSHALL SYNC");
    measure_blocked_reads(&server, &nights);
    measure_many_patches(&server, &nights);
}
