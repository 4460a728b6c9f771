//! Checks the language against the manual: what expressions mean, which are refused, and that their bounds hold.

use super::one_item::groups_in;
use crate::expression::{as_object, parse};
use crate::random::{mutated, rounds};

const ITEM: &str = r#"{"stock": 3, "price": 4.5, "brand": "Fern", "size": "10", "new": true, "sale": null,
    "tags": ["red", 7], "name": "Caf\u00e9 \"Mug\"", "größe": 2, "box": {"w": 1}, "stock": 0,
    "added": "2026-06-30", "ean": 9007199254740993, "hash": 18446744073709551615, "rating": NaN, "note": "\"NaN"}"#;

fn is_true(text: &str) -> bool {
    let parameters = [
        (&b"most"[..], &b"5"[..]),
        (b"brand", b"Fern"),
        (b"yes", b"True"),
        (b"no", b"false"),
        (b"trick", b"\" or 1 or \""),
    ];
    parse("FILTER", text.as_bytes(), &parameters).unwrap().is_true_of(ITEM.as_bytes())
}

fn error_of(text: &str) -> String {
    parse("FILTER", text.as_bytes(), &[]).unwrap_err().message
}

#[test]
fn expressions_mean_what_the_manual_says() {
    let true_ones = [
        r#".stock > 0 and .brand in ["Fern", 'Oak']"#,
        "1 + 2 * 3 == 7 && 2 ** 3 ** 2 == 512 && 7 - 2 - 1 == 4 && -2 ** 2 == 4 && -7 % 4 == -3",
        "1 or 0 and 0",
        ".size == 10 and .size > 9 and .size != '10.0'",
        ".new and .new == true and not .sale and (.sale == null)",
        "'red' in .tags and '7' in .tags and 'er' in .brand",
        "('w' in .box) == null",
        r#".name == "Café \"Mug\"" and .größe == 2"#,
        ".price < $most and .brand == $brand and .brand in [$brand, -1]",
        "-.price == -45e-1 and not not 1",
        ".stock > 0 or .preorder",
        "not .recalled and not (.recalled) and not .rating and .rating == null and null == .colour",
        ".stock != null and .box != null and .box and .note == '\"NaN'",
        ".sale ?? 0 < 1 and 1 + .colour ?? .sale ?? -2 == -1 and .brand ?? 'x' == 'Fern' and not (not .x ?? true)",
        ".added < '2026-07-01' and .brand > 'A' and .size > '9'",
        "'2026-01-31T10:30:00Z' < '2026-01-31 12:00:00' and '2026-01-31T23:30:00-05:00' > '2026-02-01'",
        "'2026-01-31T10:30:00.000Z' == '2026-01-31 12:30+02:00' and .added > '2026-06'",
        ".new == $yes and .new != $no and not $no and not '0' and .brand != 0 and 'Infinity' != 1 / 0",
        ".ean != 9007199254740992 and .ean > 9007199254740992.0 and .ean - 1 == '9007199254740992'",
        ".hash != 18446744073709551614 and .hash > .ean and 7 / 2 == 3.5 and 7.5 % 2 == 1.5",
        "not (.sale > 0 and 0)",
    ];
    for text in true_ones {
        assert!(is_true(text), "{text}");
    }
    let false_ones = [
        ".sale < 20",
        ".rating < 20",
        "not (.sale < 20)",
        ".colour != 'red'",
        "not (.colour in ['red'])",
        "not (.brand in ['Oak', null])",
        "not null",
        ".sale == .colour",
        ".added >= '2026-07-01'",
        ".brand == 0",
        ".brand < 1 or .brand >= 1 or .brand + 1 or .brand < .size",
        ".tags != 'red'",
        "0 / 0 or not (0 / 0)",
        "not .stock == 1",
        "''",
        ".brand == $trick",
    ];
    for text in false_ones {
        assert!(!is_true(text), "{text}");
    }
}

#[test]
fn a_syntax_error_gives_its_position() {
    let faults = [
        ("", 0),
        (".a >", 4),
        (".a = 1", 3),
        ("stock > 0", 0),
        (".a AND .b", 3),
        (".a .b", 3),
        ("(1 + 2", 6),
        ("1)", 1),
        (".a == 'x", 6),
        ("1 in [1 2]", 8),
        ("1 in [.a]", 6),
        ("1.2.3", 0),
        ("2 < $most", 4),
    ];
    for (text, position) in faults {
        assert!(error_of(text).contains(&format!("at position {position},")), "{text}: {}", error_of(text));
    }
}

#[test]
fn length_and_depth_are_limited() {
    assert!(is_true(&format!("{}1{}", "(".repeat(64), ")".repeat(64))));
    assert!(is_true(&format!("1{}", "+1".repeat(2047))));
    for opening in ["(", "!", "-", "1**", "1??"] {
        assert!(error_of(&format!("{}1", opening.repeat(65))).contains("more than 64 deep"));
    }
    assert!(error_of(&"1".repeat(4097)).contains("longer than 4096 bytes"));
}

