//! `MINSCORE` and `MAXSCORE`, and the like.

use reco_base::error::{Result, error, quoted};
use reco_core::list::{Bound, ScoreRange};
use reco_server::Args;

pub fn take_bound(args: &mut Args, what: &str) -> Result<Bound> {
    let text = args.bytes(what)?;
    Bound::parse(text)
        .ok_or_else(|| error!("{what} must be a number, or ( and a number, not {}", quoted(text)))
}

/// Takes one of the two if it comes next.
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
