//! The measured rows: how each is made from its rounds, and how it is printed.

use crate::measure::{median, percentile};
use serde::{Deserialize, Serialize};
use std::sync::Mutex;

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

    pub fn cell(&self) -> String {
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

/// Takes the rows that were measured since the last call.
pub fn take_rows() -> Vec<Row> {
    std::mem::take(&mut *ROWS.lock().unwrap())
}

/// One kind of work, with its row on each server that it was measured on.
pub type Line = Vec<Option<Row>>;

pub fn first(line: &Line) -> &Row {
    line.iter().flatten().next().unwrap()
}
