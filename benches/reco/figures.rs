//! The measured rows. Each server's are kept in `target/bench`, and joined there into tables and a chart.

use crate::measure::{median, percentile};
use serde::{Deserialize, Serialize};
use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::sync::Mutex;

const DIRECTORY: &str = "target/bench";

#[derive(Serialize, Deserialize)]
enum Beside {
    Nothing,
    /// Another way to do the same work.
    Baseline(f64),
    /// What the figure is a multiple of, such as the same work at a smaller size.
    Reference(f64),
}

#[derive(Serialize, Deserialize)]
pub struct Row {
    pub what: String,
    ours: f64,
    beside: Beside,
    /// In percent: half the range of the middle half of the rounds' ratios, or of their figures.
    spread: Option<f64>,
    unit: String,
}

/// One measurement, or one for each round.
pub trait Figure {
    fn rounds(&self) -> Vec<f64>;
}

impl Figure for f64 {
    fn rounds(&self) -> Vec<f64> {
        vec![*self]
    }
}

impl Figure for &Vec<f64> {
    fn rounds(&self) -> Vec<f64> {
        self.to_vec()
    }
}

/// Rounds that were taken in turn make a ratio each. A single figure stands beside every round.
fn spread(ours: &[f64], beside: &[f64]) -> Option<f64> {
    if ours.len() < 3 {
        return None;
    }
    let mut ratios: Vec<_> =
        ours.iter().zip(beside.iter().cycle()).map(|(ours, other)| ours / other).collect();
    let [low, middle, high] = [0.25, 0.5, 0.75].map(|share| percentile(&mut ratios, share));
    Some(50.0 * (high - low) / middle)
}

impl Row {
    /// Above 1 if Reco does better than the baseline.
    pub fn gain(&self) -> Option<f64> {
        if let Beside::Baseline(baseline) = self.beside { Some(baseline / self.ours) } else { None }
    }

    fn cell(&self) -> String {
        let (ours, unit) = (rounded(self.ours), &self.unit);
        let spread = self.spread.map_or(String::new(), |spread| format!(" ±{spread:.0}%"));
        match self.beside {
            Beside::Nothing => format!("{ours} {unit}{spread}"),
            Beside::Baseline(other) => {
                format!("**{}×**{spread} {ours} / {} {unit}", rounded(other / self.ours), rounded(other))
            }
            Beside::Reference(other) => {
                format!("{ours} / {} {unit} = {}{spread}", rounded(other), rounded(self.ours / other))
            }
        }
    }
}

/// To three digits, or to a whole number.
pub fn rounded(value: f64) -> String {
    let decimals = if value < 10.0 { 2 } else { usize::from(value < 100.0) };
    format!("{value:.decimals$}")
}

static ROWS: Mutex<Vec<Row>> = Mutex::new(Vec::new());

fn add(what: &str, ours: Vec<f64>, beside: Vec<f64>, kind: fn(f64) -> Beside, unit: &str) {
    let spread = spread(&ours, &beside);
    let row = Row {
        what: what.into(),
        ours: median(ours),
        beside: kind(median(beside)),
        spread,
        unit: unit.into(),
    };
    println!("| {what} | {} |", row.cell());
    ROWS.lock().unwrap().push(row);
}

/// A row in which less is better.
pub fn compare(what: &str, ours: impl Figure, baseline: impl Figure, unit: &str) {
    add(what, ours.rounds(), baseline.rounds(), Beside::Baseline, unit);
}

pub fn relate(what: &str, value: impl Figure, reference: impl Figure, unit: &str) {
    add(what, value.rounds(), reference.rounds(), Beside::Reference, unit);
}

pub fn state(what: &str, value: impl Figure, unit: &str) {
    add(what, value.rounds(), vec![1.0], |_| Beside::Nothing, unit);
}

/// Keeps the rows measured since the last call, in place of that section's earlier ones.
pub fn save(server: &str, section: &str) {
    let directory = Path::new(DIRECTORY).join(server);
    fs::create_dir_all(&directory).unwrap();
    let rows = std::mem::take(&mut *ROWS.lock().unwrap());
    fs::write(directory.join(section), serde_json::to_vec(&rows).unwrap()).unwrap();
}

/// One kind of work, with its row on each server that it was measured on.
pub type Line = Vec<Option<Row>>;

pub fn first(line: &Line) -> &Row {
    line.iter().flatten().next().unwrap()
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
    fs::write(format!("{DIRECTORY}/chart.svg"), crate::chart::draw(&servers, &sections)).unwrap();
    println!("\nThe latest figures of each server are in {DIRECTORY}/tables.md and {DIRECTORY}/chart.svg.");
}
