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
    let table = read("file", Part::only(text), &options, &*PARSERS, &progress, &mut tally)?.table;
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
fn a_randomly_damaged_line_is_accepted_only_if_it_is_json() {
    let lines = [
        r#"{"user": 1, "items": [[20, 0.5], ["x \u0079",1e-3], [0,-2]], "c": "d\"", "e": true}"#,
        r#"{"user":"k","recs":[{"id":10,"score":10.25,"n":null},{"id":"7","score":0}]}"#,
        r#"{"user":10,"items":{"21":0.9,"x":1},"c":1}"#,
        r#"{"user":10,"items":[100,"021"],"scores":[0.125,3]}"#,
    ];
    let mut accepted = 0;
    for mut rng in rounds(10_000) {
        let line = lines[rng.usize(..lines.len())];
        let damaged = mutated(&mut rng, line.as_bytes(), b"019.-e,:[]{}\"\\ \t");
        let read = |last: &[u8]| {
            rows(&[format!("{line}\n").repeat(4).as_bytes(), last].concat(), None, 1 << 18).ok()
        };
        if damaged.starts_with(b"{")
            && !damaged.contains(&b'\n')
            && let Some((found, 0)) = read(&damaged)
        {
            // Each score of the last line, as serde_json reads it, must be a score of some row.
            let value: Value = serde_json::from_slice(crate::value::trim(&damaged))
                .unwrap_or_else(|_| panic!("{}", damaged.escape_ascii()));
            let has_score = |score: f64| {
                found.values().flat_map(|row| row.as_array().unwrap()).any(|entry| entry[1] == score)
            };
            assert!(
                value["scores"].as_array().into_iter().flatten().filter_map(Value::as_f64).all(has_score),
                "{value}"
            );
            accepted += 1;
        }
    }
    assert!(accepted > 200);
}

/// Writes a table as JSON Lines, or with the `csv` crate in a random dialect.
fn saved_table(rng: &mut Rng, names: &[&str], table: &[Vec<String>]) -> String {
    let Some(&delimiter) = b",;\t|\x01".get(rng.usize(..7)) else {
        let field = |(name, cell): (&&str, &String)| match serde_json::from_str::<Value>(cell) {
            Ok(_) => format!("\"{name}\": {cell}"),
            Err(_) => format!("\"{name}\": {}", json!(cell)),
        };
        return table
            .iter()
            .map(|row| format!("{{{}}}\n", names.iter().zip(row).map(field).collect::<Vec<_>>().join(", ")))
            .collect();
    };
    let mut writer = csv::WriterBuilder::new()
        .delimiter(delimiter)
        .quote_style(
            [csv::QuoteStyle::Necessary, csv::QuoteStyle::Always, csv::QuoteStyle::NonNumeric]
                [rng.usize(..3)],
        )
        .terminator(if rng.bool() { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') })
        .from_writer(["", "\u{feff}", "Exported today\n"][rng.usize(..3)].as_bytes().to_vec());
    writer.write_record(names).unwrap();
    table.iter().for_each(|row| writer.write_record(row).unwrap());
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

#[test]
fn random_tables_give_their_rows_in_any_form_and_any_order_of_columns() {
    const NAMES: [[&str; 3]; 4] = [
        ["userId", "itemId", "rating"],
        ["source_sku", "recommended_sku", "score"],
        ["Item", "Similar", "cosine"],
        ["session", "product", "prob"],
    ];
    const NOTES: [&str; 6] = [
        "",
        "Tea, green; 12\" tin",
        "a|b\tc",
        "\"Two\"\nlines",
        "<p class=\"a\">\n\n# 1,2,\n\"\n</p>",
        "[茶",
    ];
    for mut rng in rounds(1500) {
        let [key, id, score] = NAMES[rng.usize(..NAMES.len())];
        let (shape, prefix) =
            (["pairs", "lists", "wide"][rng.usize(..3)], ["", "A-", "gid://shop/"][rng.usize(..3)]);
        let series: Vec<_> =
            (1..=12).flat_map(|place| [format!("rec_{place}"), format!("score_{place}")]).collect();
        let mut names = vec![key, "description", "date"];
        names.extend(if shape == "wide" {
            series.iter().map(String::as_str).collect()
        } else {
            vec![id, score]
        });

        let (mut table, mut expected) = (Vec::new(), BTreeMap::new());
        for key in 100..100 + [1, 5, 200][rng.usize(..3)] {
            let ids: Vec<_> =
                (0..rng.usize(1..=12)).map(|place| format!("{prefix}{}", key % 9 + 7 * place)).collect();
            let ids: Vec<Value> = ids.iter().map(|id| id.parse().unwrap_or(json!(id))).collect();
            let scores: Vec<_> =
                (0..ids.len()).map(|place| (990 - 20 * place - rng.usize(..9)) as f64 / 1e3).collect();
            let entries = ids
                .iter()
                .zip(&scores)
                .map(|(id, score)| vec![id.to_string().replace('"', ""), score.to_string()]);
            let records: Vec<Vec<String>> = match shape {
                "pairs" => entries.collect(),
                "lists" => vec![vec![json!(ids).to_string(), json!(scores).to_string()]],
                _ => vec![
                    entries.flatten().chain(std::iter::repeat(String::new())).take(series.len()).collect(),
                ],
            };
            for cells in records {
                table.push(
                    [
                        vec![key.to_string(), NOTES[rng.usize(..NOTES.len())].into(), "2026-01-31".into()],
                        cells,
                    ]
                    .concat(),
                );
            }
            expected.insert(key.to_string(), json!(ids.iter().zip(scores).collect::<Vec<_>>()));
        }
        rng.shuffle(&mut table);
        let order = rng.u64(..);
        Rng::with_seed(order).shuffle(&mut names);
        table.iter_mut().for_each(|row| Rng::with_seed(order).shuffle(row));

        let text = saved_table(&mut rng, &names, &table);
        let found = rows(text.as_bytes(), None, rng.usize(1_100..11_800))
            .unwrap_or_else(|error| panic!("{error}: {text:.900}"));
        assert!(found == (expected, 0), "{text:.900}");
    }
}
