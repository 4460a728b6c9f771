//! `BY` and `ALIKE`, against sorting and scoring every item.

use super::model::{Model, random_id, random_table};
use crate::catalog::{Alike, CatalogFields, Filter, Ordered};
use crate::expression::{Date, Number, parse};
use crate::list::{
    Bound, End, Filters, Passing, RankedList, Ranking, Rows, ScoreRange, Ties, TopN, find, go_on_if,
};
use crate::random::rounds;
use crate::work::Work;
use serde_json::Value;
use std::rc::Rc;

fn number_of(value: &Value) -> Number {
    match value {
        Value::String(date) => Number::Integer(Date::spelled_by(date.as_bytes()).unwrap().unix_millis()),
        Value::Bool(boolean) => Number::Integer((*boolean).into()),
        number => Number::spelled_by(number.to_string().as_bytes()).unwrap(),
    }
}

fn sorted<'a>(model: &'a Model, field: &str, is_ascending: bool, from: End) -> Vec<(&'a str, Number)> {
    let mut all: Vec<_> =
        model.iter().filter_map(|(id, item)| Some((&id[..], number_of(item.get(field)?)))).collect();
    all.sort_by(|(_, one), (_, other)| if is_ascending { one.compare(*other) } else { other.compare(*one) });
    if from == End::Bottom {
        all.reverse();
    }
    all
}

/// The rank of each entry of a sorted list.
fn ranks(all: &[(&str, Number)], ties: Ties) -> Vec<usize> {
    let mut ranks: Vec<usize> = Vec::new();
    for (position, (_, number)) in all.iter().enumerate() {
        let is_tied = position > 0 && all[position - 1].1.compare(*number).is_eq();
        ranks.push(match (ties, ranks.last()) {
            (Ties::Shared | Ties::Dense, Some(&last)) if is_tied => last,
            (Ties::Dense, Some(last)) => last + 1,
            _ => position,
        });
    }
    ranks
}

#[test]
fn random_pages_and_ranks_by_a_field_are_those_of_a_sorted_list() {
    for mut rng in rounds(40) {
        let writes = rng.choice([10, 300, 3000]).unwrap();
        let ((table, model), work) = (random_table(&mut rng, writes), Work::unlimited());
        let fields = CatalogFields { table: &table, work: &work, now: 0 };
        for _ in 0..60 {
            let (field, is_ascending) =
                (rng.choice(["price", "stock", "sale", "added"]).unwrap(), rng.bool());
            let from = if rng.bool() { End::Top } else { End::Bottom };
            let ranking =
                Ranking { from, ties: rng.choice([Ties::Position, Ties::Shared, Ties::Dense]).unwrap() };
            let (text, passes): (_, fn(&Value, &Value) -> bool) = match rng.u8(..4) {
                0 => (None, |_, _| true),
                1 => (Some(".stock > 0"), |stock, _| stock.as_i64() > Some(0)),
                2 => (Some(".brand == '7' and .stock >= 20"), |stock, brand| {
                    stock.as_i64() >= Some(20) && brand == "7"
                }),
                _ => (Some(".stock * 2 == 10"), |stock, _| stock == 5),
            };
            let filter = text
                .map(|text| Rc::new(Filter::new(parse("", text.as_bytes(), &[]).unwrap(), &fields).unwrap()));
            let mut filters = Filters::new(&work);
            filter.iter().for_each(|filter| filters.require(filter.clone(), true));
            let list =
                Ordered::new(&table, field.as_bytes(), is_ascending, filter.as_deref(), &work).unwrap();
            let least = (rng.u8(..4) == 0).then(|| rng.i32(..30).max(-5));
            let scores = ScoreRange {
                min: least.and_then(|least| Bound::parse(format!("({least}").as_bytes())),
                max: None,
            };

            let all = sorted(&model, field, is_ascending, from);
            let is_wanted = |&(id, number): &(&str, Number)| {
                let [stock, brand] =
                    ["stock", "brand"].map(|name| model[id].get(name).unwrap_or(&Value::Null));
                passes(stock, brand) && least.is_none_or(|least| number.as_real() > least.into())
            };
            let (within, wanted): (_, Vec<_>) = (rng.bool(), all.iter().copied().filter(is_wanted).collect());
            let counted = if within { &wanted } else { &all };
            let expected =
                counted.iter().zip(ranks(counted, ranking.ties)).filter(|(entry, _)| is_wanted(entry));
            let (offset, count) =
                (rng.usize(..=wanted.len() + 1) * usize::from(rng.bool()), rng.usize(1..40));
            let expected: Vec<_> =
                expected.map(|((id, _), rank)| (id.to_string(), rank)).skip(offset).take(count).collect();
            let mut page = Vec::new();
            let top = TopN { extent: count.into(), offset, ranking, scores, within, ignores_ranks: false };
            let read = top.read(&list, &filters).unwrap();
            read.each(|ranked| page.push((String::from_utf8_lossy(&ranked.entry.id).into(), ranked.rank)))
                .unwrap();
            assert_eq!(
                page, expected,
                "{field} {is_ascending} {ranking:?} {text:?} {least:?} {offset} {within}"
            );
            assert_eq!(Passing::new(&list, &filters, scores, ranking).unwrap().len(), Ok(wanted.len()));

            let id = random_id(&mut rng, writes / 2);
            let expected =
                all.iter().position(|(other, _)| *other == id).map(|at| ranks(&all, ranking.ties)[at]);
            assert_eq!(find(&list, id.as_bytes(), ranking).unwrap().map(|ranked| ranked.rank), expected);
        }
    }
}

fn values_of<'a>(model: &'a Model, id: &str, field: &str) -> &'a [Value] {
    match model[id].get(field) {
        Some(Value::Array(elements)) => elements,
        other => other.map_or(&[], std::slice::from_ref),
    }
}

#[test]
fn random_rows_of_alike_items_are_those_of_scoring_every_item() {
    for mut rng in rounds(40) {
        let ((table, model), work) = (random_table(&mut rng, 400), Work::unlimited());
        for seed in rng.choose_multiple(model.keys(), 10) {
            let count = rng.usize(1..4);
            let fields = rng.choose_multiple(["brand", "tags", "stock", "sale", "added", "price"], count);
            let (mut weights, mut expected) = (Vec::new(), Vec::new());
            for field in &fields {
                for value in values_of(&model, seed, field) {
                    let holders: Vec<_> =
                        model.keys().filter(|id| values_of(&model, id, field).contains(value)).collect();
                    weights.push((libm::log1p(model.len() as f64 / holders.len() as f64), holders));
                }
            }
            weights.sort_by(|one, other| other.0.total_cmp(&one.0));
            for id in model.keys().filter(|&id| id != seed) {
                let score: f64 = weights
                    .iter()
                    .filter(|(_, holders)| holders.contains(&id))
                    .map(|(weight, _)| weight)
                    .sum();
                expected.extend((score > 0.0).then(|| (id.clone(), score)));
            }
            expected.sort_by(|one, other| other.1.total_cmp(&one.1));

            let mut row = Vec::new();
            let mut read = |list: &dyn RankedList| {
                list.scan(End::Top, 0, &mut |entry| {
                    row.push((
                        String::from_utf8_lossy(&entry.id).into(),
                        entry.score.first_column().unwrap(),
                    ));
                    go_on_if(true)
                })
            };
            let alike = Alike::new(&table, fields.join(",").as_bytes(), &work).unwrap();
            assert_eq!(alike.read_row(seed.as_bytes(), &mut read), Ok(true));
            assert_eq!(row, expected, "{seed} {fields:?}");
        }
    }
}
