//! Parses arguments that are times in Unix milliseconds, and catches times that were given in a wrong unit.

use crate::api::{Context, Text, unix_millis};
use reco_base::args::Args;
use reco_base::error::{Error, Result, error, fail, quoted};
use reco_base::time::{END_OF_TIME, MOST_MILLIS_AHEAD, SURELY_SECONDS};

/// Takes the next argument as a time in Unix milliseconds, without checking whether it is far ahead or looks like
/// seconds. `what` names the argument in an error.
pub fn take_any_time(args: &mut Args<Text>, what: &str) -> Result<i64> {
    match args.parsed(what)? {
        (_, Some(time @ 0..END_OF_TIME)) => Ok(time),
        (bytes, _) => Err(bad_time(what, bytes)),
    }
}

fn bad_time(what: &str, given: &[u8]) -> Error {
    let latest = unix_millis() + MOST_MILLIS_AHEAD;
    error!(
        "{what}, in Unix milliseconds and at most 60 s ahead, must be an integer from 0 to {latest}, not {}",
        quoted(given)
    )
}

impl Context {
    /// Takes the next argument as a time in Unix milliseconds, and fails if it is far ahead or looks like seconds.
    /// `what` names the argument in an error.
    pub fn take_time(&self, args: &mut Args<Text>, what: &str) -> Result<i64> {
        let time = take_any_time(args, what)?;
        self.require_not_far_ahead(what, time)?;
        self.require_not_in_seconds(what, time)?;
        Ok(time)
    }

    /// Fails for a time that is so far ahead that its unit is likely to be wrong. A command from the primary or the
    /// AOF always passes, since it was judged by another clock.
    pub fn require_not_far_ahead(&self, what: &str, time: i64) -> Result<()> {
        if time > unix_millis() + MOST_MILLIS_AHEAD && !self.is_replayed() {
            return Err(bad_time(what, time.to_string().as_bytes()));
        }
        Ok(())
    }

    /// Fails for a time that looks like Unix seconds. A command from the primary or the AOF always passes, since it
    /// has been accepted once.
    pub fn require_not_in_seconds(&self, what: &str, time: i64) -> Result<()> {
        if SURELY_SECONDS.contains(&time) && !self.is_replayed() {
            fail!("{what} is in Unix milliseconds, and {time} looks like seconds; multiply it by 1000");
        }
        Ok(())
    }
}
