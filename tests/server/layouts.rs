//! What models export, through `RECO.LOAD`.

use crate::helpers::indexes::assert_has;
use crate::helpers::layouts::{assert_all_give, assert_all_refused, load};
use crate::support::Server;
use serde_json::json;

#[test]
fn scored_pairs_are_gathered_and_sorted() {
    assert_all_give(
        json!({"11": [[21, 0.9], [22, 0.8]], "12": [[21, 0.7]]}),
        &[
            ("", "item_id,similar_id,score\n11,21,0.9\n11,22,0.8\n12,21,0.7", "pairs"),
            ("", "user_id,item_id,score\n11,21,0.9\n11,22,0.8\n12,21,0.7", "pairs"),
            ("", "11\t22\t0.8\n12\t21\t0.7\n11\t21\t0.9", "pairs"),
            ("", "11 22 0.8\n12 21 0.7\n11 21 0.9", "pairs"),
            ("", "11|22|8e-1\n12|21|7e-1\n11|21|9e-1", "pairs"),
            ("", "11\x0122\x010.8\n12\x0121\x010.7\n11\x0121\x010.9", "pairs"),
            ("", "11\t21:0.9\n11\t22:0.8\n12\t21:0.7", "pairs"),
            ("", "11\tMug\t22:0.8\n11\tMug\t21:0.9\n12\tTea\t21:0.7", "pairs"),
            ("", ",user,item,score\n0,11,21,0.9\n1,11,22,0.8\n2,12,21,0.7", "pairs"),
            ("", ",0,1,2\n0,11,21,0.9\n1,11,22,0.8\n2,12,21,0.7", "pairs"),
            ("", "0,1,2\n11,21,0.9\n11,22,0.8\n12,21,0.7", "pairs"),
            ("", "\"\",\"a\",\"b\",\"sim\"\n\"1\",11,21,0.9\n\"2\",11,22,0.8\n\"3\",12,21,0.7", "pairs"),
            ("", "Artikel;Empfehlung;Wert\n11;21;0,9\n11;22;0,8\n12;21;0,7", "pairs"),
            ("", "sep=;\nitem;similar;score\n11;21;0,9\n11;22;0,8\n12;21;0,7", "pairs"),
            ("", "item,similar,score,,\n11,21,0.9,,\n11,22,0.8,,\n12,21,0.7,,\n,,,,", "pairs"),
            ("", "item, similar, score\n11, 21, 0.9\n11, 22, 0.8\n12, 21, 0.7", "pairs"),
            ("", "user,item,score,rank\n11,21,0.9,1\n11,22,0.8,2\n12,21,0.7,1", "pairs"),
            (
                "",
                "Similar items\nitem,similar,score\n11,21,0.9\nitem,similar,score\n11,22,0.8\n12,21,0.7",
                "pairs",
            ),
            ("", "# item,similar,score\n11,21,0.9\n11,22,0.8\n12,21,0.7", "pairs"),
            (
                "COLUMNS user,item,score",
                "user,name,item,title,rank,score\n11,Ann,21,\"Mug, blue\",1,0.9\n11,Ann,22,Tea,2,0.8\n12,Bo,21,Mug,1,0.7",
                "pairs",
            ),
            ("COLUMNS 3,1,2", "21,0.9,11\n22,0.8,11\n21,0.7,12", "pairs"),
            (
                "",
                "{\"a\":11,\"b\":22,\"score\":0.8}\n{\"a\":12,\"b\":21,\"score\":0.7}\n{\"a\":11,\"b\":21,\"score\":0.9}",
                "json",
            ),
        ],
    );
}

