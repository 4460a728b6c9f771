//! Nine generated index files of the usual size: six-digit ids, chosen uniformly, and four decimals.

use crate::support::{Client, Server};
use std::fs::File;
use std::io::{BufWriter, Write};

pub const DATE: &str = "20260101";
pub const ITEMS: usize = 50_000;

pub struct IndexFile {
    pub stem: &'static str,
    pub row_prefix: &'static str,
    pub rows: usize,
    pub days: usize,
}

const fn file(stem: &'static str, row_prefix: &'static str, rows: usize, days: usize) -> IndexFile {
    IndexFile { stem, row_prefix, rows, days }
}

pub const FILES: [IndexFile; 9] = [
    file("i2i_swing", "item:similar:swing:", ITEMS, 7),
    file("i2i_session_w2v", "item:similar:w2v:", ITEMS, 7),
    file("i2i_deepwalk", "item:similar:deepwalk:", ITEMS, 7),
    file("i2i_content_name", "item:similar:content_name:", ITEMS, 30),
    file("i2i_content_pic", "item:similar:content_pic:", ITEMS, 30),
    file("interest_aggregation_hot", "interest:hot:", 10_000, 3),
    file("interest_aggregation_cart", "interest:cart:", 10_000, 3),
    file("interest_aggregation_new", "interest:new:", 5_000, 3),
    file("interest_aggregation_global", "interest:global:", 10_000, 7),
];

pub fn item(number: usize) -> usize {
    100_000 + number
}

impl IndexFile {
    pub fn name(&self, date: &str) -> String {
        format!("{}_{date}.txt", self.stem)
    }

    /// Writes the file with `scale` times the rows and the items, and gives its size.
    pub fn write(&self, server: &Server, date: &str, scale: usize) -> u64 {
        let path = server.file(&self.name(date));
        let mut out = BufWriter::new(File::create(&path).unwrap());
        let mut rng = fastrand::Rng::with_seed(crc32fast::hash(self.name(date).as_bytes()).into());
        let is_i2i = self.stem.starts_with("i2i");
        for row in 0..self.rows * scale {
            let mut ids = Vec::new();
            while ids.len() < if is_i2i { 30 } else { 150 } {
                let id = item(rng.usize(..ITEMS * scale));
                ids.extend((!ids.contains(&id)).then_some(id));
            }
            let mut scores: Vec<_> = (0..30).map(|_| rng.u32(1..10_000)).collect();
            scores.sort_unstable_by(|a, b| b.cmp(a));
            if is_i2i {
                write!(out, "{}\tProduct number {row}\t", item(row))
            } else {
                write!(out, "category:{row}\t")
            }
            .unwrap();
            for (at, id) in ids.iter().enumerate() {
                let end = if at + 1 == ids.len() { '\n' } else { ',' };
                if is_i2i { write!(out, "{id}:0.{:04}{end}", scores[at]) } else { write!(out, "{id}{end}") }
                    .unwrap();
            }
        }
        out.into_inner().unwrap().sync_all().unwrap();
        path.metadata().unwrap().len()
    }
}

pub fn write_all(server: &Server, date: &str, scale: usize) -> u64 {
    FILES.iter().map(|file| file.write(server, date, scale)).sum()
}

/// Gives each row of a loaded i2i index a sorted set, `z:INDEX:ITEM`.
pub fn copy_to_sorted_sets(client: &mut Client, index: &str) {
    let rows = client.run_all((0..ITEMS).map(|number| format!("GET item:similar:{index}:{}", item(number))));
    client.run_all(rows.iter().enumerate().map(|(number, row)| {
        let row: Vec<(u64, f64)> = serde_json::from_str(row.as_str().unwrap()).unwrap();
        let members: String = row.iter().map(|(id, score)| format!("{score} {id} ")).collect();
        format!("ZADD z:{index}:{} {members}", item(number))
    }));
}
