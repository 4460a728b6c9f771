//! The keys that a shop's events go into: the live indexes under `learn`, and the boards under `count`.

use super::table::{Node, Table};
use crate::board::{self, AnyBoard, Board, Every, MOST_PERIODS, Periodic, Schedule};
use crate::expression::DAY_MILLIS;
use crate::live::{self, LiveIndex, WEIGHTS};
use reco_base::error::{Result, fail, quoted};
use reco_base::time::UNITS;

/// A window is cut into at least this many periods, so that it loses only a small part at each turn.
const FEWEST_PERIODS: u64 = 6;

/// A live index that a shop's events teach.
pub struct Learner {
    pub key: String,
    pub place: String,
    /// What each of the shop's events teaches, in their order. With 0 it teaches nothing.
    pub weights: Vec<f64>,
    /// For each of the shop's events, whether its items in the visit are seeds.
    pub is_seed: Vec<bool>,
    pub half_life_millis: Option<i64>,
}

/// A board on which a shop's events are counted.
pub struct Counter {
    pub key: String,
    pub place: String,
    /// What each of the shop's events adds to its item, in their order.
    pub weights: Vec<f64>,
    pub span: Span,
}

/// For how long a board counts an event.
#[derive(Clone)]
pub enum Span {
    AllTime,
    /// The event fades, with this half-life in milliseconds.
    HalfLife(i64),
    Window(Schedule),
}

/// Gives the position of an event among the shop's `events`.
pub fn require_event(name: &[u8], events: &[String]) -> Result<usize> {
    let Some(position) = events.iter().position(|event| event.as_bytes() == name) else {
        fail!("unknown event {}; the shop's events are {}", quoted(name), events.join(", "));
    };
    Ok(position)
}

/// Does what [`require_event`] does for a name in the setting `node`, whose place an error then has.
pub fn position_of_event(name: &str, events: &[String], node: &Node) -> Result<usize> {
    require_event(name.as_bytes(), events).map_err(|error| node.fault(error.message))
}

fn read_weights(table: &Table, events: &[String]) -> Result<Vec<f64>> {
    let node = table.require("weights")?;
    let mut weights = vec![0.0; events.len()];
    for (event, weight) in node.entries(usize::MAX)? {
        let is_valid = |weight| weight == 0.0 || WEIGHTS.contains(&weight);
        weights[position_of_event(event, events, &node)?] =
            weight.number("0, or from 1e-9 to 1e9", is_valid)?;
    }
    if weights.iter().all(|&weight| weight == 0.0) {
        return Err(node.fault("it must give at least one event a weight"));
    }
    Ok(weights)
}

impl Learner {
    pub(super) fn read(key: &str, node: &Node, events: &[String]) -> Result<Self> {
        let table = node.table(&["weights", "from", "halflife"])?;
        let mut is_seed = vec![true; events.len()];
        if let Some(from) = table.get("from") {
            is_seed.fill(false);
            for event in from.texts(events.len())? {
                is_seed[position_of_event(event, events, &from)?] = true;
            }
            if !is_seed.contains(&true) {
                return Err(from.fault("it must name at least one event"));
            }
        }
        Ok(Self {
            key: node.require_key(key)?.into(),
            place: node.place.clone(),
            weights: read_weights(&table, events)?,
            is_seed,
            half_life_millis: table.optional("halflife", Node::millis)?,
        })
    }

    pub fn new_index(&self) -> LiveIndex {
        LiveIndex::new(live::Settings { half_life_millis: self.half_life_millis, ..Default::default() })
    }

    /// Fails if the definition asks for a half-life that the existing index does not have.
    pub fn require_as_defined(&self, index: &LiveIndex) -> Result<()> {
        if self.half_life_millis.is_some_and(|millis| index.settings().half_life_millis != Some(millis)) {
            fail!("the live index exists without this half-life; delete it, or learn under another key");
        }
        Ok(())
    }
}

