//! Product files as shops export them, each read into the JSON of its items.

use super::{Request, read};
use crate::files::{Part, Progress};
use crate::options::ReadOptions;
use crate::random::{mutated, rounds};
use reco_core::budget::UNLIMITED;
use reco_core::catalog::json_of;
use reco_protocol::catalog::{CatalogOptions, Declared};
use reco_protocol::options::LoadOptions;
use reco_protocol::reports::Tally;
use serde_json::{Value, json};
use std::sync::LazyLock;

static POOL: LazyLock<rayon::ThreadPool> =
    LazyLock::new(|| rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap());

/// Gives the items by their ids, or the error.
fn read_as(
    file: &[u8],
    options: CatalogOptions,
    block_bytes: usize,
    tally: &mut Tally,
) -> Result<Value, String> {
    let request = Request { options, ..Request::default() };
    let load = LoadOptions { max_bad: Some(20.0), ..LoadOptions::default() };
    let options = ReadOptions { block_bytes, ..ReadOptions::new(&load, None, u64::MAX, &UNLIMITED).unwrap() };
    let content = read(Part::only(file), &request, &options, &*POOL, &Progress::default(), tally);
    let table = content.map_err(|error| error.message)?.items.table;
    let item = |item| {
        let json: Value = serde_json::from_slice(&json_of(&table, item)).unwrap();
        (String::from_utf8_lossy(table.ids().id(item)).into_owned(), json)
    };
    Ok(table.ids().items().map(item).collect())
}

fn items(file: &str) -> Result<Value, String> {
    read_as(file.as_bytes(), CatalogOptions::default(), 1 << 16, &mut Tally::default())
}

/// Reads cells, which have `~` between them, as one column.
fn column(header: &str, cells: &str, declared: Option<Declared>) -> Result<Value, String> {
    let lines: String = cells.split('~').enumerate().map(|(id, cell)| format!("{id}\t{cell}\n")).collect();
    let types = declared.map(|declared| (header.into(), declared)).into_iter().collect();
    let options = CatalogOptions { types, ..CatalogOptions::default() };
    let items =
        read_as(format!("id\t{header}\n{lines}").as_bytes(), options, 1 << 16, &mut Tally::default())?;
    let only_value = |item: &Value| item.as_object().unwrap().values().next().cloned();
    Ok(items.as_object().unwrap().values().map(only_value).collect())
}

#[test]
fn the_whole_column_decides_its_type() {
    let cases = [
        ("n", "1~-2~9223372036854775807~18446744073709551615", json!([1, -2, i64::MAX, u64::MAX])),
        ("n", "12~007", json!(["12", "007"])),
        ("n", "12~123456789012345678901", json!(["12", "123456789012345678901"])),
        ("n", "15.00 USD~$1,299.00~'-3~-$4.50~.5~1e-3", json!([15, 1299, -3, -4.5, 0.5, 0.001])),
        ("n", "12,5~1.299~1.299,50 €~1 000,25", json!([12.5, 1299, 1299.5, 1000.25])),
        ("n", "1,299~2.50", json!([1299, 2.5])),
        ("n", "$1,299~$15", json!([1299, 15])),
        ("n", "1.299~0.125", json!([1.299, 0.125])),
        ("n", "1~~N/A~null~NULL~#N/A~-", json!([1, null, null, null, null, null, null])),
        ("n", "1~2~3~4~call us~6", json!([1, 2, 3, 4, null, 6])),
        ("n", "S~M~38", json!(["S", "M", "38"])),
        ("n", "5 kg~12E3~15%", json!(["5 kg", "12E3", "15%"])),
        ("size", "36~38~40~M", json!(["36", "38", "40", "M"])),
        ("barcode", "'0012~4006381333931", json!(["0012", "4006381333931"])),
        ("n", "None~NA~N/A~red", json!(["None", "NA", null, "red"])),
        ("n", "TRUE~false~Yes~no", json!([true, false, true, false])),
        ("In stock?", "1~0~backorder", json!([true, false, true])),
        ("n", "1~0", json!([1, 0])),
        ("gender", "F~F", json!(["F", "F"])),
        ("n", "2026-01-31~1965-03-01~9999-12-31", json!(["2026-01-31", "1965-03-01", "9999-12-31"])),
        (
            "n",
            "2026-01-31 12:30:00 +0200~2026-01-31T00:00:00.25Z",
            json!(["2026-01-31T10:30:00Z", "2026-01-31T00:00:00.25Z"]),
        ),
        ("n", "31/01/2026~01/02/2026 9:05~0000-00-00", json!(["2026-01-31", "2026-02-01T09:05:00Z", null])),
        ("n", "1/31/26~2/1/26", json!(["2026-01-31", "2026-02-01"])),
        ("created_at", "1769817600~1769817600000", json!(["2026-01-31T00:00:00Z", "2026-01-31T00:00:00Z"])),
        ("added", "45717~45717.4375", json!(["2025-03-01", "2025-03-01T10:30:00Z"])),
        ("added", "20260131", json!(["2026-01-31"])),
        ("n", "1769817600", json!([1_769_817_600])),
        ("category", "women~men | sale~a, b", json!([["women"], ["men", "sale"], ["a, b"]])),
        (
            "n",
            r#"["a","b,c"]~[]~['d', 'e']~f~[1,2]"#,
            json!([["a", "b,c"], [], ["d", "e"], ["f"], ["1", "2"]]),
        ),
        ("Tags", r"a, b,a~c\, d~2026", json!([["a", "b"], ["c, d"], ["2026"]])),
        ("title", "Mug | Blue~[NEW]~1984", json!(["Mug | Blue", "[NEW]", "1984"])),
        ("tags_count", "1~2", json!([1, 2])),
        (
            "tags",
            "a,b~a,c~a,d~b,c~b,d~x|y",
            json!([["a", "b"], ["a", "c"], ["a", "d"], ["b", "c"], ["b", "d"], ["x|y"]]),
        ),
        ("category_ids", "12,15~3", json!([["12", "15"], ["3"]])),
        ("country", "NO", json!(["NO"])),
        ("dimensions", "10/20/30~12/25/40", json!(["10/20/30", "12/25/40"])),
        ("Variant SKU", "'1000~1001", json!(["1000", "1001"])),
        ("Backorders allowed?", "0~notify", json!([false, true])),
        ("n", "31-Jan-26~1-Feb-26", json!(["2026-01-31", "2026-02-01"])),
    ];
    for (header, cells, expected) in cases {
        assert_eq!(column(header, cells, None), Ok(expected), "{header}: {cells}");
    }
}

