//! The nightly load: four files of uneven rows over the night before's, through the module, the client and awk.

use crate::figures::{compare, relate, state};
use crate::measure::{MB, median, reco, seconds};
use crate::support::{Server, server_binary};
use serde_json::Value;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};

/// Each file's name without its date, and the prefix of its row keys.
const INDEXES: [(&str, &str); 4] = [
    ("i2i_swing", "item:similar:swing:"),
    ("i2i_session_w2v", "item:similar:w2v:"),
    ("i2i_deepwalk", "item:similar:deepwalk:"),
    ("i2i_content_name", "item:similar:content_name:"),
];
/// With three nights in turn, no load matches one of the two versions that an index keeps.
const NIGHTS: [&str; 3] = ["20260101", "20260102", "20260103"];
const USUAL_ROWS: usize = 60_000;

/// Turns each line into a `SET` with a TTL, and checks nothing.
const AWK_PROGRAM: &str = r#"BEGIN { start = "[[" quote; between = "],[" quote; after_id = quote "," } {
    key = prefix $1; row = $3; gsub(/,/, between, row); gsub(/:/, after_id, row); row = start row "]]"
    printf "*5\r\n$3\r\nSET\r\n$%d\r\n%s\r\n$%d\r\n%s\r\n$2\r\nEX\r\n$6\r\n604800\r\n", length(key), key, length(row), row
}"#;

/// How a file spells its ids and scores.
#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    /// Ids are numbers, of five or six digits in a file of the usual size, and scores have four decimals.
    Short,
    /// Scores have all the digits of a double, as Python prints them.
    LongScores,
    /// Ids are codes such as `SKU-70123-X`.
    TextIds,
}

impl Spelling {
    pub fn item(self, number: usize) -> String {
        let id = 70_000 + number;
        if self == Self::TextIds { format!("SKU-{id}-X") } else { id.to_string() }
    }

    fn score(self, number: u32) -> String {
        if self == Self::LongScores {
            (f64::from(number) / 10_007.0).to_string()
        } else {
            format!("0.{number:04}")
        }
    }
}

/// One night's files.
struct Night<'a> {
    dir: &'a Path,
    date: &'a str,
    spelling: Spelling,
}

/// Writes rows of 20 to 30 entries, in which some items are much more common than others. Returns the file's size.
pub fn write_file(path: &Path, rows: usize, spelling: Spelling, rng: &mut fastrand::Rng) -> u64 {
    let mut out = BufWriter::new(File::create(path).unwrap());
    for row in 0..rows {
        let (mut ids, len) = (Vec::new(), rng.usize(20..=30));
        while ids.len() < len {
            let popularity_rank = (rng.f64().powi(2) * rows as f64) as usize;
            let id = popularity_rank * 7919 % rows;
            ids.extend((!ids.contains(&id)).then_some(id));
        }
        let mut scores: Vec<_> = ids.iter().map(|_| rng.u32(1..10_000)).collect();
        scores.sort_unstable_by(|a, b| b.cmp(a));
        write!(out, "{}\tProduct number {row}", spelling.item(row)).unwrap();
        for (at, (id, score)) in ids.iter().zip(scores).enumerate() {
            let (id, score) = (spelling.item(*id), spelling.score(score));
            write!(out, "{}{id}:{score}", if at == 0 { '\t' } else { ',' }).unwrap();
        }
        writeln!(out).unwrap();
    }
    out.into_inner().unwrap().sync_all().unwrap();
    path.metadata().unwrap().len()
}

fn load_all(server: &Server, options: &str) {
    let reports = server.client().maps(&format!("RECO.LOADALL . {options}"));
    assert_eq!(reports.iter().filter(|report| report["status"] == "loaded").count(), INDEXES.len());
}

fn load_in_server(server: &Server, Night { date, .. }: &Night) {
    load_all(server, &format!("DATE {date}"));
}

/// Like awk, this does not first look whether a key belongs to the application.
fn load_overwriting(server: &Server, Night { date, .. }: &Night) {
    load_all(server, &format!("DATE {date} OVERWRITE"));
}

fn load_through_client(server: &Server, Night { dir, date, .. }: &Night) {
    let mut client = Command::new(reco());
    client.args(["load", "--quiet", "--date", date, "--dir"]).arg(dir);
    client.args(["--redis-url", &format!("redis://127.0.0.1:{}", server.port)]);
    let outcome = client.output().unwrap();
    assert!(outcome.status.success(), "{}", String::from_utf8_lossy(&outcome.stderr));
}

