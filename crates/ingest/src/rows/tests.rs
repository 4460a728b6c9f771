//! Tests the reading of index files with random files of each layout, both whole and damaged.

use super::read::read;
use crate::files::{Part, Progress};
use crate::options::ReadOptions;
use crate::random::{mutated, rounds};
use fastrand::Rng;
use rayon::{ThreadPool, ThreadPoolBuilder};
use reco_base::error::Result;
use reco_core::budget::UNLIMITED;
use reco_core::index::{Renderer, View};
use reco_protocol::options::LoadOptions;
use reco_protocol::presets::Kind;
use reco_protocol::reports::Tally;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::sync::LazyLock;

static PARSERS: LazyLock<ThreadPool> =
    LazyLock::new(|| ThreadPoolBuilder::new().num_threads(2).build().unwrap());

/// Reads `text` as an index file. Returns each row as JSON under its key, and the number of bad lines.
fn rows(text: &[u8], kind: Option<Kind>, block_bytes: usize) -> Result<(BTreeMap<String, Value>, u64)> {
    let options = LoadOptions { max_bad: Some(100.0), ..LoadOptions::default() };
    let options = ReadOptions { block_bytes, ..ReadOptions::new(&options, kind, u64::MAX, &UNLIMITED)? };
    let (progress, mut tally) = (Progress::default(), Tally::default());
    let table = read("file", Part::only(text), &options, &PARSERS, &progress, &mut tally)?.table;
    let mut renderer = Renderer::new(true);
    let mut rows = BTreeMap::new();
    for row in View::from(table).rows() {
        rows.insert(
            String::from_utf8(row.id().into()).unwrap(),
            serde_json::from_slice(renderer.render(&row)).unwrap(),
        );
    }
    Ok((rows, tally.bad))
}