/// Cuts a window into days, hours, minutes or seconds, whichever is the longest that gives enough periods.
fn schedule_of_window(node: &Node) -> Result<Schedule> {
    let seconds = node.millis()? as u64 / 1000;
    let fits = |unit: &u64| seconds.is_multiple_of(*unit) && seconds / unit >= FEWEST_PERIODS;
    let unit = UNITS.iter().map(|&(_, unit)| unit).find(fits).unwrap_or(1);
    let window = (seconds / unit) as usize;
    if window > MOST_PERIODS {
        return Err(
            node.fault(format!("it must be at most {MOST_PERIODS} whole days, hours, minutes or seconds"))
        );
    }
    let every = if 1000 * unit == DAY_MILLIS as u64 { Every::Day } else { Every::Seconds(unit as u32) };
    Ok(Schedule {
        every,
        zone: None,
        window,
        aggregate: Default::default(),
        history: Schedule::usual_history(window),
    })
}

/// The seconds that a schedule's window covers, or `None` for months, which differ in length.
fn seconds_covered(schedule: &Schedule) -> Option<u64> {
    let day = DAY_MILLIS as u64 / 1000;
    let period = match schedule.every {
        Every::Seconds(seconds) => seconds.into(),
        Every::Day => day,
        Every::Week => 7 * day,
        Every::Month => return None,
    };
    Some(period * schedule.window as u64)
}

impl Span {
    /// The length of the window, if there is one.
    pub fn window_millis(&self) -> Option<i64> {
        let Self::Window(schedule) = self else { return None };
        Some(1000 * seconds_covered(schedule)? as i64)
    }
}

impl Counter {
    pub(super) fn read(key: &str, node: &Node, events: &[String]) -> Result<Self> {
        let table = node.table(&["weights", "window", "halflife"])?;
        let span = match (
            table.optional("window", schedule_of_window)?,
            table.optional("halflife", Node::millis)?,
        ) {
            (None, None) => Span::AllTime,
            (Some(schedule), None) => Span::Window(schedule),
            (None, Some(millis)) => Span::HalfLife(millis),
            (Some(_), Some(_)) => return Err(node.fault("window and halflife cannot be used together")),
        };
        let weights = read_weights(&table, events)?;
        Ok(Self { key: node.require_key(key)?.into(), place: node.place.clone(), weights, span })
    }

    fn half_life_millis(&self) -> Option<i64> {
        if let Span::HalfLife(millis) = self.span { Some(millis) } else { None }
    }

    pub fn new_board(&self) -> Result<AnyBoard> {
        let settings = board::Settings { half_life_millis: self.half_life_millis(), ..Default::default() };
        Ok(match &self.span {
            Span::Window(schedule) => AnyBoard::Periodic(Periodic::new(settings, schedule.clone())?.into()),
            Span::AllTime | Span::HalfLife(_) => AnyBoard::Plain(Board::new(settings)?),
        })
    }

    /// Fails unless events can be added to this board. No addition to a board that passes can fail.
    pub fn require_usable(&self, board: &AnyBoard) -> Result<()> {
        let board::Settings { descends, is_integer, cap, .. } = board.settings();
        if descends != &[true] || *is_integer || cap.is_some() {
            fail!("the board {} must have one descending column, and neither INT nor CAP", quoted(&self.key));
        }
        Ok(())
    }

    /// Fails unless the existing board is usable, and counts for as long as the definition says. A window may be cut
    /// into other periods, or follow a time zone.
    pub fn require_as_defined(&self, board: &AnyBoard) -> Result<()> {
        self.require_usable(board)?;
        let has_the_window = match (&self.span, board.periodic()) {
            (Span::Window(own), Some(board)) => seconds_covered(own) == seconds_covered(&board.schedule),
            (Span::Window(_), None) | (_, Some(_)) => false,
            (_, None) => true,
        };
        if !has_the_window || board.settings().half_life_millis != self.half_life_millis() {
            fail!("the board exists with another window or half-life; delete it, or count under another key");
        }
        Ok(())
    }
}