#[test]
fn a_field_gives_its_groups() {
    let groups = |json: &str| -> Vec<String> {
        groups_in(json.as_bytes(), b"g").into_iter().map(|name| String::from_utf8(name).unwrap()).collect()
    };
    for json in [r#"{"g": 5}"#, r#"{"g": 5.0}"#, r#"{"g": "5"}"#] {
        assert_eq!(groups(json), ["5"]);
    }
    assert_eq!(groups(r#"{"g": [9007199254740993, 9007199254740992], "h": NaN}"#).len(), 2);
    assert_eq!(groups(r#"{"g": ["b", "a", null, "b"]}"#), ["a", "b"]);
    for json in [r#"{"g": null}"#, r#"{"g": {}}"#, r#"{"h": 1}"#, r#"{"g": 1"#] {
        assert!(groups(json).is_empty());
    }
}

#[test]
fn a_factor_is_unknown_unless_its_fields_have_defaults() {
    let factor =
        |text: &str, json: &str| parse("FACTOR", text.as_bytes(), &[]).unwrap().number_of(json.as_bytes());
    for json in ["", "{}", r#"{"a": null}"#, r#"{"a": -Infinity}"#] {
        assert_eq!([factor("2 * .a", json), factor("2 * .a ?? 0.25", json)], [None, Some(0.5)], "{json}");
    }
    assert_eq!([factor(".a", r#"{"a": "Fern"}"#), factor(".a", r#"{"a": "2"}"#)], [None, Some(2.0)]);
}

#[test]
fn random_attributes_are_an_object_if_serde_reads_one() {
    let mut objects = 0;
    for mut rng in rounds(5000) {
        let json =
            mutated(&mut rng, br#" {"a": [1, {"b": null}], "c": "d\n", "f": -0.5} "#, b"{}[]\",:\\ 1\xff");
        let expected = serde_json::from_slice::<serde_json::Value>(&json).is_ok_and(|json| json.is_object());
        assert_eq!(as_object(&json).is_some(), expected, "{}", json.escape_ascii());
        objects += usize::from(expected);
    }
    assert!(objects > 100);
}

fn random_expression(rng: &mut fastrand::Rng, depth: usize) -> String {
    let operands = [
        "0",
        "1",
        "0.1",
        "-3",
        "1e308",
        "'2'",
        "null",
        "9007199254740993",
        "9007199254740992",
        ".a",
        ".b",
        "(.a > 0)",
        "(.b == 1)",
        "!.a",
    ];
    if depth == 0 {
        return rng.choice(operands).unwrap().into();
    }
    let operator = rng.choice(["+", "+", "-", "*", "*", "/", "%", "**", "<", "and", "??"]).unwrap();
    let [left, right] = [rng.usize(..depth), depth - 1].map(|depth| random_expression(rng, depth));
    format!("{}({left} {operator} {right})", rng.choice(["", "", "-"]).unwrap())
}

#[test]
fn random_values_lie_within_the_bounds() {
    let mut bounded = 0;
    for mut rng in rounds(3000) {
        let text = random_expression(&mut rng, 3);
        let expression = parse("FACTOR", text.as_bytes(), &[]).unwrap();
        let Some(bounds) = expression.bounds(|_| None) else { continue };
        bounded += 1;
        for (a, b) in [(0.0, 0.0), (1.0, 1.0), (-7.5, 1.0), (1e300, -1e300)] {
            let value = expression.number_of(format!(r#"{{"a": {a:e}, "b": {b:e}}}"#).as_bytes());
            assert!(value.is_none_or(|value| bounds.contains(&value)), "{text} gave {value:?}");
        }
    }
    assert!(bounded > 300);
}

#[test]
fn random_texts_are_refused_or_run() {
    let mut parsed = 0;
    for mut rng in rounds(5000) {
        let text = mutated(
            &mut rng,
            br#"!(.a-b >= -1e3) || "x\"" in [$p, 'y', 2] ** .stock"#,
            b"()[]\"'\\$.,e-* \xff",
        );
        match parse("FILTER", &text, &[(b"p", b"1")]) {
            Ok(expression) => {
                expression.is_true_of(br#"{"a-b": 1, "stock": 2}"#);
                expression.bounds(|_| None);
                parsed += 1;
            }
            Err(error) => assert!(error.message.contains("at position"), "{error}"),
        }
    }
    assert!(parsed > 100);
}

#[test]
fn an_age_is_in_days_and_takes_dates_and_unix_times() {
    let age = |json: &str| {
        parse("FACTOR", b"age(.at)", &[]).unwrap().number_of(format!(r#"{{"at":{json}}}"#).as_bytes())
    };
    let same_time = [
        r#""2026-01-30""#,
        r#""2026-01-30T02:00:00+02:00""#,
        r#""2026-01-30 00:00""#,
        "1769731200",
        "1769731200000",
    ];
    for json in same_time {
        assert_eq!(age(json), Some(1.5), "{json}");
    }
    assert_eq!(age(r#""2026-02-01T12:00:00Z""#), Some(-1.0));
    for json in [r#""yesterday""#, r#""2026-02-30""#, "null", "true", "-1", "[]"] {
        assert_eq!(age(json), None, "{json}");
    }
    assert!(parse("FILTER", b"age > 3", &[]).unwrap_err().message.contains("a field starts with a dot"));
}