#[test]
fn what_is_ambiguous_is_refused_until_a_type_is_given() {
    let cases = [
        ("1,299~15", Declared::Number, json!([1299, 15])),
        ("1,299~15", Declared::DecimalComma, json!([1.299, 15])),
        ("1.299 €~15 €", Declared::DecimalComma, json!([1299, 15])),
        ("15 USD~14 EUR", Declared::Text, json!(["15 USD", "14 EUR"])),
        ("01/02/2026", Declared::DayFirst, json!(["2026-02-01"])),
        ("01/02/2026", Declared::MonthFirst, json!(["2026-01-02"])),
        ("1~2~3~a~b", Declared::List, json!([["1"], ["2"], ["3"], ["a"], ["b"]])),
    ];
    for (cells, declared, expected) in cases {
        assert!(column("n", cells, None).unwrap_err().contains("add TYPE \"n\""), "{cells}");
        assert_eq!(column("n", cells, Some(declared)), Ok(expected));
    }
}

fn shopify() -> (String, Value) {
    let html = "<p>A \"\"fine\"\" mug,</p>\n<ul>\n".repeat(300) + "</ul>";
    let file = format!(
        "Handle,Title,Body (HTML),Tags,Published,Option1 Value,Variant SKU,Variant Inventory Qty,Variant Price,Image Src,Status\n\
         mug,Mug,\"{html}\",\"tea, gifts\",TRUE,S,M-1,-5,12.00,,active\n\
         mug,,,,,M,M-2,3,9.50,,\n\
         mug,,,,,L,M-3,2,14.00,,\n\
         mug,,,,,,,,,mug.jpg,\n\
         jug,Jug,,,FALSE,Default Title,J-1,0,30.00,,draft\n\
         jug,,,,,Large,J-2,-1,35.00,,\n"
    );
    let expected = json!({
        "mug": {
            "title": "Mug", "body_html": html.replace("\"\"", "\""), "tags": ["tea", "gifts"], "published": true,
            "option1_value": "S", "variant_sku": "M-1", "variant_inventory_qty": 5, "variant_price": 9.5,
            "image_src": "mug.jpg", "status": "active",
        },
        "jug": {
            "title": "Jug", "published": false, "option1_value": "Default Title", "variant_sku": "J-1",
            "variant_inventory_qty": 0, "variant_price": 30, "status": "draft",
        },
    });
    (file, expected)
}

#[test]
fn shopify_s_variants_make_one_product_wherever_blocks_end() {
    let (file, expected) = shopify();
    for block_bytes in [1024, 3000, 1 << 16] {
        let mut tally = Tally::default();
        assert_eq!(
            read_as(file.as_bytes(), CatalogOptions::default(), block_bytes, &mut tally),
            Ok(expected.clone())
        );
        assert_eq!((tally.duplicates, tally.bad), (4, 0));
    }
}

