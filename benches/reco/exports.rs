//! Loading what models export: shuffled pairs, and JSON Lines. Also what `changed` costs.

use crate::data::{DATE, FILES, item};
use crate::figures::{compare, relate, state};
use crate::measure::{MB, RUNS, median, seconds};
use crate::support::{Client, Server};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::process::Command;
use xxhash_rust::xxh3::xxh3_64;

const ROWS: usize = 250_000;
const ENTRIES: usize = 30;

/// An id that is uniform among `rows` and occurs once in its row, and a score of four decimals.
fn entry(row: usize, place: usize, rows: usize) -> (usize, f64) {
    let random = xxh3_64(&(row * ENTRIES + place).to_le_bytes()) as usize;
    let band = rows / ENTRIES;
    let id = (place + row) % ENTRIES * band + random % band;
    (item(id), (9999 - 333 * place - (random >> 40) % 333) as f64 / 1e4)
}

/// Gives the file's size.
fn write(server: &Server, name: &str, write_lines: impl FnOnce(&mut BufWriter<File>)) -> f64 {
    let mut out = BufWriter::new(File::create(server.file(name)).unwrap());
    write_lines(&mut out);
    let file = out.into_inner().unwrap();
    file.sync_all().unwrap();
    file.metadata().unwrap().len() as f64
}

fn write_pairs(server: &Server, name: &str, rows: usize) -> f64 {
    let mut order: Vec<_> = (0..(rows * ENTRIES) as u32).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut order);
    write(server, name, |out| {
        writeln!(out, "item_id,similar_id,score").unwrap();
        for number in order {
            let (row, place) = (number as usize / ENTRIES, number as usize % ENTRIES);
            let (id, score) = entry(row, place, rows);
            writeln!(out, "{},{id},{score}", item(row)).unwrap();
        }
    })
}

fn write_json_lines(server: &Server, name: &str) -> f64 {
    write(server, name, |out| {
        for row in 0..ROWS {
            let entries = (0..ENTRIES).map(|place| entry(row, place, ROWS));
            let entries: Vec<_> = entries.map(|(id, score)| format!("[{id}, {score}]")).collect();
            writeln!(out, r#"{{"item": {}, "similar": [{}]}}"#, item(row), entries.join(", ")).unwrap();
        }
    })
}

fn load(client: &mut Client, arguments: &str, rows: usize) -> f64 {
    seconds(|| assert_eq!(client.map(&format!("RECO.LOAD {arguments}"))["rows"], rows))
}

fn row_keys(client: &mut Client) -> Vec<serde_json::Value> {
    client.run_all((0..ROWS).map(|row| format!("GET row:{}", item(row))))
}

fn against_python(server: &Server, name: &str, what: &str) {
    let mut client = server.client();
    client.run("FLUSHALL SYNC");
    let mut loader = Command::new(std::env::var("RECO_PYTHON").expect("run this through `make bench`"));
    loader.args(["benches/export_loader.py", &server.port.to_string()]).arg(server.file(name)).arg("row:");
    let output = loader.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let python: f64 = str::from_utf8(&output.stdout).unwrap().trim().parse().unwrap();
    let expected = row_keys(&mut client);

    let mut times = Vec::new();
    for _ in 0..RUNS {
        client.run("FLUSHALL SYNC");
        times.push(load(&mut client, &format!("index {name} ROWPREFIX row:"), ROWS));
    }
    assert!(row_keys(&mut client) == expected, "the rows differ from the Python loader's");
    compare(what, &times, python, "s");
}

fn pairs_at_scale() {
    // The peak is sampled `hz` times a second.
    let mut server = Server::with("hz 500");
    let sizes = [("usual", ROWS), ("tenfold", 10 * ROWS)];
    let file_bytes = sizes.map(|(name, rows)| write_pairs(&server, name, rows));
    for (what, options) in [("with row keys", "ROWPREFIX row:"), ("without row keys", "")] {
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..3 {
            for ((name, rows), times) in sizes.iter().zip(&mut times) {
                server.restart();
                times.push(load(&mut server.client(), &format!("index {name} {options}"), *rows));
            }
        }
        let [usual, tenfold] = times.map(median);
        relate(&format!("ten times the pairs, over the usual, {what}"), tenfold, usual, "s");
    }
    for ((name, rows), file_bytes) in sizes.into_iter().zip(file_bytes) {
        server.restart();
        let mut client = server.client();
        let before = client.stat("used_memory");
        load(&mut client, &format!("index {name}"), rows);
        let peak = client.stat("used_memory_peak") - before;
        relate(
            &format!("peak memory for the {name} pairs, over the file's size"),
            peak / MB,
            file_bytes / MB,
            "MB",
        );
    }
}

/// It cannot be turned off, so its time is what a dry run takes more when a version is live.
fn cost_of_changed() {
    const NEXT_DATE: &str = "20260102";
    let server = Server::start();
    let mut client = server.client();
    let (file, scale) = (&FILES[0], ROWS / FILES[0].rows);
    let [first, next] = [DATE, NEXT_DATE].map(|date| {
        file.write(&server, date, scale);
        file.name(date)
    });
    let [mut extra, mut with_row_keys]: [Vec<f64>; _] = Default::default();
    load(&mut client, &format!("live {first}"), ROWS);
    for _ in 0..5 * RUNS {
        let without = load(&mut client, &format!("none {next} DRYRUN"), ROWS);
        extra.push(load(&mut client, &format!("live {next} DRYRUN"), ROWS) - without);
    }
    load(&mut client, &format!("index {first} ROWPREFIX row:"), ROWS);
    for name in [&next, &first].into_iter().cycle().take(RUNS) {
        with_row_keys.push(load(&mut client, &format!("index {name} ROWPREFIX row:"), ROWS));
    }
    let extra = median(extra);
    relate("time for `changed`, over the rest of a load", extra, median(with_row_keys) - extra, "s");
}

pub fn run() {
    let server = Server::start();
    state("size of the pairs", write_pairs(&server, "pairs.csv", ROWS) / MB, "MB");
    against_python(&server, "pairs.csv", "shuffled pairs, against pandas and a pipeline");
    state("size of the JSON Lines", write_json_lines(&server, "rows.jsonl") / MB, "MB");
    against_python(&server, "rows.jsonl", "JSON Lines, against pipelined Python");
    drop(server);
    pairs_at_scale();
    cost_of_changed();
}
