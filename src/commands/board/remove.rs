//! `RECO.BOARD.REM` and `RECO.BOARD.REMRANGE`.

use crate::commands::bounds::take_bound;
use crate::types::{BoardType, value_of};
use reco_base::error::Result;
use reco_core::board::{Board, Standings};
use reco_core::list::{ScoreRange, SortedList};
use reco_server::{Access, Args, Call, OwnedText};
use std::ops::Range;

/// `RECO.BOARD.REM key member…`
pub fn remove(call: &mut Call) -> Result<()> {
    let (name, members) = call.parse(|args| Ok((args.key("key", Access::Write)?, args.rest())))?;
    let mut key = call.write(name);
    value_of::<BoardType>(&key, "a board")?;
    let mut removed = 0_usize;
    if let Some(board) = key.value_mut::<BoardType>() {
        for member in members {
            removed += usize::from(board.remove(member.bytes()));
        }
    }
    drop(key);
    if removed > 0 {
        call.replicator().replicate_verbatim();
        call.announce(c"reco.board.rem", name);
    }
    call.reply(removed)
}

enum Doomed {
    /// Both are included, and a negative one counts from the bottom.
    Ranks(i64, i64),
    Scores(ScoreRange),
}

impl Doomed {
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

    fn positions(&self, board: &Board) -> Result<Range<usize>> {
        let len = board.len() as i64;
        let from_top = |rank: i64| if rank < 0 { rank + len } else { rank };
        match *self {
            Self::Scores(scores) => Standings::new(board, reco_server::unix_millis).positions_of(scores),
            Self::Ranks(start, stop) => {
                let start = from_top(start).clamp(0, len);
                Ok(start as usize..from_top(stop).saturating_add(1).clamp(start, len) as usize)
            }
        }
    }
}

/// `RECO.BOARD.REMRANGE key (RANK start stop | SCORE min max)`
pub fn remove_range(call: &mut Call) -> Result<()> {
    let (name, doomed) = call.parse(|args| Ok((args.key("key", Access::Write)?, Doomed::parse(args)?)))?;
    let mut key = call.write(name);
    let positions =
        value_of::<BoardType>(&key, "a board")?.map_or(Ok(0..0), |board| doomed.positions(board))?;
    if let Some(board) = key.value_mut::<BoardType>() {
        board.remove_positions(positions.clone());
    }
    drop(key);
    if !positions.is_empty() {
        // By rank, because trending scores depend on the clock.
        let [start, stop] = [positions.start, positions.end - 1].map(|rank| OwnedText::new(rank.to_string()));
        call.replicator()
            .replicate_as(c"RECO.BOARD.REMRANGE", [name, &OwnedText::new("RANK"), &start, &stop].into_iter());
        call.announce(c"reco.board.remrange", name);
    }
    call.reply(positions.len())
}
