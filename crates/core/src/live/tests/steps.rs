//! Lets tests teach a live index an event, and read a row, with plain strings as ids.

use crate::list::{End, Rows, go_on_if};
use crate::live::{Event, LiveIndex};

pub fn add(index: &mut LiveIndex, item: &str, seeds: &[&str], weight: f64, at: i64) -> usize {
    let seeds = seeds.iter().map(|seed| seed.as_bytes());
    let event = Event::new(item.as_bytes(), seeds, weight, |id| index.keeps_out(id)).unwrap();
    index.learn(&event, at)
}

pub fn row(index: &LiveIndex, id: &str) -> Vec<(String, f64)> {
    let mut entries = Vec::new();
    let read = index.read_row(id.as_bytes(), &mut |row| {
        row.scan(End::Top, 0, &mut |entry| {
            entries.push((String::from_utf8_lossy(&entry.id).into(), entry.score.first_column().unwrap()));
            go_on_if(true)
        })
    });
    assert_eq!(read.unwrap(), !entries.is_empty());
    entries
}

pub fn ids(index: &LiveIndex, id: &str) -> Vec<String> {
    row(index, id).into_iter().map(|(id, _)| id).collect()
}
