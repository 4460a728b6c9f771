//! Reads a board's settings, its members and its periods.

use super::browser::Browser;
use crate::connection::{Refusal, RefusalKind, reply};
use crate::datasets::{Dataset, DatasetKind, ShopKey};
use anyhow::Result;
use jiff::{Timestamp, ZonedDateTime};
use reco_core::board::{Calendar, Every, zone_named};
use redis::{Cmd, cmd};
use serde::Deserialize;
use serde_json::Value;

/// What `RECO.INFO` says of a board, or of its first copy.
#[derive(Debug, Deserialize)]
pub struct Board {
    /// The key that is read.
    #[serde(skip)]
    key: String,
    pub members: u64,
    /// The direction of each column, as in `DESC,ASC`.
    pub order: String,
    pub cap: Option<u64>,
    /// The half-life in seconds.
    pub halflife: Option<f64>,
    /// The length of a period: `DAY`, `WEEK`, `MONTH` or a number of seconds. `None` unless the board is periodic.
    pub every: Option<String>,
    pub zone: Option<String>,
    /// How many periods a read covers.
    pub window: Option<usize>,
    /// How many past periods are kept.
    pub history: Option<usize>,
    period_start: Option<i64>,
}

/// One period of a periodic board.
#[derive(Debug)]
pub struct Period {
    /// How many periods it is before the current one.
    pub ago: usize,
    pub every: Every,
    /// Its first moment, in the board's time zone.
    pub start: ZonedDateTime,
}

/// One member's place on a board.
#[derive(Debug, PartialEq)]
pub struct Standing {
    pub member: String,
    /// The score in each column, as the server spells it.
    pub scores: Vec<String>,
    /// The place, counted from 0. Members with equal scores share one.
    pub rank: u64,
}

fn columns_of(score: Value) -> Vec<String> {
    match score {
        Value::Array(columns) => columns.into_iter().flat_map(columns_of).collect(),
        Value::String(text) => vec![text],
        number => vec![number.to_string()],
    }
}

impl Board {
    /// The periods that the board keeps, with the current one first. There are none unless it is periodic.
    pub fn periods(&self) -> Result<Vec<Period>> {
        let (Some(every), Some(zone), Some(start)) = (&self.every, &self.zone, self.period_start) else {
            return Ok(Vec::new());
        };
        let every = match every.as_str() {
            "DAY" => Every::Day,
            "WEEK" => Every::Week,
            "MONTH" => Every::Month,
            seconds => Every::Seconds(seconds.parse()?),
        };
        let calendar = Calendar { every, zone: zone_named(zone)? };
        let current = calendar.period_of(start);
        let period = |ago: usize| {
            let start = Timestamp::from_millisecond(calendar.dated(current - ago as i64).start)?;
            Ok(Period { ago, every, start: start.to_zoned_datetime(calendar.zone.clone()) })
        };
        // No period began before 1970.
        (0..=self.history.unwrap_or(0)).take_while(|&ago| ago as i64 <= current).map(period).collect()
    }
}

impl Browser {
    pub fn board(&mut self, board: &Dataset) -> Result<Board> {
        let key = &board.parts[0].key;
        Ok(Board { key: key.clone(), ..reply::json(self.ask(key, cmd("RECO.INFO").arg(key).arg("JSON"))?)? })
    }

    /// Counts the members of a board, or of its largest copy.
    pub fn most_members(&mut self, board: &Dataset) -> Result<u64> {
        board.differing_copies().iter().try_fold(0, |most, copy| Ok(most.max(self.board(copy)?.members)))
    }

    /// The boards that these shops count in or have as sources, sorted by key. A key that the user may not read is
    /// left out.
    pub fn boards_of(&mut self, shops: &[ShopKey]) -> Result<Vec<Dataset>> {
        let mut boards = Vec::new();
        for key in shops.iter().flat_map(ShopKey::named_keys) {
            match self.find(&key) {
                Ok(found) => boards.extend(found.filter(|dataset| dataset.kind() == DatasetKind::Board)),
                Err(error) => match Refusal::kind_of(&error) {
                    Some(RefusalKind::WrongType | RefusalKind::NoPermission) => {}
                    _ => return Err(error),
                },
            }
        }
        boards.sort_by(|one, other| one.key.cmp(&other.key));
        boards.dedup_by(|one, other| one.key == other.key);
        Ok(boards)
    }

    fn standings(&mut self, board: &Board, call: &mut Cmd, ago: Option<usize>) -> Result<Vec<Standing>> {
        call.arg(ago.map(|ago| ("AGO", ago)));
        let entries: Vec<(String, Value, u64)> = reply::plain(self.ask(&board.key, call)?)?;
        let standing = |(member, score, rank)| Standing { member, scores: columns_of(score), rank };
        Ok(entries.into_iter().map(standing).collect())
    }

    /// Reads `count` members after the first `skip`. `ago` picks one period, in place of what a read sees.
    pub fn top(
        &mut self,
        board: &Board,
        ago: Option<usize>,
        skip: usize,
        count: usize,
    ) -> Result<Vec<Standing>> {
        let mut call = cmd("RECO.TOPN");
        call.arg(&board.key).arg(count).arg("OFFSET").arg(skip).arg(&["WITHRANKS", "SHARED"]);
        self.standings(board, &mut call, ago)
    }

    /// Reads a member with `each_side` neighbours above and below. The list is empty if the board lacks the member.
    pub fn around(
        &mut self,
        board: &Board,
        ago: Option<usize>,
        member: &str,
        each_side: usize,
    ) -> Result<Vec<Standing>> {
        let mut call = cmd("RECO.AROUND");
        call.arg(&board.key).arg(member).arg(each_side).arg(&["SHARED", "FILL"]);
        self.standings(board, &mut call, ago)
    }
}
