use super::read::read;
use crate::files::{Part, Progress};
use crate::options::LoadOptions;
use crate::presets::Kind;
use crate::random::{mutated, rounds};
use crate::reports::Tally;
use reco_base::error::Result;
use reco_core::index::Renderer;

/// Each row's key and JSON.
fn rows(text: &[u8], kind: Kind, max_memory: usize) -> Result<Vec<(String, String)>> {
    let options = LoadOptions { max_bad: Some(100.0), ..LoadOptions::default() };
    let options = options.for_reading(Some(kind), u64::MAX, max_memory)?;
    let parsers = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let progress = Progress::default();
    let table = read("file", Part::only(text), &options, &parsers, &progress, &mut Tally::default())?.table;
    let mut renderer = Renderer::new(&table, kind == Kind::I2i);
    let text = |bytes: &[u8]| String::from_utf8(bytes.into()).unwrap();
    Ok(table.rows().map(|row| (text(row.id), text(renderer.render(&row)))).collect())
}

#[test]
fn random_files_give_their_rows_wherever_the_blocks_are_cut() {
    for mut rng in rounds(60) {
        let (delimiter, ending) = (["\t", ",", ";", "\x01"][rng.usize(..4)], ["\n", "\r\n"][rng.usize(..2)]);
        let (mut text, mut expected) = (String::new(), Vec::new());
        for key in 0..rng.usize(1..800) {
            let entries: Vec<_> =
                (0..rng.usize(1..40)).map(|_| (rng.u32(..500), f64::from(rng.u32(1..999)) / 1e3)).collect();
            let list =
                entries.iter().map(|(id, score)| format!("{id}:{score}")).collect::<Vec<_>>().join(",");
            let name =
                ["Tea", "\"Tea, green; 12\"\" tin\"", "12\" RULER", "", "\"Two\nlines\""][rng.usize(..5)];
            text += &format!("{key}{delimiter}{name}{delimiter}\"{list}\"{ending}");
            expected.push((key.to_string(), serde_json::to_string(&entries).unwrap()));
        }
        // A small budget makes small blocks.
        assert_eq!(rows(text.as_bytes(), Kind::I2i, rng.usize(700_000..2_000_000)).unwrap(), expected);
    }
}

#[test]
fn random_damage_to_a_file_never_panics_or_gives_bad_json() {
    let seeds = [
        "item_id\tname\tlist\n1\tTea\t2:0.5,3A:0.25\n2\t\"x\"\t1:1e-3\n",
        "1,\"a, b\",\"2:0.5,3:1\"\n2,c,1:0.5\n",
        "1   Green tea   2: 0.5, 3:1\n2 x 1:0.5\n",
        "platform:pc 1,2\ncountry:United Kingdom  3:1,4:2\n",
        "key;ids\na:b;1,2\n",
    ];
    for mut rng in rounds(5000) {
        let seed = seeds[rng.usize(..seeds.len())];
        let text = mutated(&mut rng, seed.as_bytes(), b"\t\n\r ,;:\"#\x01.1");
        for (key, json) in
            [Kind::I2i, Kind::Interest].into_iter().flat_map(|kind| rows(&text, kind, usize::MAX)).flatten()
        {
            assert!(!key.is_empty() && !key.contains(char::is_control), "{}", text.escape_ascii());
            assert!(!serde_json::from_str::<Vec<serde::de::IgnoredAny>>(&json).unwrap().is_empty());
        }
    }
}