#[test]
fn ids_without_scores_keep_their_order() {
    assert_all_give(
        json!({"11": [22, 21], "12": [21]}),
        &[
            ("", "item_id,similar_id\n11,22\n12,21\n11,21", "pairs"),
            ("", "11\t22\n11\t21\n12\t21", "pairs"),
            ("", "11\t22,21\n12\t21", "lists"),
            ("", "11;22,21\n12;21", "lists"),
            ("", "11 22,21\n12 21", "lists"),
            ("", "11   22,21\n12   21", "lists"),
            ("", "11,\"[22, 21]\"\n12,[21]", "lists"),
            ("", "11,[22, 21]\n12,[21]", "lists"),
            ("", "11,[22 21]\n12,[21]", "lists"),
            ("", "11,\"[np.int64(22), np.int64(21)]\"\n12,[np.int64(21)]", "lists"),
            ("", "user,recs\n11,\"{22,21}\"\n12,{21}", "lists"),
            ("", "11\t'22', '21'\n12\t'21'", "lists"),
            ("", "11,\"[\"\"22\"\",\"\"21\"\"]\"\n12,\"[\"\"21\"\"]\"", "lists"),
            ("", ",user,recs\n0,11,\"['22', '21']\"\n1,12,['21']", "lists"),
            ("", "11\x0122\x0221\n12\x0121", "lists"),
            ("", "user,items\n11,22|21\n12,21", "lists"),
            ("", "user_id,item_list\n11,22 21\n12,21", "spaced"),
            ("", "11,22,21\n12,21", "wide"),
            ("", "user,rec1,rec2\n11,22,21\n12,21,", "wide"),
            ("LAYOUT WIDE", "11\t22\t21\n12\t21", "wide"),
            ("ASCENDING", "user,item,rank\n11,21,2\n11,22,1\n12,21,1", "pairs"),
            ("ASCENDING", "11\t21:0.9,22:0.1\n12\t21:0.5", "lists"),
            ("IDSONLY", "11,21,0.1\n11,22,0.8\n12,21,0.7", "pairs"),
            ("NOSELF TOP 2", "11\t11,22,21,23\n12\t12,21\n13\t13", "lists"),
            ("", "{\"user\":11,\"items\":[22,21]}\n{\"user\":\"12\",\"items\":[\"21\"]}", "json"),
        ],
    );
}

