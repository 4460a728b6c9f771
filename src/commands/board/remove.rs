//! `RECO.BOARD.REM` and `RECO.BOARD.REMRANGE`, which remove members by name, or by a range of ranks or scores.

use crate::commands::bounds::take_bound;
use crate::commands::write::{Outcome, Replication, Write, integer_argument};
use reco_base::error::Result;
use reco_core::board::{AnyBoard, Board, Standings};
use reco_core::list::{ScoreRange, SortedList};
use reco_server::{Access, Args, Call, OwnedText, unix_millis};
use std::ops::Range;

/// `RECO.BOARD.REM key member…`
pub fn remove(call: &mut Call) -> Result<()> {
    let (name, members) = call.parse(|args| Ok((args.key("key", Access::Write)?, args.rest())))?;
    let removed = Write::new(name, c"reco.board.rem").to_existing(call, |board: &mut AnyBoard| {
        let (mut removed, mut has_changed) = (0_usize, false);
        for member in members {
            let was_seen = match board {
                AnyBoard::Plain(board) => board.remove(member.bytes()).then_some(true),
                AnyBoard::Periodic(board) => board.remove(member.bytes(), unix_millis()),
            };
            has_changed |= was_seen.is_some();
            removed += usize::from(was_seen == Some(true));
        }
        Ok(Outcome::changed_if(has_changed, removed))
    })?;
    call.reply(removed.unwrap_or(0))
}

/// The range of members that `RECO.BOARD.REMRANGE` removes.
enum RangeToRemove {
    /// The first and the last rank, both included. A negative rank counts from the bottom, where -1 is the last.
    Ranks(i64, i64),
    Scores(ScoreRange),
}

impl RangeToRemove {
    fn parse(args: &mut Args) -> Result<Self> {
        if args.choice("the kind of range", &[("RANK", true), ("SCORE", false)])? {
            let any = i64::MIN..=i64::MAX;
            return Ok(Self::Ranks(args.integer("start", any.clone())?, args.integer("stop", any)?));
        }
        Ok(Self::Scores(ScoreRange {
            min: Some(take_bound(args, "min")?),
            max: Some(take_bound(args, "max")?),
        }))
    }

    /// The positions, from the top, of the board's members that are in the range.
    fn positions(&self, board: &Board) -> Result<Range<usize>> {
        let len = board.len() as i64;
        let from_top = |rank: i64| if rank < 0 { rank + len } else { rank };
        match *self {
            Self::Scores(scores) => Standings::new(board, unix_millis).positions_of(scores),
            Self::Ranks(start, stop) => {
                let start = from_top(start).clamp(0, len);
                Ok(start as usize..from_top(stop).saturating_add(1).clamp(start, len) as usize)
            }
        }
    }
}

/// `RECO.BOARD.REMRANGE key (RANK start stop | SCORE min max)`
pub fn remove_range(call: &mut Call) -> Result<()> {
    let (name, range) =
        call.parse(|args| Ok((args.key("key", Access::Write)?, RangeToRemove::parse(args)?)))?;
    let removed = Write::new(name, c"reco.board.remrange").to_existing(call, |board: &mut AnyBoard| {
        let now = unix_millis();
        let positions = range.positions(&board.shown(|| now))?;
        if positions.is_empty() {
            return Ok(Outcome::unchanged(0));
        }
        match board {
            AnyBoard::Plain(board) => board.remove_positions(positions.clone()),
            AnyBoard::Periodic(board) => {
                let record = board.remove_positions(positions.clone(), now);
                return Ok(Outcome::changed(positions.len(), Replication::Record(record)));
            }
        }
        // Replicas are sent the ranks, because the scores of a trending board depend on the clock.
        let ranks = vec![
            OwnedText::new("RANK"),
            integer_argument(positions.start),
            integer_argument(positions.end - 1),
        ];
        Ok(Outcome::changed(positions.len(), Replication::Rewritten(c"RECO.BOARD.REMRANGE", ranks)))
    })?;
    call.reply(removed.unwrap_or(0))
}
