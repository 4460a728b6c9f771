//! Loads a file in each of the ways in which people save it, and checks the rows or the refusal.

use super::indexes::row_keys;
use crate::support::{Client, Server};
use serde_json::Value;

/// The report, and the rows by their keys in the file.
pub fn load(client: &mut Client, options: &str, content: impl AsRef<[u8]>) -> Result<(Value, Value), String> {
    client.run("FLUSHALL");
    let report =
        client.attempt_map(&(format!("RECO.LOAD index f ROWPREFIX row: {options} DATA"), content))?;
    let row =
        |(key, json): (String, String)| (key["row:".len()..].to_owned(), json.parse::<Value>().unwrap());
    Ok((report, row_keys(client, "row:").into_iter().map(row).collect()))
}

/// The same text as editors, Windows and compressors save it.
pub fn as_saved(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
    vec![
        text.into(),
        format!("{text}\n").into(),
        text.replace('\n', "\r").into(),
        format!("\n{}\n\n", text.replace('\n', "\n\n")).into(),
        windows.clone().into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        zstd::encode_all(windows.as_bytes(), 1).unwrap(),
    ]
}

/// Each case has its options, its text, and the layout that the report must name.
#[track_caller]
pub fn assert_all_give(rows: Value, cases: &[(&str, &str, &str)]) {
    let server = Server::start();
    let mut client = server.client();
    let mut wrong = Vec::new();
    for (options, text, layout) in cases {
        let is_right = |(report, found): &(Value, Value)| {
            *found == rows && report["layout"] == *layout && report["bad"] == 0
        };
        let mut outcomes = as_saved(text).into_iter().map(|saved| load(&mut client, options, saved));
        if let Some(outcome) = outcomes.find(|outcome| !outcome.as_ref().is_ok_and(is_right)) {
            let outcome = outcome
                .map(|(report, found)| format!("{found} as {}, {}", report["layout"], report["errors"]));
            wrong.push(format!("{text:?} {options} gave {outcome:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[track_caller]
pub fn assert_all_refused(cases: &[(&str, &[u8], &str)]) {
    let server = Server::start();
    let mut client = server.client();
    let mut wrong = Vec::new();
    for (options, content, cause) in cases {
        match load(&mut client, options, content) {
            Err(error) if error.contains(cause) => assert_eq!(client.int("DBSIZE"), 0),
            outcome => wrong.push(format!(
                "{} gave {:?}",
                content.escape_ascii(),
                outcome.map(|(_, rows)| rows.to_string())
            )),
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
