//! Parses the options of `RECO.BOARD.CREATE` that make a board periodic.

use reco_base::error::{Result, error, fail, quoted};
use reco_base::time::LONGEST_TTL;
use reco_core::board::{Aggregate, Every, MOST_PERIODS, Schedule, zone_named};
use reco_server::Args;

const LONGEST_ZONE: usize = 64;

/// `EVERY` and the options that go with it. Each is `None` unless it was given.
#[derive(Default)]
pub struct ScheduleOptions {
    every: Option<Every>,
    zone: Option<String>,
    window: Option<usize>,
    aggregate: Option<Aggregate>,
    history: Option<usize>,
}

fn parse_every(word: &[u8]) -> Result<Every> {
    let seconds = str::from_utf8(word).ok().and_then(|word| word.parse().ok());
    match (&word.to_ascii_uppercase()[..], seconds) {
        (b"DAY", _) => Ok(Every::Day),
        (b"WEEK", _) => Ok(Every::Week),
        (b"MONTH", _) => Ok(Every::Month),
        (_, Some(seconds)) if (1..=LONGEST_TTL).contains(&u64::from(seconds)) => Ok(Every::Seconds(seconds)),
        _ => Err(error!(
            "EVERY must be DAY, WEEK, MONTH or whole seconds from 1 to {LONGEST_TTL}, not {}",
            quoted(word)
        )),
    }
}

impl ScheduleOptions {
    /// Takes one of these options if it comes next, and gives whether it did.
    pub fn take(&mut self, args: &mut Args) -> Result<bool> {
        if args.option("EVERY")? {
            self.every = Some(parse_every(args.bytes("EVERY")?)?);
        } else if args.option("ZONE")? {
            self.zone = zone_named(args.utf8("ZONE", LONGEST_ZONE)?)?.iana_name().map(String::from);
        } else if args.option("WINDOW")? {
            self.window = Some(args.integer("WINDOW", 1..=MOST_PERIODS)?);
        } else if args.option("AGGREGATE")? {
            self.aggregate = Some(args.choice("AGGREGATE", &Aggregate::CHOICES)?);
        } else if args.option("HISTORY")? {
            self.history = Some(args.integer("HISTORY", 0..=MOST_PERIODS)?);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// The schedule with its defaults filled in, or `None` for a plain board.
    pub fn schedule(self) -> Result<Option<Schedule>> {
        let Self { every, zone, window, aggregate, history } = self;
        if aggregate.is_some() && window.is_none() {
            fail!("AGGREGATE needs WINDOW");
        }
        let Some(every) = every else {
            if zone.is_some() || window.is_some() || history.is_some() {
                fail!("ZONE, WINDOW and HISTORY need EVERY");
            }
            return Ok(None);
        };
        let window = window.unwrap_or(1);
        let history = history.unwrap_or(Schedule::usual_history(window));
        Ok(Some(Schedule { every, zone, window, aggregate: aggregate.unwrap_or_default(), history }))
    }
}
