//! Filters and factors over a table, against SQLite and against the same items as JSON.

use super::model::{Model, random_table, set};
use crate::catalog::{CatalogFields, Filter, Table};
use crate::expression::tests::sqlite::{Twins, ask, condition, stock};
use crate::expression::{JsonFields, JsonObjects, Rule, parse};
use crate::list::{Listing, Membership};
use crate::random::rounds;
use crate::work::Work;
use fastrand::Rng;
use reco_base::error::Result;
use std::collections::BTreeSet;

/// Noon on 9 January 2026.
const NOW: i64 = 1_767_960_000_000;

/// The ids that pass. It asserts that testing each id and listing them give the same.
fn passing(table: &Table, text: &str) -> Result<BTreeSet<Vec<u8>>> {
    let fields = CatalogFields { table, work: &Work::unlimited(), now: NOW };
    let filter = Filter::new(parse("FILTER", text.as_bytes(), &[])?, &fields)?;
    let ids = table.ids().items().map(|item| table.ids().id(item).to_vec());
    let tested: BTreeSet<_> = ids.filter(|id| filter.contains(id).unwrap()).collect();
    let listed = filter.ids()?;
    assert!(listed.len() == tested.len() && listed.iter().all(|id| tested.contains(id)), "{text}");
    Ok(tested)
}

#[test]
fn random_filters_give_what_sqlite_gives() {
    for mut rng in rounds(30) {
        let (database, mut table) = (rusqlite::Connection::open_in_memory().unwrap(), Table::default());
        table.longest_segment = 8;
        set(&mut table, "00", r#"{"a":0,"b":0,"c":0,"s":"","t":""}"#);
        for (number, item) in stock(&database, &mut rng).iter().enumerate() {
            let id = format!("{number:02}");
            set(&mut table, &id, r#"{"a":null,"b":null,"c":null,"s":null,"t":null}"#);
            set(&mut table, &id, &item.replace("true", "1").replace("false", "0"));
        }
        // A catalogue keeps a whole number as an integer, however it was written.
        for name in ["a", "b", "c"] {
            let whole =
                format!("update items set {name} = cast({name} as integer) where {name} = 9007199254740992");
            database.execute_batch(&whole).unwrap();
        }
        for _ in 0..100 {
            let depth = rng.usize(..3);
            let Twins { ours, sql } = condition(&mut rng, depth);
            let truths = ask::<Option<f64>>(&database, &sql).into_iter().enumerate();
            let expected = truths.filter(|(_, truth)| truth.is_some_and(|truth| truth != 0.0));
            let expected = expected.map(|(number, _)| format!("{number:02}").into_bytes()).collect();
            assert_eq!(passing(&table, &ours), Ok(expected), "{ours}");
        }
    }
}

impl JsonObjects for &Model {
    type Text = String;

    fn object(&self, id: &[u8]) -> Option<String> {
        serde_json::to_string(self.get(str::from_utf8(id).ok()?)?).ok()
    }

    fn len(&self) -> usize {
        Model::len(self)
    }
}

/// Any field beside any constant, whether or not their types suit each other.
fn random_comparison(rng: &mut Rng) -> String {
    let fields = [".price", ".stock", ".sale", ".added", ".brand", ".tags", "age(.added)"];
    let constants = "0;5;-5;7;2.5;9007199254740993;true;'true';'5';'a';'';'7';'2026-01-03';'2026-01';'2026-01-03T10:00:00Z';\
                     '2026-01-03 12:00+02:00';'2026-01-03T10';[5,'10'];['a','b'];['2026-01-02',null];[]";
    let field = rng.choice(fields).unwrap();
    let other = if rng.u8(..10) == 0 {
        rng.choice(fields)
    } else {
        rng.choice(constants.split(';').collect::<Vec<_>>())
    };
    let (other, operator) = (other.unwrap(), rng.choice(["<", "<=", ">", ">=", "==", "!=", "in"]).unwrap());
    if rng.bool() { format!("{field} {operator} {other}") } else { format!("{other} {operator} {field}") }
}

#[test]
fn random_filters_mean_what_they_mean_for_json_or_could_never_pass() {
    let (mut refused, mut telling) = (0, 0);
    for mut rng in rounds(20) {
        let ((table, model), work) = (random_table(&mut rng, 200), Work::unlimited());
        let in_json = |text: &str| {
            let fields = JsonFields::new(&model, &work, NOW);
            let rule = Rule::new("FILTER", parse("FILTER", text.as_bytes(), &[]).unwrap(), &fields).unwrap();
            model.keys().map(|id| id.clone().into_bytes()).filter(|id| rule.is_true_of(id).unwrap()).collect()
        };
        let mut accepted = vec![".sale".to_owned(), ".stock".into(), ".tags".into(), ".added".into()];
        for _ in 0..300 {
            let text = random_comparison(&mut rng);
            let expected: BTreeSet<_> = in_json(&text);
            match passing(&table, &text) {
                Ok(ids) => assert_eq!(ids, expected, "{text}"),
                Err(error) => {
                    let is_pointless = expected.is_empty() || error.message.contains("write a date as");
                    assert!(is_pointless && error.message.contains("can never"), "{text}: {error}");
                    refused += 1;
                    continue;
                }
            }
            let [one, other] = [(); 2].map(|()| rng.choice(&accepted).unwrap());
            let joined = match rng.u8(..3) {
                0 => format!("{one} and ({text} or {other})"),
                1 => format!("{one} or {text} and {other}"),
                _ => format!("{one} and not ({text})"),
            };
            assert_eq!(passing(&table, &joined), Ok(in_json(&joined)), "{joined}");
            telling += usize::from(!expected.is_empty());
            accepted.push(text);
        }
    }
    assert!(refused > 1000 && telling > 1000, "{refused} were refused, and {telling} let some pass");
}

#[test]
fn random_factors_stay_within_the_bounds_that_the_columns_give() {
    for mut rng in rounds(20) {
        let ((table, model), work) = (random_table(&mut rng, 200), Work::unlimited());
        let (columns, json) =
            (CatalogFields { table: &table, work: &work, now: NOW }, JsonFields::new(&model, &work, NOW));
        for text in ["1 + .stock / 7", "(.stock ?? 50) * -.sale", "0.5 ** (age(.added) / 3)", "2 ** .stock"] {
            let expression = parse("FACTOR", text.as_bytes(), &[]).unwrap();
            let [ours, theirs] =
                [Rule::new("", expression.clone(), &columns), Rule::new("", expression, &json)]
                    .map(Result::unwrap);
            let bounds = ours.range().unwrap();
            for id in model.keys().map(String::as_bytes) {
                let number = ours.number_of(id).unwrap();
                assert!(
                    number == theirs.number_of(id).unwrap()
                        && number.is_none_or(|number| bounds.contains(&number))
                );
            }
        }
    }
}
