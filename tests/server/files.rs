//! Files as users bring them.

use crate::helpers::indexes::{assert_has, row_keys};
use crate::support::{Client, Server};
use serde_json::{Value, json};
use std::io::Write;

const I2I: &str = "RECO.LOADI2I f swing";
const INTEREST: &str = "RECO.LOADINTEREST f hot";
const CLEAN: &str = "12345\tBanana chips\t67890:0.85,11223:0.72\n7\tTea\t8:0.5\n";

/// Loads into an empty server, and gives the report and the rows by their keys in the file.
#[track_caller]
fn load(client: &mut Client, command: &str, content: impl AsRef<[u8]>) -> (Value, Value) {
    client.run("FLUSHALL");
    let report = client.map(&(format!("{command} DATA"), content));
    let prefix = if command.starts_with(I2I) { "item:similar:swing:" } else { "interest:hot:" };
    (
        report,
        row_keys(client, prefix)
            .into_iter()
            .map(|(key, row)| (key[prefix.len()..].to_owned(), row))
            .collect(),
    )
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn zstd(text: &str) -> Vec<u8> {
    zstd::encode_all(text.as_bytes(), 1).unwrap()
}

/// As `zstd --long=31` compresses a pipe.
fn zstd_long(text: &str) -> Vec<u8> {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.window_log(31).unwrap();
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn utf16(bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")).encode_utf16().flat_map(bytes).collect()
}

#[track_caller]
fn assert_reads_as_clean(command: &str, content: impl AsRef<[u8]>, skipped: usize) {
    let (report, rows) = load(&mut Server::start().client(), command, content);
    let expected = match command {
        I2I => json!({"12345": "[[67890,0.85],[11223,0.72]]", "7": "[[8,0.5]]"}),
        _ => json!({"platform:pc": "[12345,67890]", "country:United Kingdom": "[\"85123A\"]"}),
    };
    assert_eq!(rows, expected);
    assert_has(&report, json!({"bad": 0, "empty": 0, "skipped": skipped}));
}

macro_rules! same_as_clean {
    ($($name:ident: $command:expr, $skipped:expr, $content:expr;)*) => {$(
        #[test]
        fn $name() {
            assert_reads_as_clean($command, $content, $skipped);
        }
    )*};
}

same_as_clean! {
    clean: I2I, 0, CLEAN;
    crlf: I2I, 0, CLEAN.replace('\n', "\r\n");
    cr_alone: I2I, 0, CLEAN.replace('\n', "\r");
    no_last_newline: I2I, 0, CLEAN.trim_end();
    blank_lines_and_comments: I2I, 0, format!("# made: today\n\n{}\t\t\n", CLEAN.replace('\n', "\n \n#x\n"));
    utf8_bom: I2I, 0, format!("\u{feff}{CLEAN}");
    utf16_little_endian: I2I, 0, utf16(u16::to_le_bytes);
    utf16_big_endian: I2I, 0, utf16(u16::to_be_bytes);
    title_and_column_names: I2I, 2, format!("Similar items 2026\nsku\tname\tid1:score1,...\n{CLEAN}");
    spaces_and_trailing_separators: I2I, 0, " 12345 \t x \t 67890: 0.85, 11223 :0.72,\t\n7\tTea\t8:0.5,\n";
    wide_spaces_for_tabs: I2I, 0, "12345   Banana chips   67890:0.85,11223:0.72\n7   Tea   8:0.5\n";
    single_spaces_for_tabs: I2I, 0, "12345 Chips, dried 67890: 0.85, 11223:0.72\n7 Tea 8:0.5\n";
    comma_csv: I2I, 0, "12345,\"Chips, dried\",\"67890:0.85,11223:0.72\"\n7,Tea,8:0.5\n";
    semicolon_csv: I2I, 0, "12345;\"a;b\";67890:0.85,11223:0.72\n7;Tea;8:0.5\n";
    all_fields_quoted: I2I, 0, "\"12345\"\t\"12\"\" x\"\t\"67890:0.85,11223:0.72\"\n\"7\"\t\"\"\t\"8:0.5\"\n";
    pandas_row_numbers: I2I, 1, ",sku,name,list\n0,12345,x,\"67890:0.85,11223:0.72\"\n1,7,Tea,8:0.5\n";
    line_break_in_a_name: I2I, 0, "12345,\"Chips\ndried, salted\",\"67890:0.85,11223:0.72\"\n7,Tea,8:0.5\n";
    empty_name_and_lone_quote: I2I, 0, "12345\t\t67890:0.85,11223:0.72\n7\t12\" RULER\t8:0.5\n";
    name_opens_a_quote_or_is_not_utf8: I2I, 0, b"12345\t\"OPEN\t67890:0.85,11223:0.72\n7\t\xcf\xe3\t8:0.5\n";
    no_name_column: I2I, 0, "12345\t67890:0.85,11223:0.72\n7\t8:0.5\n";
    more_columns: I2I, 0, CLEAN.replace('\n', "\t2026-01-01\t3\n");
    hive_separator: I2I, 0, CLEAN.replace('\t', "\x01");
    gzip_members: I2I, 0, [gzip(&CLEAN[..20]), gzip(&CLEAN[20..])].concat();
    gzip_padded_with_zeros: I2I, 0, [gzip(&CLEAN[..20]), vec![0; 3], gzip(&CLEAN[20..]), vec![0; 100_000]].concat();
    zstd_with_the_longest_window: I2I, 0, zstd_long(CLEAN);
    zstd_frames: I2I, 0, [zstd(&CLEAN[..20]), zstd(&CLEAN[20..])].concat();
    interest_clean: INTEREST, 0, "platform:pc\t12345,67890\ncountry:United Kingdom\t85123A\n";
    interest_column_names: INTEREST, 2, "Hot items\ndimension_key\titem_ids\nplatform:pc\t12345,67890\ncountry:United Kingdom\t85123A\n";
    interest_other_column_names: INTEREST, 1, "维度\t商品\nplatform:pc\t12345,67890\ncountry:United Kingdom\t85123A\n";
    interest_spaces_for_tabs: INTEREST, 0, "platform:pc 12345, 67890\ncountry:United Kingdom 85123A\n";
    interest_csv: INTEREST, 0, "platform:pc,\"12345,67890\"\ncountry:United Kingdom,85123A\n";
    interest_with_scores: INTEREST, 0, "platform:pc\t12345:9.5,67890:7\ncountry:United Kingdom\t85123A:1\n";
}

#[test]
fn part_files_load_in_name_order() {
    let server = Server::start();
    server.put("f/part-1.gz", gzip("item_id\tname\tlist\n1\tx\t3:0.5,4:0.25\n"));
    server.put("f/part-0", "item_id\tname\tlist\n1\tx\t2:0.5\n2\tx\t2:nan");
    server.put("f/_SUCCESS", "junk");
    server.put("f/.part-0.crc", "junk");
    let mut client = server.client();
    let errors = ["part-0 line 3: score \"nan\" is not a finite number"];
    assert_has(&client.map(&format!("{I2I} MAXBAD 50")), json!({"rows": 1, "skipped": 2, "errors": errors}));
    assert_eq!(client.run("GET item:similar:swing:1"), "[[3,0.5],[4,0.25]]");
}

#[test]
fn ids_and_scores_are_exact() {
    let server = Server::start();
    let mut client = server.client();
    let file =
        "1\tx\t85123A:1,0000031909:.5,BANK CHARGES:-0.2,9007199254740993:1.0E-4,a\"\\b:0.30000000000000004\n";
    let (report, rows) = load(&mut client, I2I, file);
    let row = r#"[["85123A",1.0],["0000031909",0.5],["BANK CHARGES",-0.2],[9007199254740993,0.0001],["a\"\\b",0.30000000000000004]]"#;
    assert_eq!(rows["1"], row);
    assert_has(&report, json!({"text_ids": 4, "unsorted": 1}));
    assert_eq!(load(&mut client, &format!("{I2I} IDS INT"), "007\tx\t007:1\n").1, json!({"7": "[[7,1.0]]"}));
    assert_eq!(load(&mut client, &format!("{I2I} IDS TEXT"), "1\tx\t7:1\n").1, json!({"1": "[[\"7\",1.0]]"}));
    assert_eq!(
        load(&mut client, &format!("{I2I} SORT"), "1\tx\t7:1,8:2,9:1\n").1["1"],
        "[[8,2.0],[7,1.0],[9,1.0]]"
    );
    assert_eq!(
        load(&mut client, &format!("{INTEREST} ENCODING gbk"), b"c:\xcf\xe3\t1:9.5\n").1,
        json!({"c:香": "[1]"})
    );
    let marked = load(&mut client, &format!("{INTEREST} ENCODING gbk"), "\u{feff}c:香\t1:9.5\n");
    assert_eq!(marked.1, json!({"c:香": "[1]"}));
    assert_eq!(client.run("RECO.TOPN reco:interest:hot 1 OF c:香 WITHSCORES"), json!(["1", "9.5"]));
}

#[test]
fn empty_lists_and_repeated_keys_are_counted() {
    let file = "1\tx\t2:1,4:1\n2\tx\t\n3\tx\t\\N\n4\tx\tnull\n5\tx\tnan\n1\tx\t3:1\n6\tx\t2:1\n6\tx\t\n";
    let (report, rows) = load(&mut Server::start().client(), I2I, file);
    assert_eq!(rows, json!({"1": "[[3,1.0]]"}));
    assert_has(&report, json!({"rows": 1, "entries": 1, "empty": 5, "duplicates": 2, "bad": 0}));
}

#[test]
fn a_bad_line_is_named_with_its_cause_wherever_it_stands() {
    let server = Server::start();
    let mut client = server.client();
    let cases: [(&str, &[u8], &str); 15] = [
        (I2I, b"9\tx\t2:0.5,3", "has no score"),
        (I2I, b"9\tx\t2:abc", "not a finite number"),
        (I2I, b"9\tx\t2:NaN", "not a finite number"),
        (I2I, b"9\tx\t2:1e999", "not a finite number"),
        (I2I, b"9\tx\t67890:0,85", "decimal comma"),
        (I2I, b"9\tx\ta:1.7 b:1.2", "is not id:score"),
        (I2I, b"9\tx\t13,0.09;10,0.05", "another layout"),
        (I2I, b"9\tx\t2:0.5\t3:0.4", "column of its own"),
        (I2I, b"9\tx\t\xcf\xe3:1", "ENCODING"),
        (INTEREST, b"a:\xcf\xe3\t1", "ENCODING"),
        (INTEREST, b"a:z\t[1, 2]", "another layout"),
        (INTEREST, b"a:z\t1|2", "another layout"),
        (INTEREST, b"a:z\t1 2 3", "several numbers"),
        (INTEREST, b"a:z\t1,2\x073", "control character"),
        (INTEREST, b"a:z\t1.23457E+11", "saved as a float"),
    ];
    for (command, line, cause) in cases {
        let good = if command == I2I { CLEAN } else { "a:b\t1,2\na:c\t3\n" }.as_bytes();
        for (number, file) in [(1, [line, b"\n", good].concat()), (3, [good, line].concat())] {
            let report = load(&mut client, &format!("{command} MAXBAD 50"), &file).0;
            assert_has(&report, json!({"rows": 2, "bad": 1}));
            let error = report["errors"][0].as_str().unwrap();
            assert!(error.starts_with(&format!("line {number}: ")) && error.contains(cause), "{error}");
            client.fails(
                &(format!("{command} DATA"), &file),
                &format!("1 of 3 lines are bad (limit 1%); {error}"),
            );
        }
    }
}

#[test]
fn a_refused_file_names_its_cause_and_changes_nothing() {
    let server = Server::with("reco.max-file-bytes 20mb");
    let mut client = server.client();
    load(&mut client, I2I, CLEAN);
    let digest = client.run("DEBUG DIGEST");
    let mut corrupt = gzip(CLEAN);
    corrupt[30] ^= 1;
    let cases: [(&str, Vec<u8>, &str); 12] = [
        (I2I, vec![], "no good row"),
        (I2I, "1\tx\t2:nan\n".into(), "line 1: score"),
        (I2I, "7\tTea\t8:0.5\n".into(), "MAXSHRINK"),
        (I2I, "platform:pc\t1,2\n".into(), "RECO.LOADINTEREST"),
        (INTEREST, CLEAN.into(), "RECO.LOADI2I"),
        (I2I, gzip(CLEAN)[..40].into(), "cut or corrupt"),
        (I2I, [gzip(CLEAN), b"\0\0and more text".into()].concat(), "cut or corrupt"),
        (I2I, zstd(CLEAN)[..40].into(), "cut or corrupt"),
        (I2I, corrupt, "cut or corrupt"),
        (I2I, format!("{CLEAN}1\tx\t{}:1\n", "a".repeat(513)).into(), "longer than 512 bytes"),
        (I2I, zstd(&"a".repeat((16 << 20) + 1)), "longer than 16 MiB"),
        (I2I, zstd(&format!("#{}\n", "a".repeat(999)).repeat(22_000)), "reco.max-file-bytes"),
    ];
    for (command, file, cause) in cases {
        assert!(client.fails(&(format!("{command} DATA"), file), cause).ends_with("Nothing was changed"));
        assert_eq!(client.run("DEBUG DIGEST"), digest);
    }
}

#[test]
fn a_file_that_is_being_written_is_refused() {
    let server = Server::start();
    server.put("f", CLEAN.repeat(100_000));
    let mut client = server.client();
    let mut file = std::fs::OpenOptions::new().append(true).open(server.file("f")).unwrap();
    let job = client.map(&format!("{I2I} ASYNC"))["job"].clone();
    while client.map(&format!("RECO.JOBS {job}"))["phase"] != "done" {
        file.write_all(CLEAN.as_bytes()).unwrap();
    }
    assert!(client.finished(&job)["error"].as_str().unwrap().contains("changed while it was being read"));
}

#[test]
fn a_layout_that_could_be_misread_is_read_right_or_refused() {
    let server = Server::start();
    let mut client = server.client();
    let read = [
        (I2I, "1;A;2:0.85,3:0.7", json!({"1": "[[2,0.85],[3,0.7]]"})),
        (I2I, "n,item_id,name,list\n0,11,A,2:0.5", json!({"11": "[[2,0.5]]"})),
        (I2I, "1\tA\t2:0.5\t2026-01-01 12:30", json!({"1": "[[2,0.5]]"})),
        (
            I2I,
            "1   Car 1:18, red   2:0.5\n2   CARD,   BANK CHARGES:1",
            json!({"1": "[[2,0.5]]", "2": "[[\"BANK CHARGES\",1.0]]"}),
        ),
        (I2I, "9|21:2,22:1,23:0", json!({"9": "[[21,2.0],[22,1.0],[23,0.0]]"})),
        (I2I, "3;Set of 3;22:46,77:4,21:1", json!({"3": "[[22,46.0],[77,4.0],[21,1.0]]"})),
        (
            I2I,
            "1   BANK CHARGES:0.5\n2   7:1\n3   8:1",
            json!({"1": "[[\"BANK CHARGES\",0.5]]", "2": "[[7,1.0]]", "3": "[[8,1.0]]"}),
        ),
        (INTEREST, "EU;mug,tray,22\nUS;mug", json!({"EU": "[\"mug\",\"tray\",22]", "US": "[\"mug\"]"})),
        (INTEREST, "EU\t21:17\nUS\t22:9,21:8", json!({"EU": "[21]", "US": "[22,21]"})),
        (INTEREST, "top\tSKU_9\nEU\tSKU_8", json!({"top": "[\"SKU_9\"]", "EU": "[\"SKU_8\"]"})),
        (INTEREST, "cat:Home|Tea,\"1,2\"", json!({"cat:Home|Tea": "[1,2]"})),
        (INTEREST, "EU mug,7,BANK CHARGES", json!({"EU": "[\"mug\",7,\"BANK CHARGES\"]"})),
        (INTEREST, "a:b;1,2", json!({"a:b": "[1,2]"})),
        (INTEREST, "key\titems\na:b\t1\nkey\titems\nc:d\tNA", json!({"a:b": "[1]"})),
        (INTEREST, "global\t85123A\na:b\t1", json!({"global": "[\"85123A\"]", "a:b": "[1]"})),
        (INTEREST, "0,1\ncat:iPhone 15,\"1,2\"", json!({"cat:iPhone 15": "[1,2]"})),
        (
            INTEREST,
            "Hot list 20260101\nc:angel,pink    35816P\na:b   1,2",
            json!({"c:angel,pink": "[\"35816P\"]", "a:b": "[1,2]"}),
        ),
    ];
    for (command, file, rows) in read {
        assert_eq!(load(&mut client, command, file).1, rows, "{file}");
    }
    let refused = [
        (I2I, "0,11,A,\"2:0.5,3:0.4\"\n1,12,B,5:0.5", "item_id"),
        (I2I, "0,11,2:0.5\n1,12,5:0.5\n2,13,5:0.5", "item_id"),
        (I2I, "1,A,2:0.5,3:0.4", "one field"),
        (I2I, "2:0.5,3:0.4,4:0.3\tA\t1", "no good row"),
        (INTEREST, "x:y,1\n\"a:b\nc\",1", "lines are bad"),
    ];
    for (command, file, cause) in refused {
        client.fails(&(format!("{command} DATA"), file), cause);
    }
}

#[test]
fn a_zstd_window_must_fit_under_maxmemory() {
    let server = Server::with("maxmemory 1gb");
    server
        .client()
        .fails(&("RECO.LOADI2I f swing DATA", zstd_long(CLEAN)), "OOM f refused: it has a zstd window");
}

#[test]
fn the_directory_of_a_table_format_or_one_that_is_partitioned_by_its_key_is_refused() {
    let server = Server::start();
    let mut client = server.client();
    let tables = [
        ("delta", "_delta_log/00000000000000000000.json", "Delta Lake"),
        ("hudi", ".hoodie/hoodie.properties", "Hudi"),
        ("iceberg", "metadata/v1.metadata.json", "Iceberg"),
    ];
    for (table, mark, name) in tables {
        server.put(&format!("{table}/{mark}"), "{}");
        server.put(&format!("{table}/data/day=1/part-0.csv"), "1,2,0.5\n");
        for directory in ["", "/data", "/data/day=1"] {
            let error = client.fails(&format!("RECO.LOAD index {table}{directory}"), name);
            assert!(error.contains("write its rows as plain Parquet"), "{error}");
        }
    }
    server.put("by-user/user_id=7/part-0.csv", "2,0.5\n");
    client.fails("RECO.LOAD index by-user", "partitioned by \"user_id\"");
    assert_eq!(client.int("DBSIZE"), 0);
}
