//! Parses bounds on scores, for `MINSCORE`, `MAXSCORE` and `RECO.BOARD.REMRANGE`.

use reco_base::error::{Result, error, quoted};
use reco_core::list::{Bound, ScoreRange};
use reco_server::Args;

/// Takes the next argument as a bound on scores, such as `1.5` or `(10`. `what` is the argument's name, for errors.
pub fn take_bound(args: &mut Args, what: &str) -> Result<Bound> {
    let text = args.bytes(what)?;
    Bound::parse(text)
        .ok_or_else(|| error!("{what} must be a number, or ( and a number, not {}", quoted(text)))
}

/// Takes `MINSCORE` or `MAXSCORE` with its bound if one comes next, and gives whether it did.
#[inline]
pub fn take_score_range(args: &mut Args, scores: &mut ScoreRange) -> Result<bool> {
    if args.option("MINSCORE")? {
        scores.min = Some(take_bound(args, "MINSCORE")?);
    } else if args.option("MAXSCORE")? {
        scores.max = Some(take_bound(args, "MAXSCORE")?);
    } else {
        return Ok(false);
    }
    Ok(true)
}