/// A way to write a file, as four templates: the header, a line, an entry, and the text between two entries.
///
/// In the templates, `K` stands for the key, `N` for a name, `L` for the list of entries, `T` for a list of only the
/// scores, `I` for an id and `S` for a score. A file of pairs is a style with a line end between its entries.
type Style = [&'static str; 4];

const STYLES: [Style; 27] = [
    ["", "K\tN\t\"L\"", "I:S", ","],
    ["", "K,N,\"L\"", "I:S", ","],
    ["", "K;N;\"L\"", "I:S", ","],
    ["", "K\x01N\x01\"L\"", "I:S", ","],
    ["item,similar,score\n", "L", "K,I,S", "\n"],
    ["", "L", "K\tI\tS", "\n"],
    ["", "L", "K I S", "\n"],
    ["user;item\n", "L", "K;I", "\n"],
    ["", "L", "K\tI:S", "\n"],
    ["", "L", "{\"a\":K,\"b\":\"I\",\"c\":S}", "\n"],
    ["user,recs\n", "K,\"[L]\"", "'I'", ", "],
    ["", "K,\"[L]\"", "I", "\n "],
    ["user,items,scores\n", "K,\"[L]\",\"[T]\"", "I", "\n "],
    ["", "K,\"{L}\"", "I", ","],
    ["", "K\t[L]", "('I', S)", ", "],
    ["", "K\t{L}", "'I': S", ", "],
    ["", "K\t[L]", "I:S", ","],
    ["", "K\tL", "I:S", " "],
    ["", "K\tL", "I:S", ";"],
    ["", "K\tL", "I,S", ";"],
    ["", "K\tL", "I,S,5,1.0", ";"],
    ["", "K\x01L", "I\x03S", "\x02"],
    ["user_id,item_list\n", "K,L", "I", " "],
    ["", "K,L", "I", ","],
    ["", "{\"item\":K,\"similar\":[L]}", "[\"I\",S]", ","],
    ["", "{\"user\":\"K\",\"recs\":[L]}", "{\"id\":\"I\",\"rating\":S}", ", "],
    ["", "{\"user\":K,\"recs\":[L]}", "\"I\"", ","],
];

/// Makes a random file in the given style, with fewer than `most_rows` rows. Returns its text, and the rows that
/// reading it must give.
fn written(
    rng: &mut Rng,
    [header, line, entry, between]: Style,
    most_rows: usize,
) -> (String, BTreeMap<String, Value>) {
    const NAMES: [&str; 5] = ["Tea", "\"Tea, green; 12\"\" tin\"", "12\" ruler", "", "\"Two\nlines\""];
    let (mut text, mut rows) = (String::new(), BTreeMap::new());
    let suffix = ["", "a"][rng.usize(..2)];
    for key in 100..100 + rng.usize(2..most_rows) {
        let first_id = rng.usize(1..500);
        let (mut texts, mut scores, mut entries) = (Vec::new(), Vec::new(), Vec::new());
        for place in 0..rng.usize(if key == 100 { 4 } else { 1 }..40) {
            let (id, score) = (
                format!("{}{suffix}", first_id + 7 * place),
                (990 - 20 * place - rng.usize(..9)) as f64 / 1e3,
            );
            texts.push(entry.replace('I', &id).replace('S', &score.to_string()));
            scores.push(score.to_string());
            let id = id.parse().unwrap_or(json!(id));
            entries.push(if entry.contains('S') || line.contains('T') { json!([id, score]) } else { id });
        }
        let line = line.replace('L', &texts.join(between)).replace('K', &key.to_string());
        let line = line.replace('T', &scores.join(between));
        text += &(line.replace('N', NAMES[rng.usize(..NAMES.len())]) + "\n");
        rows.insert(key.to_string(), json!(entries));
    }
    if between == "\n" && entry.contains('S') {
        let mut lines: Vec<_> = text.split_inclusive('\n').collect();
        rng.shuffle(&mut lines);
        text = lines.concat();
    }
    ((header.to_owned() + &text).replace('\n', ["\n", "\r\n"][rng.usize(..2)]), rows)
}

#[test]
fn random_files_of_each_layout_give_their_rows_wherever_the_blocks_are_cut() {
    for mut rng in rounds(12) {
        for style in STYLES {
            let most_rows = [4, 30, 800][rng.usize(..3)];
            let (text, expected) = written(&mut rng, style, most_rows);
            let kinds = [None, Some(Kind::I2i)];
            for kind in &kinds[..if style[2].contains('S') { 2 } else { 1 }] {
                let found = rows(text.as_bytes(), *kind, rng.usize(5_800..11_800));
                let found = found.unwrap_or_else(|error| panic!("{style:?} as {kind:?}: {error}"));
                assert!(found == (expected.clone(), 0), "{style:?} as {kind:?}: {text:.500}");
            }
        }
    }
}

#[test]
fn random_damage_to_a_file_never_panics_or_gives_bad_json() {
    let others = [
        "item_id\tname\tlist\n1\tTea\t2:0.5,3A:0.25\n2\t\"x\"\t1:1e-3\n",
        "1   Green tea   2: 0.5, 3:1\n2 x 1:0.5\n",
        "platform:pc 1,2\ncountry:United Kingdom  3:1,4:2\n",
        "key;ids\na:b;1,2\n",
        ",a,b,c\n0,1,\"[2, 3]\",\"[0.5, 0.25]\"\n",
        "1\t[Row(id=np.int64(2), score=0.5), {'id': b'x\\'', 'score': 1}]\n2\tarray([3 -> 1], dtype=int)\n",
    ];
    for mut rng in rounds(10_000) {
        let seed = match STYLES.get(rng.usize(..STYLES.len() * 3 / 2)) {
            Some(&style) => written(&mut rng, style, 3).0,
            None => others[rng.usize(..others.len())].into(),
        };
        let text = mutated(&mut rng, seed.as_bytes(), b"\t\n\r ,;:\"#\x01\x02.1[]{}()'\\=|");
        let read = [None, Some(Kind::I2i), Some(Kind::Interest)].map(|kind| rows(&text, kind, 1 << 18));
        for (key, json) in read.into_iter().flatten().flat_map(|(rows, _)| rows) {
            assert!(!key.is_empty() && !key.contains(char::is_control), "{}", text.escape_ascii());
            assert!(!json.as_array().unwrap().is_empty());
        }
    }
}

#[test]
fn random_lines_of_json_read_the_same_in_the_tight_loop_as_in_serde() {
    let lines = [
        r#""a": 1, "b": [[20, 0.5], ["x y",1e-3], [0,-2]], "c": "d\"", "e": true}"#,
        r#""a":"k","b":[{"id":10,"score":10.25,"n":null},{"id":"7","score":0}]}"#,
        r#""a":10,"b":{"21":0.9,"x":1},"c":1}"#,
        r#""a":10,"b":[100,"021"],"c":[0.125,3]}"#,
    ];
    let mut read_as_rows = 0;
    for mut rng in rounds(10_000) {
        let line = lines[rng.usize(..lines.len())];
        let damaged = mutated(&mut rng, line.as_bytes(), b"019.-e,:[]{}\"\\ ");
        // The fast parser gives up at a tab, so a tab after the brace sends the same line to serde_json.
        let [tight, general] = ["{", "{\t"].map(|start| {
            let text = [format!("{{{line}\n").repeat(4).as_bytes(), start.as_bytes(), &damaged].concat();
            rows(&text, None, 1 << 18).ok()
        });
        assert_eq!(tight, general, "{}", damaged.escape_ascii());
        read_as_rows += usize::from(tight.is_some_and(|(_, bad)| bad == 0));
    }
    assert!(read_as_rows > 200);
}