/// Pipes awk into `redis-cli --pipe`, for two files at a time.
fn load_with_awk(server: &Server, Night { dir, date, spelling }: &Night) {
    let quote = if *spelling == Spelling::TextIds { "quote=\"" } else { "quote=" };
    let load = |(stem, prefix): &(&str, &str)| {
        let mut awk = Command::new("mawk");
        awk.args(["-F", "\t", "-v", quote, "-v", &format!("prefix={prefix}"), AWK_PROGRAM]);
        let mut awk = awk.arg(dir.join(format!("{stem}_{date}.txt"))).stdout(Stdio::piped()).spawn().unwrap();
        let mut cli = Command::new(server_binary().strip_suffix("server").unwrap().to_owned() + "cli");
        cli.args(["-h", "127.0.0.1", "-p", &server.port.to_string(), "--pipe"]);
        assert!(cli.stdin(awk.stdout.take().unwrap()).stdout(Stdio::null()).status().unwrap().success());
        assert!(awk.wait().unwrap().success());
    };
    std::thread::scope(|scope| {
        for half in INDEXES.chunks(2) {
            scope.spawn(|| half.iter().for_each(load));
        }
    });
}

/// Reads every seventh row key as JSON, in which awk's `0.5000` equals Reco's `0.5`.
fn sampled_rows(server: &Server, rows: usize, spelling: Spelling) -> Vec<Value> {
    let keys_of = |prefix| (0..rows).step_by(7).map(move |row| format!("GET {prefix}{}", spelling.item(row)));
    let texts = server.client().run_all(INDEXES.iter().flat_map(|(_, prefix)| keys_of(prefix)));
    texts.iter().map(|text| serde_json::from_str(text.as_str().unwrap()).unwrap()).collect()
}

/// The wall time of each round, for each way to load.
struct Times {
    in_server: Vec<f64>,
    overwriting: Vec<f64>,
    through_client: Vec<f64>,
    with_awk: Vec<f64>,
    bytes_of_a_night: u64,
}

/// Gives each way a server of its own, and lets the ways take turns at each night.
fn measure(rows: usize, spelling: Spelling, rounds: usize) -> Times {
    let ways = [load_in_server, load_overwriting, load_through_client, load_with_awk];
    let servers = ways.map(|_| Server::start());
    let (dir, mut rng) = (servers[0].file(""), fastrand::Rng::with_seed(1));
    let sizes = NIGHTS.map(|date| {
        INDEXES.map(|(stem, _)| write_file(&dir.join(format!("{stem}_{date}.txt")), rows, spelling, &mut rng))
    });
    for file in INDEXES.iter().flat_map(|(stem, _)| NIGHTS.map(|date| format!("{stem}_{date}.txt"))) {
        std::fs::hard_link(dir.join(&file), servers[1].file(&file)).unwrap();
    }
    let mut times = ways.map(|_| Vec::new());
    for date in NIGHTS.iter().cycle().take(1 + rounds) {
        for ((load, server), times) in ways.iter().zip(&servers).zip(&mut times) {
            times.push(seconds(|| load(server, &Night { dir: &dir, date, spelling })));
        }
    }
    let expected = sampled_rows(&servers[3], rows, spelling);
    assert!(
        servers[..3].iter().all(|server| sampled_rows(server, rows, spelling) == expected),
        "the rows differ from awk's"
    );
    // The first night went into an empty server.
    let [in_server, overwriting, through_client, with_awk] = times.map(|times| times[1..].to_vec());
    Times { in_server, overwriting, through_client, with_awk, bytes_of_a_night: sizes[0].iter().sum() }
}

pub fn run() {
    let usual = measure(USUAL_ROWS, Spelling::Short, 11);
    state("size of a night's four files", usual.bytes_of_a_night as f64 / MB, "MB");
    compare("`RECO.LOADALL`, against awk into `redis-cli --pipe`", &usual.in_server, &usual.with_awk, "s");
    compare("with `OVERWRITE`, against the same", &usual.overwriting, &usual.with_awk, "s");
    compare("`reco load` on the same host, against the same", &usual.through_client, &usual.with_awk, "s");
    for (what, spelling) in
        [("scores of 17 digits", Spelling::LongScores), ("ids of text", Spelling::TextIds)]
    {
        let times = measure(USUAL_ROWS, spelling, 5);
        compare(
            &format!("`RECO.LOADALL` with {what}, against the same"),
            &times.in_server,
            &times.with_awk,
            "s",
        );
    }
    let large = measure(10 * USUAL_ROWS, Spelling::Short, 3);
    compare("`RECO.LOADALL` at ten times the size, against the same", &large.in_server, &large.with_awk, "s");
    compare(
        "`reco load` at ten times the size, against the same",
        &large.through_client,
        &large.with_awk,
        "s",
    );
    relate("ten times the size, over the usual", median(large.in_server), median(usual.in_server), "s");
    relate("the same for awk", median(large.with_awk), median(usual.with_awk), "s");
}
