//! Keeps each server's rows in `target/bench`, and joins them there into tables and a chart.

use crate::chart::draw;
use crate::figures::{Line, Row, first, take_rows};
use std::fmt::Write;
use std::fs;
use std::path::Path;

const DIRECTORY: &str = "target/bench";

/// Keeps the rows measured since the last call, in place of that section's earlier ones.
pub fn save(server: &str, section: &str) {
    let directory = Path::new(DIRECTORY).join(server);
    fs::create_dir_all(&directory).unwrap();
    fs::write(directory.join(section), serde_json::to_vec(&take_rows()).unwrap()).unwrap();
}

/// Rows are matched by their places, since a label can name the baseline that won.
fn lines(servers: &[String], section: &str) -> Vec<Line> {
    let read = |server: &String| {
        let saved = fs::read(Path::new(DIRECTORY).join(server).join(section));
        saved.map_or(Vec::new(), |json| serde_json::from_slice::<Vec<Row>>(&json).unwrap()).into_iter()
    };
    let mut columns: Vec<_> = servers.iter().map(read).collect();
    let next = || {
        Some(columns.iter_mut().map(Iterator::next).collect::<Line>())
            .filter(|line| line.iter().any(Option::is_some))
    };
    std::iter::from_fn(next).collect()
}

pub fn publish(sections: &[&str]) {
    let entries = fs::read_dir(DIRECTORY).unwrap().flatten().filter(|entry| entry.path().is_dir());
    let mut servers: Vec<String> = entries.map(|entry| entry.file_name().to_string_lossy().into()).collect();
    servers.sort();
    let sections: Vec<_> = sections.iter().map(|&section| (section, lines(&servers, section))).collect();
    let mut tables = String::new();
    for (section, lines) in &sections {
        writeln!(tables, "\n| {section} | {} |\n|---|{}", servers.join(" | "), "---|".repeat(servers.len()))
            .unwrap();
        for line in lines {
            let cells: Vec<_> =
                line.iter().map(|row| row.as_ref().map_or(String::new(), Row::cell)).collect();
            writeln!(tables, "| {} | {} |", first(line).what, cells.join(" | ")).unwrap();
        }
    }
    fs::write(format!("{DIRECTORY}/tables.md"), tables).unwrap();
    fs::write(format!("{DIRECTORY}/chart.svg"), draw(&servers, &sections)).unwrap();
    println!("\nThe latest figures of each server are in {DIRECTORY}/tables.md and {DIRECTORY}/chart.svg.");
}
