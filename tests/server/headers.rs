//! Files whose header says what the columns are, and files that would load wrongly if it went by their values alone.

use crate::helpers::indexes::assert_has;
use crate::helpers::layouts::{as_saved, assert_all_give, assert_all_refused, load};
use crate::support::Server;
use serde_json::{Value, json};

fn lines(keys: std::ops::Range<u32>, line: &str) -> String {
    keys.map(|key| line.replace('K', &key.to_string()) + "\n").collect()
}

#[test]
fn columns_are_found_by_their_names_in_any_order() {
    assert_all_give(
        json!({"7": [[21, 0.9], [22, 0.8]]}),
        &[
            ("", "itemId,userId,score\n21,7,0.9\n22,7,0.8", "pairs"),
            ("", "score;item_id;user_id\n0,9;21;7\n0,8;22;7", "pairs"),
            ("", "user,product,title,rating\n7,21,Tea,0.9\n7,22,Mug,0.8", "pairs"),
            (
                "",
                "source_sku,name,rank,recommended_sku,rating,score\n7,A,2,21,1,0.9\n7,B,1,22,5,0.8",
                "pairs",
            ),
            ("", "user,name,item,title,rank,score\n7,Ann,21,Mug,1,0.9\n7,Ann,22,Tea,2,0.8", "pairs"),
            ("", "id,date,user,item,rating,prediction\n1,d1,7,21,1,0.9\n2,d1,7,22,5,0.8", "pairs"),
            ("", "similar_item,item,cosine\n21,7,0.9\n22,7,0.8", "pairs"),
            ("", "user_id:token\titem_id:token\trating:float\n7\t21\t0.9\n7\t22\t0.8", "pairs"),
            ("", "\"item\" \"user\" \"score\"\n\"1\" 21 7 0.9\n\"2\" 22 7 0.8", "pairs"),
            ("", "user_id,anime_id,score,category,title\n7,21,0.9,a,Dune\n7,22,0.8,b,Emma", "pairs"),
            ("", "id,anime_id,user_id,score\n1,21,7,0.9\n2,22,7,0.8", "pairs"),
            ("", "user_id,anime_id,score,session_id\n7,21,0.9,s1\n7,22,0.8,s1", "pairs"),
            ("", "product_id,also_viewed,score,category\n7,21,0.9,a\n7,22,0.8,b", "pairs"),
            ("", "user,anime,score,title\n7,21,0.9,Dune\n7,22,0.8,Emma", "pairs"),
            ("", "list_id,item_id,score\n7,21,0.9\n7,22,0.8", "pairs"),
            ("", "top_category,item_id,score\n7,21,0.9\n7,22,0.8", "pairs"),
            ("", "item1,item2,n\n7,22,0.8\n7,21,0.9", "pairs"),
            ("", "user\titem\tscore\n1\t7\t21\t0.9\n2\t7\t22\t0.8", "pairs"),
            ("", "item_id\tswing\tcount\tcategory\n7\t21:0.9,22:0.8\t2\ta", "lists"),
            ("", "item,nn1,s1,nn2,s2\n7,21,0.9,22,0.8", "wide"),
            (
                "",
                r#"{"user":7,"recs":[{"anime":21,"score":0.9,"category":"a"},{"anime":22,"score":0.8}]}"#,
                "json",
            ),
            ("ROW 7", "anime_id,title,category,score\n21,Dune,a,0.9\n22,Emma,a,0.8", "pairs"),
            ("", "kunde,item,score,source\n7,21,0.9,als\n7,22,0.8,als", "pairs"),
            ("", "user,item,score,source\n7,21,0.9,als\n7,22,0.8,als", "pairs"),
            ("", "user,note,item,score\n7,\"a,\n1,2,3,4\nb\",21,0.9\n7,,22,0.8", "pairs"),
            ("", "scores,recs,dt,user\n\"[0.9, 0.8]\",\"[21, 22]\",20260101,7", "lists"),
            ("", "Visit;Step;Items;Scores\n7;0;21,22;0.9,0.8", "lists"),
            ("COLUMNS 1,3,4", "Visit;Step;Items;Scores\n7;0;21,22;0.9,0.8", "lists"),
            ("COLUMNS 1,3,4", "7;0;21,22;0.9,0.8", "lists"),
            ("", "item,id1,score1,id2,score2\n7,21,0.9,22,0.8", "wide"),
            ("", "score_2,rec_2,score_1,rec_1,user,dt\n0.8,22,0.9,21,7,2026-01-01", "wide"),
            ("", "7,21,0.9,22,0.8", "wide"),
            ("", "7;21,0.9;22,0.8", "wide"),
            (
                "",
                r#"{"output":{"scores":[0.9,0.8],"recommendedItems":["21","22"]},"input":{"itemId":"7"}}"#,
                "json",
            ),
            (
                "",
                r#"{"recs":[{"score":0.9,"title":"A","id":21},{"id":22,"score":0.8}],"model":"a","user":7}"#,
                "json",
            ),
            ("COLUMNS u,r", r#"{"r":[{"id":21,"score":0.9},{"id":22,"score":0.8}],"u":7,"v":8}"#, "json"),
            ("", r#"{"user":7,"id1":21,"score1":0.9,"id2":22,"score2":0.8}"#, "json"),
            ("", r#"{"user":7,"items":"21,22","scores":"0.9,0.8"}"#, "json"),
            ("ROW 7", "item_id,predicted_score\n22,0.8\n21,0.9", "pairs"),
            ("ROW 7", ",movieId,title,score\n5,21,Tea,0.9\n3,22,Mug,0.8", "pairs"),
            ("ROW 7 COLUMNS 2,1", "0.9,21\n0.8,22", "pairs"),
            ("ROW 7", "{\"item\":21,\"score\":0.9}\n{\"item\":22,\"score\":0.8}", "json"),
            ("IDS INT", "7.0e+00 2.1e+01 9.0e-01\n7.0e+00 2.200000000000000000e+01 8.0e-01", "pairs"),
        ],
    );
    assert_all_give(
        json!({"7": [22, 21]}),
        &[
            ("", "item_list,user_id\n22 21,7", "spaced"),
            ("", "item,name,similar\n7,Mug,22\n7,Mug,21", "pairs"),
            ("", "item_id,category_id,similar\n7,5,\"[22,21]\"", "lists"),
            ("", "user,item,price\n7,22,1.5\n7,21,9.5", "pairs"),
            ("ASCENDING", "item,score,user,rank\n21,0.1,7,2\n22,0.9,7,1", "pairs"),
            ("", r#"{"user":7,"items":[22,21],"seen":[31,32]}"#, "json"),
            ("", r#"{"user":7,"r1":22,"r2":21,"r3":null}"#, "json"),
            ("", r#"{"id":"a1","user":7,"films":[22,21],"categories":["a"]}"#, "json"),
            ("", r#"{"user_id":7,"0":22,"1":21}"#, "json"),
            ("", "item,also_bought,category1,category2\n7,\"22,21\",a,b", "lists"),
            ("ASCENDING", "user,item,rank_no,views\n7,21,2,1\n7,22,1,5", "pairs"),
            ("ASCENDING", "item,id1,dist1,id2,dist2\n7,21,8,22,1", "wide"),
            ("ROW 7", "item_id\n22\n21", "pairs"),
            ("KEEPORDER IDSONLY", "7,22,0.1\n7,21,0.9", "pairs"),
            ("KEEPORDER IDSONLY TOP 2", "7\t22:0.1,21:0.5,23:0.9", "lists"),
        ],
    );
}

#[test]
fn a_title_and_a_set_of_one_are_one_id() {
    assert_all_give(
        json!({"7": ["Tea: Green", "Jam, The (2003)"]}),
        &[(
            "",
            "userId,title,poster_url\n7,Tea: Green,http://x/a\n7,\"Jam, The (2003)\",http://x/b",
            "pairs",
        )],
    );
    let rules = "antecedents,consequents,support,confidence\nfrozenset({'tea'}),frozenset({'mug'}),0.1,0.6";
    let tuples = "lhs,rhs,confidence\n\"('tea',)\",\"('mug',)\",0.6";
    assert_all_give(
        json!({"tea": [["mug", 0.6]]}),
        &[("COLUMNS 1,2,4", rules, "pairs"), ("", rules, "pairs"), ("", tuples, "pairs")],
    );
    let others = [
        ("", "antecedents,consequents,confidence\n['tea'],['mug'],0.6", "pairs"),
        ("", "\"LHS\",\"RHS\",\"confidence\"\n\"{tea}\",\"{mug}\",0.6", "pairs"),
        ("", r#"{"antecedent":["tea"],"consequent":["mug"],"confidence":0.6,"lift":2.5}"#, "json"),
    ];
    assert_all_give(json!({"tea": [["mug", 0.6]]}), &others);
    let several =
        ["\"frozenset({'a', 'b'})\",frozenset({'c'})", "frozenset({'c'}),\"frozenset({'a', 'b'})\""];
    for file in several.map(|sets| format!("{rules}\n{sets},0.1,0.5")) {
        assert_all_refused(&[("", file.as_bytes(), "is a set of 2 ids")]);
    }
}

#[test]
fn padding_is_left_out_and_counted() {
    let server = Server::start();
    let mut client = server.client();
    let scored = [
        "11,21,0.9\n11,-1,-3.4028235e+38\n11,21,-3.4028235e+38",
        "11,21,0.9\n11,,-3.40E+38\n12,nan,3.4028234663852886e+38",
        "11\t21:0.9,7:-3.4028235e+38,-1:0",
        "11\t[(21, 0.9), (7, -3.4028235e+38), (7, -1.7976931348623157e+308)]",
        "user,items,scores\n11,[21 7 7],[0.9 -3.4028235e+38 -3.4028235e+38]",
        r#"{"user":11,"items":[7,21,-1],"scores":[-3.4028235e+38,0.9,-3.4028235e+38]}"#,
    ];
    let cases =
        scored.map(|file| (file, json!([[21, 0.9]]))).into_iter().chain([("11,21,-1,-1", json!([21]))]);
    for (file, row) in cases {
        for saved in as_saved(file) {
            let (report, rows) = load(&mut client, "", saved).unwrap();
            assert_eq!(rows, json!({"11": row}), "{file}");
            assert_has(
                &report,
                json!({"padding": 2, "bad": 0, "items": 1, "entries": 1, "duplicates": 0, "unsorted": 0}),
            );
        }
    }
    assert_eq!(load(&mut client, "", "11,-1,0.5").unwrap().1, json!({"11": [[-1, 0.5]]}));
}

#[test]
fn a_missing_key_or_id_among_codes_is_a_bad_line() {
    let server = Server::start();
    let mut client = server.client();
    let keys = [
        "n/a",
        "NA",
        "NULL",
        "None",
        "undefined",
        "#DIV/0!",
        "#REF!",
        "#VALUE!",
        "#NV",
        "#ДЕЛ/0!",
        "Err:502",
    ]
    .map(|key| format!("{key},21,0.5"));
    for line in keys.into_iter().chain(["9,null,0.5".into(), "9,#NAME?,0.5".into()]) {
        let (report, _) =
            load(&mut client, "MAXBAD 50", format!("1,21,0.5\n{line}\n2,21,0.5\n3,21,0.5")).unwrap();
        assert_has(&report, json!({"rows": 3, "bad": 1, "skipped": 0}));
    }
    assert_has(
        &load(&mut client, "", "null,none,0.5\nvoid,nil,0.5\nzero,nil,0.5").unwrap().0,
        json!({"rows": 3, "bad": 0}),
    );
}

#[test]
fn any_number_of_empty_lists_may_come_first() {
    let server = Server::start();
    let mut client = server.client();
    for (header, empty, full) in [
        ("", "keyK\t", "x\t3,4"),
        ("user,recs\n", "keyK,[]", "x,\"[3, 4]\""),
        ("", "keyK\tSome tea\t\\N", "x\tTea\t3,4"),
        ("", r#"{"r":null,"u":"keyK"}"#, r#"{"r":[3,4],"u":"x"}"#),
    ] {
        let (report, rows) =
            load(&mut client, "", [header, &lines(0..150_000, empty), full].concat()).unwrap();
        assert_eq!((&report["empty"], rows), (&json!(150_000), json!({"x": [3, 4]})), "{full}");
    }
}

#[test]
fn lists_that_only_rise_need_an_order() {
    let server = Server::start();
    let mut client = server.client();
    let rising = lines(0..10, "K\t21:0.2,22:0.9");
    for options in ["", "TOP 1"] {
        let error = load(&mut client, options, &rising).unwrap_err();
        assert!(["SORT", "ASCENDING", "KEEPORDER"].iter().all(|option| error.contains(option)), "{error}");
    }
    let orders = [
        ("SORT", json!([[22, 0.9], [21, 0.2]])),
        ("ASCENDING", json!([21, 22])),
        ("KEEPORDER", json!([[21, 0.2], [22, 0.9]])),
    ];
    for (option, row) in orders {
        assert_eq!(load(&mut client, option, &rising).unwrap().1["7"], row);
    }
    let not_most = rising + &lines(10..20, "K\t21:0.9,22:0.2");
    for (file, unsorted) in
        [(lines(0..9, "K\t21:0.2,22:0.9"), 9), (not_most, 10), (lines(0..20, "K\t1:1,2:3,3:2"), 20)]
    {
        assert_eq!(load(&mut client, "", file).unwrap().0["unsorted"], unsorted);
    }
    client.fails(&("RECO.LOAD index f SORT KEEPORDER DATA", "1,2"), "KEEPORDER");
}

#[test]
fn a_file_that_was_cut_off_is_refused_even_after_a_restart() {
    let server = Server::start();
    let mut client = server.client();
    let file = |rows| lines(0..rows, "K\t21,22");
    let cut = |rows| file(rows).trim_end().to_owned();
    client.run(&("RECO.LOAD index f DATA", file(100)));
    client.run("DEBUG RELOAD");
    for content in
        [cut(70).into_bytes(), cut(94).into_bytes(), zstd::encode_all(cut(70).as_bytes(), 1).unwrap()]
    {
        client.fails(&("RECO.LOAD index f DATA", content), "seems to be cut off");
    }
    for (options, content) in [("", cut(95)), ("", file(70)), ("MAXSHRINK 50", cut(70))] {
        client.run(&(format!("RECO.LOAD index f DRYRUN {options} DATA"), content));
    }
    // A program that never ends its last line is not suspected.
    client.run(&("RECO.LOAD index f DATA", cut(100)));
    assert_has(&client.map(&("RECO.LOAD index f DATA", cut(70))), json!({"rows": 70, "columns": ["1", "2"]}));
}

/// Returns the first option that an error advises in full, with its value.
fn advice_in(error: &str) -> String {
    let words: Vec<_> =
        error.split_once("add ").unwrap_or_else(|| panic!("no advice in {error}")).1.split(' ').collect();
    let len = if ["COLUMNS", "ROW", "IDS", "LAYOUT"].contains(&words[0]) { 2 } else { 1 };
    words[..len].join(" ").trim_end_matches([',', ';', '.']).into()
}

#[test]
fn following_the_advice_gives_the_right_rows() {
    let server = Server::start();
    let mut client = server.client();
    let pair = json!({"11": [[21, 0.9]]});
    let cases: [(&str, Value); 13] = [
        ("item_id,predicted_score\n21,4.75\n22,4.5", json!({"key": [[21, 4.75], [22, 4.5]]})),
        ("Sku_ID,Label,Maker,Blend_Score\n21,Tea,Acme,0.9", json!({"key": [[21, 0.9]]})),
        ("21,4.75\n22,4.5", json!({"key": [[21, 4.75], [22, 4.5]]})),
        ("21\n22", json!({"key": [21, 22]})),
        ("1.1e+01 2.1e+01 9.0e-01", pair.clone()),
        ("user,item,score\n11,21.0,0.9", pair.clone()),
        ("user,item,title,x,y\n11,21,Tea,5,0.9", pair.clone()),
        ("user,item,cosine,jaccard\n11,21,0.9,0.2", pair),
        (r#"{"user":11,"items":[21,22],"owned":[31,32]}"#, json!({"11": [21, 22]})),
        ("\"[21, 22]\",11", json!({"11": [21, 22]})),
        ("user,rank,item\n11,2,21\n11,1,22", json!({"11": [22, 21]})),
        ("c1,A10 B20\nc2,B20 D40", json!({"c1": ["A10", "B20"], "c2": ["B20", "D40"]})),
        ("11,21,3\n12,22,5", json!({"11": [[21, 3.0]], "12": [[22, 5.0]]})),
    ];
    for (file, rows) in cases {
        let advice = advice_in(&load(&mut client, "", file).expect_err(file));
        assert_eq!(load(&mut client, &advice, file).map(|(_, rows)| rows), Ok(rows), "{file} with {advice}");
    }

    // Where any example could be wrong, the error has only placeholders, which no file accepts.
    for file in
        ["0,11,21,0.9\n1,11,22,0.8", "11,21,1,0.9\n11,22,2,0.8", "item,user,session,score\n21,7,1,0.5"]
    {
        let error = load(&mut client, "", file).expect_err(file);
        assert!(error.contains("COLUMNS key,ids,scores") && !error.contains("LAYOUT"), "{error}");
    }
    assert_all_refused(&[
        ("", b"Sku_ID,Label,Maker,Blend_Score", "no good row"),
        ("IDS INT", b"11,1.23457E+11,0.9", "has lost digits"),
        ("COLUMNS 1,2,3", b"11,\"21,22\",0.9", "no list of as many scores"),
        ("", b"user,item,rank_no\n7,21,2\n7,22,1", "ASCENDING"),
        ("", b"item,neighbor,rank,views\n7,21,1,3\n7,22,2,5", "ASCENDING"),
        ("", b"product_id,name,category,score\n11,Green,tea,0.9\n12,Blue,tea,0.8", "add ROW key"),
        ("", b"item_id,popularity\n21,500\n22,400", "add ROW key"),
        ("", b"user,items,predictions\n7,\"[2, 1]\",\"[21, 22]\"", "COLUMNS"),
        ("", b"11;21,5;22,3\n12;23,5;24,1", "COLUMNS key,ids,scores"),
        ("", b"item_id,also_bought,source\n11,21,als\n11,22,als", "COLUMNS key,ids,scores"),
        ("ROW 7", b"user,item,score\n1,21,0.9", "which column has the ids"),
        ("ROW 7 COLUMNS 1,2,3", b"1,21,0.9", "with ROW"),
    ]);
}
