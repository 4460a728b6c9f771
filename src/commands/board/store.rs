//! `RECO.BOARD.STORE`, which stores the union or the intersection of boards and sorted sets.

use crate::commands::write::{Replication, Write, integer_argument};
use crate::keys::ScoresKey;
use crate::types::BoardType;
use reco_base::error::{Result, fail};
use reco_base::time::Clock;
use reco_core::board::{Aggregate, AnyBoard, Board, Combination, Standings};
use reco_core::list::{End, RankedList, go_on_if};
use reco_server::{Access, Args, Call, OwnedText, SharedKey, Text, WritableKey};

/// The arguments of `RECO.BOARD.STORE`.
struct Storing<'a> {
    destination: &'a Text,
    sources: Vec<&'a Text>,
    weights: Vec<f64>,
    aggregate: Aggregate,
    is_intersection: bool,
    as_sorted_set: bool,
    /// The time in Unix milliseconds at which fading scores are read for a sorted set, if `AT` gives one. A primary
    /// also adds it for a periodic source, so that replicas read the same period.
    at: Option<i64>,
}

impl<'a> Storing<'a> {
    fn parse(call: &Call, args: &mut Args<'a>) -> Result<Self> {
        let destination = args.key("destination", Access::Write)?;
        let count = args.integer("count", 1..=i32::MAX as usize)?;
        let source = |_| args.key("each key that count promises", Access::Read);
        let mut store = Self {
            destination,
            sources: (0..count).map(source).collect::<Result<_>>()?,
            weights: vec![1.0; count],
            aggregate: Aggregate::Sum,
            is_intersection: false,
            as_sorted_set: false,
            at: None,
        };
        while args.more() {
            if args.option("WEIGHTS")? {
                for weight in &mut store.weights {
                    *weight =
                        args.number("WEIGHTS, once for each key,", "a finite number", f64::is_finite)?;
                }
            } else if args.option("AGGREGATE")? {
                store.aggregate = args.choice("AGGREGATE", &Aggregate::CHOICES)?;
            } else if args.option("INTER")? {
                store.is_intersection = true;
            } else if args.option("ZSET")? {
                store.as_sorted_set = true;
            } else if args.option("AT")? {
                store.at = Some(call.take_time(args, "AT")?);
            } else {
                return Err(args.unexpected());
            }
        }
        if store.at.is_some() && !store.as_sorted_set && !call.is_replayed() {
            fail!("AT is only for ZSET");
        }
        Ok(store)
    }

    /// Combines the open sources into a new board. Gives `None` if the result is empty and no source is a board. Such a
    /// result would have only the default settings, which a later `STORE` that reads it might inherit.
    fn combine(&self, keys: &[SharedKey], time: i64) -> Result<Option<Board>> {
        let sources = keys
            .iter()
            .map(|key| ScoresKey::of(key, "RECO.BOARD.STORE", time))
            .collect::<Result<Vec<_>>>()?;
        let combination = Combination {
            sources: sources.iter().map(ScoresKey::scores).zip(self.weights.iter().copied()).collect(),
            aggregate: self.aggregate,
            is_intersection: self.is_intersection,
        };
        let mut settings = combination.shared_settings()?;
        if self.as_sorted_set {
            if settings.descends.len() > 1 {
                fail!("ZSET needs boards of one column");
            }
            settings.cap = None;
        }
        let has_a_board = combination.has_a_board();
        let board = combination.into_board(settings)?;
        Ok(if has_a_board || board.len() > 0 { Some(board) } else { None })
    }
}

/// Adds a board's members to the sorted set under `key`, with their scores as they are at the given time.
fn copy_to_sorted_set(board: &Board, unix_millis: i64, key: &mut WritableKey) -> Result<()> {
    let standings = Standings::reproducible(board, unix_millis);
    // The server looks for a new member's place from the lowest score up, so the highest go in first.
    let highest = if standings.higher_is_better() { End::Top } else { End::Bottom };
    standings.scan(highest, 0, &mut |entry| {
        key.add_member(&entry.id, entry.score.first_column().unwrap_or_default());
        go_on_if(true)
    })
}

/// `RECO.BOARD.STORE destination count key… [WEIGHTS w…] [AGGREGATE SUM|BEST] [INTER] [ZSET] [AT unix_ms]`
pub fn store(call: &mut Call) -> Result<()> {
    let storing = call.parse(|args| Storing::parse(call, args))?;
    let at = storing.at.unwrap_or_else(reco_server::unix_millis);
    let keys: Vec<_> = storing.sources.iter().map(|name| call.read(name)).collect();
    let has_periods = keys.iter().any(|key| key.value::<BoardType>().and_then(AnyBoard::periodic).is_some());
    if has_periods && storing.at.is_some() && !call.is_replayed() {
        fail!("AT is only for trending boards; a board with EVERY is read as it is now");
    }
    let board = storing.combine(&keys, at)?;
    drop(keys);
    let len = board.as_ref().map_or(0, Board::len);
    let fades = board.as_ref().is_some_and(|board| board.settings().half_life_millis.is_some());
    let needs_the_clock = (has_periods || (fades && storing.as_sorted_set)) && storing.at.is_none();

    let replication = if needs_the_clock {
        Replication::WithMore(c"RECO.BOARD.STORE", vec![OwnedText::new("AT"), integer_argument(at)])
    } else {
        Replication::Verbatim
    };
    Write::new(storing.destination, c"reco.board.store").replace::<AnyBoard>(call, replication, |key| {
        match board {
            Some(board) if storing.as_sorted_set => copy_to_sorted_set(&board, at, key)?,
            Some(board) => key.set_value::<BoardType>(AnyBoard::Plain(board)),
            None => {}
        }
        Ok(())
    })?;
    call.reply(len)
}