#[test]
fn scored_lists_are_read_in_any_syntax() {
    assert_all_give(
        json!({"11": [[21, 0.9], [22, 0.8]]}),
        &[
            ("", "11\tMug\t21:0.9,22:0.8", "lists"),
            ("", "11\t[('21', 0.9), ('22', 0.8)]", "lists"),
            ("", "11\t[(np.int32(21), np.float32(0.9)), (np.int32(22), np.float32(0.8))]", "lists"),
            ("", "11\t{21: 0.9, 22: 0.8}", "lists"),
            ("", "11,\"{'21': 0.9, '22': 0.8}\"", "lists"),
            ("", "11,\"[[21,0.9],[22,0.8]]\"", "lists"),
            ("", "11,\"[{21, 0.9}, {22, 0.8}]\"", "lists"),
            ("", "11,\"[Row(movieId=21, rating=0.9), Row(movieId=22, rating=0.8)]\"", "lists"),
            ("", "item,ids,scores\n11,\"[21, 22]\",\"[0.9, 0.8]\"", "lists"),
            ("", "11\t[21:0.9,22:0.8]", "lists"),
            ("", "11\t21:0.9 22:0.8", "lists"),
            ("", "11\t21:0.9;22:0.8", "lists"),
            ("", "11\t21=0.9,22=0.8", "lists"),
            ("", "11\t21,0.9;22,0.8", "lists"),
            ("", "11,\"21,0.9;22,0.8\"", "lists"),
            ("", "11,\"21:0.9;22:0.8\"", "lists"),
            ("", "11;\"21,0.9;22,0.8\"", "lists"),
            ("COLUMNS 2,1", "\"[(21, 0.9), (22, 0.8)]\",11", "lists"),
            ("", "11\t21,0.9,5,1.0;22,0.8,3,0.9", "lists"),
            ("", "11\x0121\x030.9\x0222\x030.8", "lists"),
            ("", "11,\"12\\\" RULER, red\",\"21:0.9,22:0.8\"", "lists"),
            ("", "Exported 12:30\n11 Mug 21:0.9,22:0.8", "lists"),
            ("", "11,21:0.9,22:0.8", "wide"),
            ("TOP 2", "11\t23:0.1,22:0.8,21:0.9", "lists"),
            ("", r#"{"item":11,"similar":[[21,0.9],[22,0.8]]}"#, "json"),
            ("", r#"{"item":11,"similar":{"21":0.9,"22":0.8}}"#, "json"),
            ("", r#"{"item":11,"ids":[21,22],"scores":[0.9,0.8]}"#, "json"),
            (
                "",
                r#"{"userId":11,"recommendations":[{"movieId":21,"rating":0.9},{"movieId":22,"rating":0.8}]}"#,
                "json",
            ),
            (
                "COLUMNS input.itemId,output.recommendedItems,output.scores",
                r#"{"input":{"itemId":"11"},"output":{"recommendedItems":["21","22"],"scores":[0.9,0.8]},"error":null}"#,
                "json",
            ),
        ],
    );
}

#[test]
fn a_name_with_a_comma_far_down_a_file_of_pairs_is_one_id() {
    let server = Server::start();
    let mut client = server.client();
    let pairs: String = (0..400).map(|line| format!("u{},Mug no {line}\n", line / 2)).collect();
    for name in ["Mug, blue", "Paper stars,trees"] {
        for content in [format!("{pairs}u0,\"{name}\""), format!("u0,\"{name}\"\n{pairs}")] {
            let (report, rows) = load(&mut client, "", content).unwrap();
            assert_has(&report, json!({"layout": "pairs", "entries": 401}));
            assert!(rows["u0"].as_array().unwrap().contains(&json!(name)));
        }
    }
    let (report, rows) = load(&mut client, "", format!("{pairs}u0,\"mug,tray\"")).unwrap();
    assert_eq!((&report["layout"], &rows["u0"]), (&json!("lists"), &json!(["mug", "tray"])));
}

#[test]
fn python_s_sets_are_lists() {
    assert_all_give(
        json!({"11": [21, 22], "12": [21]}),
        &[
            ("", "11\tfrozenset({21, 22})\n12\tfrozenset({21})\n13\tfrozenset()", "lists"),
            ("", "11\t{21, 22}\n12\t{21}\n13\tset()", "lists"),
            ("", "11\tdeque([21, 22], maxlen=5)\n12\tdeque([21])", "lists"),
        ],
    );
}

#[test]
fn an_id_that_has_a_field_to_itself_may_be_any_text() {
    assert_all_give(
        json!({"u1": ["Mug, blue", "Tray"], "u2": ["Cup"]}),
        &[("", "user,item\nu1,\"Mug, blue\"\nu1,Tray\nu2,Cup", "pairs")],
    );
    assert_all_give(
        json!({"Blue Mug": [["Mug, red", 0.9]], "Tea Tray": [["gid://shop/Product/2", 0.8]]}),
        &[
            ("", "Blue Mug,\"Mug, red\",0.9\nTea Tray,gid://shop/Product/2,0.8", "pairs"),
            (
                "",
                "item\tsimilar\tscore\nBlue Mug\tMug, red\t0.9\nTea Tray\tgid://shop/Product/2\t0.8",
                "pairs",
            ),
            ("", "Blue Mug\t[('Mug, red', 0.9)]\nTea Tray\t[('gid://shop/Product/2', 0.8)]", "pairs"),
            (
                "",
                "{\"a\":\"Blue Mug\",\"b\":[[\"Mug, red\",0.9]]}\n{\"a\":\"Tea Tray\",\"b\":[[\"gid://shop/Product/2\",0.8]]}",
                "json",
            ),
        ],
    );
    assert_all_give(
        json!({"Blue Mug": [["Red Mug", 0.9]], "Tea Tray": [["Red Mug", 0.8]]}),
        &[("", "Blue Mug,Red Mug,0.9\nTea Tray,Red Mug,0.8", "pairs")],
    );
    assert_all_give(
        json!({"11": [["sku:2", 0.9], ["a:b:3", 0.8]]}),
        &[("IDS TEXT", "11\tsku:2:0.9,a:b:3:0.8", "lists")],
    );
}

#[test]
fn among_text_ids_only_the_usual_names_make_a_heading() {
    assert_all_give(
        json!({"u1": ["mug", "tray"], "u2": ["tray", "spoon"]}),
        &[
            ("", "user,recs\nu1,\"mug,tray\"\nu2,\"tray,spoon\"", "lists"),
            ("", "u1,\"mug,tray\"\nu2,\"tray,spoon\"", "lists"),
            ("", "u1,mug\nu1,tray\nu2,tray\nu2,spoon", "pairs"),
            ("LAYOUT SPACED", "customer,prediction\nu1,mug tray\nu2,tray spoon", "spaced"),
        ],
    );
    assert_all_give(
        json!({"ann": ["mug", "tray"], "NA": ["mug"]}),
        &[("", "ann,mug\nann,tray\nNA,mug", "pairs")],
    );
}

#[test]
fn two_readings_are_settled_by_an_option() {
    assert_all_give(
        json!({"11": [[21, 3.0]], "12": [[22, 5.0]]}),
        &[("LAYOUT PAIRS", "11,21,3\n12,22,5", "pairs")],
    );
    assert_all_give(json!({"11": [21, 3], "12": [22, 5]}), &[("LAYOUT WIDE", "11,21,3\n12,22,5", "wide")]);
    assert_all_give(json!({"11": [[22, 5.0], [21, 3.0]]}), &[("", "11,21,3\n11,22,5", "pairs")]);
    assert_all_give(json!({"11": [1, 2, 3], "12": [4, 5, 6]}), &[("", "11,1,2,3\n12,4,5,6", "wide")]);
    assert_all_give(json!({"11": [22]}), &[("LAYOUT LISTS", "11\t21\n11\t22", "lists")]);
    assert_all_refused(&[
        ("", b"c1,A10 B20 C30\nc2,B20 D40 E50", "LAYOUT SPACED"),
        ("", b"customer,prediction\nc1,A10 B20 C30\nc2,B20 D40 E50", "\"c1,A10 B20 C30\""),
        ("", b"11,21,3\n12,22,5", "LAYOUT PAIRS or LAYOUT WIDE"),
        ("", b"user,item,rank\n11,21,1\n11,22,2", "ASCENDING"),
        ("", b"user,item,position\n11,21,1\n11,22,2", "ASCENDING"),
        ("", b"a,b,distance\n11,21,0.1\n11,22,0.2", "ASCENDING"),
        ("", b"{\"user\":1,\"item\":2,\"rank\":1}", "ASCENDING"),
        ("", b"11,21,1,0.9\n11,22,2,0.8", "COLUMNS"),
        ("COLUMNS user,sku", b"user,item\n1,2", "its header has \"user,item\""),
        ("", b"\"[21, 22]\",11\n[21],12", "COLUMNS 2,1"),
        ("", b"22 21 5,11\n21 7,12", "COLUMNS 2,1"),
        ("", b"user,rank,item\n1,1,21\n1,2,22", "ASCENDING"),
        ("", b"item,neighbor,cosine_distance\n1,21,0.1\n1,22,0.2", "ASCENDING"),
        ("", b"user,item,row_number\n1,21,1\n1,22,2", "ASCENDING"),
        ("", b"tag,a,b,c\nd1,1,21,0.5", "its header has \"tag,a,b,c\""),
        ("", b"a,b,c\n11,Mug,21\n11,Mug,Tea", "COLUMNS"),
        ("", b"20260101,1,\"21,22\"\n20260101,2,\"22,23\"", "COLUMNS"),
        ("", b"11,5,\"[21,22]\"\n12,6,\"[22,23]\"", "COLUMNS"),
        ("", b"{\"m\":\"a\",\"u\":1,\"l\":[2,3]}\n{\"m\":\"a\",\"u\":2,\"l\":[4]}", "COLUMNS"),
        ("COLUMNS 1,4", b"1,2,0.5", "column 4"),
    ]);
}

#[test]
fn a_file_of_another_kind_is_named() {
    assert_all_refused(&[
        ("", b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a2146\nsize 12345\n", "Git LFS"),
        ("", b",11,12,13\n11,1.0,0.2,0.3\n12,0.2,1.0,0.5\n13,0.3,0.5,1.0", "similarity matrix"),
        ("", b"1.0,0.2,0.3\n0.2,1.0,0.5\n0.3,0.5,1.0", "similarity matrix"),
        ("", b"item,A,B,C\nA,0,5,2\nB,5,0,1\nC,2,1,0", "similarity matrix"),
        ("", b"PAR1\x15\x04\x15", "Parquet"),
        ("", b"PK\x03\x04\x14\x00", "Excel"),
        ("", b"\n<!DOCTYPE html>\n<html>", "HTML"),
        ("", b"{\n  \"11\": [21, 22]\n}", "one JSON document"),
        ("", br#"{"11": [21, 22], "12": [21]}"#, "one JSON document"),
        ("", br#"[{"user": 11, "items": [21]}]"#, "one JSON document"),
        ("", b"11,[1 2 3 ... 7 8 9]", "tolist()"),
    ]);
}

#[test]
fn missing_values_are_bad_lines_and_skipped_rows_are_quoted() {
    let server = Server::start();
    let mut client = server.client();
    for line in ["NaN\t21,22", "#N/A\t23", "pc\t21,nan", "pc\t21,\\N", "pc\t<NA>,1", "pc\t1,#N/A"] {
        let (report, rows) = load(&mut client, "MAXBAD 50", format!("NA\t1,NA\n{line}\nEU\t2,3")).unwrap();
        assert_eq!(rows, json!({"NA": [1, "NA"], "EU": [2, 3]}), "{line}");
        assert!(report["bad"] == 1 && report["errors"].to_string().contains("missing value"), "{report}");
    }
    let (report, _) = load(&mut client, "", "# made today\nwinter\t1,2\n#summer\t21,22").unwrap();
    let errors = ["line 3: \"#summer\\t21,22\" was skipped as a comment"];
    assert_has(&report, json!({"rows": 1, "bad": 0, "skipped": 1, "errors": errors}));
}

#[test]
fn a_longer_list_anywhere_makes_a_file_lists() {
    let server = Server::start();
    let mut client = server.client();
    let pairs: String = (0..300_000).map(|line| format!("{}\t{line}:0.5\n", line % 1000)).collect();
    let (report, _) = load(&mut client, "", &pairs).unwrap();
    assert_has(&report, json!({"layout": "pairs", "rows": 1000, "entries": 300_000, "items": 300_000}));
    let (report, rows) = load(&mut client, "", pairs + "7\t1:0.1,2:0.2").unwrap();
    assert_has(&report, json!({"layout": "lists", "entries": 1001, "duplicates": 299_001, "items": 1001}));
    assert_has(&rows, json!({"0": [[299_000, 0.5]], "7": [[1, 0.1], [2, 0.2]]}));
}

#[test]
fn lines_after_the_first_hundred_have_a_say() {
    let server = Server::start();
    let mut client = server.client();
    let lines = |keys: std::ops::Range<u32>, line: &str| {
        keys.map(|key| line.replace('K', &key.to_string()) + "\n").collect::<String>()
    };
    for (header, empty, full) in [
        ("user,recs\n", "K,", "K,\"21,22,23\""),
        ("", "K,[]", "K,\"[21, 22, 23]\""),
        ("", "K\t", "K\t21,22,23"),
        ("", r#"{"u":K,"r":[]}"#, r#"{"u":K,"r":[21,22,23]}"#),
        ("item,rec1,rec2,rec3\n", "K,5,,", "K,21,22,23"),
    ] {
        let file = [header, &lines(1000..1120, empty), &lines(1..500, full)].concat();
        let (report, rows) = load(&mut client, "", file).unwrap();
        assert_eq!((&report["bad"], &rows["7"]), (&json!(0), &json!([21, 22, 23])), "{full}");
    }
    let words = lines(0..300, "uK,A1") + &lines(300..900, "uK,A1 B1 C1");
    assert!(load(&mut client, "", words).unwrap_err().contains("LAYOUT SPACED"));
}

#[test]
fn the_presets_read_other_layouts_but_keep_their_demands() {
    let server = Server::start();
    let mut client = server.client();
    let pairs = "user_id,item_id,score\n1,102,0.8\n1,101,0.9";
    client.run(&("RECO.LOADINTEREST f x DATA", pairs));
    client.run(&("RECO.LOADI2I f x DATA", pairs));
    assert_eq!(
        client.run("MGET interest:x:1 item:similar:x:1"),
        json!(["[101,102]", "[[101,0.9],[102,0.8]]"])
    );
    for unscored in ["1,101\n1,102", "1,2,3,4", "{\"a\":1,\"b\":[2]}", "1\t[2, 3]"] {
        client.fails(&("RECO.LOADI2I f y DATA", unscored), "score");
    }
}

#[test]
fn a_directory_takes_partitions_unless_it_is_unfinished() {
    let server = Server::start();
    server.put("out/day=1/part-0.csv", "user,item,score\n1,2,0.5\n");
    server.put("out/day=2/shop=a/part-0.csv", "\u{feff}user,item,score\r\n1,3,0.75");
    server.put("out/_temporary/0/part-1.csv", "half");
    let mut client = server.client();
    client.fails("RECO.LOAD index out", "unfinished");
    server.put("out/_SUCCESS", "");
    assert_has(&client.map("RECO.LOAD index out"), json!({"skipped": 2, "bad": 0}));
    assert_eq!(client.run("RECO.TOPN index 9 OF 1"), json!(["3", "2"]));
    server.put("out/day=3/part-0.csv", "item,user,score\n4,1,0.5\n");
    client.fails("RECO.LOAD index out", "another order");
    server.put("out/day=3/part-0.csv", "movie,customer,rating\n4,1,0.5\n");
    client.fails("RECO.LOAD index out", "another header");
    client.fails(&("RECO.LOAD index f DATA", "user,item\n1,2\n1,3\nproduct,customer\n4,1"), "another header");
}