#[test]
fn other_shops_exports_are_read_as_they_are() {
    let woocommerce = "\u{feff}ID,Type,SKU,Name,\"In stock?\",Stock,\"Regular price\",Categories\r\n\
                       14,simple,woo-cap,Cap,1,,18,\"Clothing > Hats, Sale\"\r\n";
    let cap = json!({
        "type": "simple", "sku": "woo-cap", "name": "Cap", "in_stock": true, "regular_price": 18,
        "categories": ["Clothing > Hats", "Sale"],
    });
    assert_eq!(items(woocommerce), Ok(json!({"14": cap})));

    let merchant = "title\tid\tprice\tavailability\tsale_price\n12\" pan, steel\tA1\t15.00 USD\tin_stock\n";
    let pan = json!({"title": "12\" pan, steel", "price": 15, "availability": "in_stock"});
    assert_eq!(items(merchant), Ok(json!({"A1": pan})));

    let spreadsheet = "sep=;\nProducts;;\n;;\nName;Preis (€);SKU\nTasse, blau;12,5;007\nName;Preis (€);SKU\nKrug;1.200,00;8";
    let expected =
        json!({"007": {"name": "Tasse, blau", "preis": 12.5}, "8": {"name": "Krug", "preis": 1200}});
    assert_eq!(items(spreadsheet), Ok(expected));

    assert_eq!(items(",productId,stock\n0,a,1\n1,a,1\n"), Ok(json!({"a": {"stock": 1}})));
    assert_eq!(
        items("id;Preis;Bestand\n1;12,50;1.200\n"),
        Ok(json!({"1": {"preis": 12.5, "bestand": 1200}}))
    );
    assert_eq!(
        items("Name,SKU\n# a note\nPen,A\n# 2 Pencil,B\n").unwrap()["B"],
        json!({"name": "# 2 Pencil"})
    );
    assert_eq!(items("URL handle,SKU\nmug,M-1\nmug,\n"), Ok(json!({"mug": {"sku": "M-1"}})));
    let json = "{\"id\":1,\"w\":1.299,\"n\":1e3}\n{\"id\":2,\"w\":\"12,5\"}\n";
    assert_eq!(items(json), Ok(json!({"1": {"w": 1.299, "n": 1000}, "2": {"w": 12.5}})));
    assert_eq!(items("id,stock\na,1\nTotal,1\n"), Ok(json!({"a": {"stock": 1}})));
    assert_eq!(items("sku\nA\nB\n"), Ok(json!({"A": {}, "B": {}})));
}

#[test]
fn json_lines_are_flattened_and_may_bring_a_field_on_any_line() {
    let first = r#"{"sku":"a","priceInfo":{"price":"9.50"},"zip":"12345","tags":[],"gap":NaN,"#.to_owned()
        + r#""variants":[{"price":3,"inventory_quantity":-1},{"price":2,"inventory_quantity":4}]}"#;
    let others: String = (0..5000).map(|id| format!("{{\"sku\":{id},\"Sale\":true}}\n")).collect();
    let all =
        items(&format!("{first}\n{others}{{\"late\":[\"x\",1],\"sale\":false,\"sku\":\"z\"}}\n")).unwrap();
    let a = json!({"priceinfo_price": 9.5, "zip": "12345", "tags": [], "variants_price": 2, "variants_inventory_quantity": 4});
    assert_eq!(
        [&all["a"], &all["7"], &all["z"]],
        [&a, &json!({"sale": true}), &json!({"late": ["x", "1"], "sale": false})]
    );
}

#[test]
fn a_file_that_cannot_be_used_is_refused_with_its_cause() {
    let cases = [
        ("", "it has no items"),
        ("id,price\n", "it has no items"),
        ("name,price\nmug,1\n", "name one with ID"),
        ("id,Price,price\n1,2,3\n", "would both be the field \"price\""),
        ("id;stock\n1;1.200\n", "DECIMALCOMMA"),
        ("id,price\n1,2\n,3\n", "line 3: \",3\" has no id"),
        ("id,name,price\n1,Mug, blue,2\n", "has 4 of the file's 3 columns"),
        ("id,a,b\n1,2,3\nid,b,a\n2,3,4\n", "line 3: \"id,b,a\" is another header"),
        ("id,price\n1,2\n2,ask\n3,4\n", "line 3: \"ask\" in the field \"price\" is not a number"),
        ("{\"id\":1}\n{\"id\":2,\n", "line 2: "),
        ("[\n{\"id\":1}\n]\n", "JSON"),
    ];
    for (file, cause) in cases {
        let error = items(file).unwrap_err();
        assert!(error.contains(cause), "{file}: {error}");
    }
    let latin = read_as(b"id,name\n1,Caf\xe9\n", CatalogOptions::default(), 1024, &mut Tally::default());
    assert!(latin.unwrap_err().contains("ENCODING windows-1252"));
}

#[test]
fn random_damage_never_panics() {
    let json = "{\"id\":1,\"a\":[{\"b\":[1,\"x\"]}],\"p\":\"1,5 €\",\"d\":\"2026-01-31 10:00\"}\n{\"id\":2,\"p\":-2e+3}\n";
    let csv = "id;price;added;tags\n1;$1,299.00;31.01.2026;['a']\n2;'-3,5 kr.;01.02.2026 10:00;a\\,b|c\n";
    let mut accepted = 0;
    for mut rng in rounds(3000) {
        let file = if rng.bool() { json } else { csv };
        let file = mutated(&mut rng, file.as_bytes(), "\"\n,;.|[]{}'-e0\\€".as_bytes());
        accepted +=
            usize::from(read_as(&file, CatalogOptions::default(), 1024, &mut Tally::default()).is_ok());
    }
    assert!(accepted > 100, "{accepted}");
}
