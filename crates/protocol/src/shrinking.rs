//! The guard against a file that is much smaller than the last one, for indexes and catalogues alike.

use crate::options::LoadOptions;
use reco_base::error::{Result, fail};

/// The default of `MAXSHRINK` for all but the presets, in percent.
pub const DEFAULT_MAX_SHRINK: f64 = 50.0;
/// The percentage that a file may lose if it seems to have been cut off.
const MOST_LOST_IF_CUT: f64 = 5.0;

/// Fails if the count of `what` falls from `old` to `new` by as much as `MAXSHRINK`, or else `usual_limit`, forbids.
///
/// A file `may_be_cut` if it ends in the middle of a line, and the last file did not. Unless the user gave `MAXSHRINK`,
/// such a file may lose only a twentieth.
pub fn require_no_shrinking(
    what: &str,
    [old, new]: [u64; 2],
    options: &LoadOptions,
    usual_limit: f64,
    may_be_cut: bool,
) -> Result<()> {
    let limit = options.max_shrink.unwrap_or(usual_limit);
    let percent_lost = old.saturating_sub(new) as f64 * 100.0 / old as f64;
    let is_too_many = new < old && percent_lost >= limit;
    let loss = format!("its {what} would fall from {old} to {new}");
    if may_be_cut && options.max_shrink.is_none() && percent_lost > MOST_LOST_IF_CUT {
        let limit =
            if is_too_many { format!("{limit}% or more") } else { format!("over {MOST_LOST_IF_CUT}%") };
        fail!(
            "it seems to be cut off, as it ends in the middle of a line and {loss}, by {limit}; copy it again or, if it \
             is whole, end its last line or give MAXSHRINK"
        );
    }
    if is_too_many {
        let unit = if what == "items" { "item" } else { "row" };
        let patching = format!("a load replaces every {unit}, so add PATCH to change only the file's, or ");
        let patching = if options.is_patch { "" } else { &patching };
        fail!("{loss}, by {limit}% or more; {patching}if that is right, add MAXSHRINK 100");
    }
    Ok(())
}
