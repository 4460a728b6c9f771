//! `RECO.BOARD.CREATE`, which makes a board with its settings, empty or filled from another key.

use super::schedule::ScheduleOptions;
use crate::commands::creation::NewKey;
use crate::keys::ScoresKey;
use reco_base::error::{Result, error, fail, quoted};
use reco_core::board::{AnyBoard, Board, Combination, Periodic, Schedule, Scores, Settings};
use reco_server::{Access, Args, Call, Text};

/// Parses the argument of `ORDER`, such as `DESC,ASC`, into whether each column descends.
fn parse_order(text: &[u8]) -> Result<Vec<bool>> {
    let descends = |word: &[u8]| match word.to_ascii_uppercase().as_slice() {
        b"DESC" => Ok(true),
        b"ASC" => Ok(false),
        _ => Err(error!(
            "ORDER must be DESC or ASC for each column, with commas between, not {}",
            quoted(text)
        )),
    };
    text.splitn(100, |&byte| byte == b',').map(descends).collect()
}

/// The arguments of `RECO.BOARD.CREATE`. Each setting is `None` unless it was given.
struct Creation<'a> {
    key: NewKey<'a>,
    descends: Option<Vec<bool>>,
    first_wins_ties: Option<bool>,
    is_integer: Option<bool>,
    cap: Option<usize>,
    half_life_millis: Option<i64>,
    schedule: Option<Schedule>,
    from: Option<&'a Text>,
}

impl<'a> Creation<'a> {
    fn parse(args: &mut Args<'a>) -> Result<Self> {
        let mut new = Self {
            key: NewKey::parse(args)?,
            descends: None,
            first_wins_ties: None,
            is_integer: None,
            cap: None,
            half_life_millis: None,
            schedule: None,
            from: None,
        };
        let mut schedule = ScheduleOptions::default();
        while args.more() {
            if args.option("ORDER")? {
                new.descends = Some(parse_order(args.bytes("ORDER")?)?);
            } else if args.option("TIES")? {
                new.first_wins_ties = Some(args.choice("TIES", &[("MEMBER", false), ("FIRST", true)])?);
            } else if args.option("INT")? {
                new.is_integer = Some(true);
            } else if args.option("CAP")? {
                new.cap = Some(args.integer("CAP", 1..=i32::MAX as usize)?);
            } else if args.option("HALFLIFE")? {
                new.half_life_millis = Some(args.millis("HALFLIFE")?);
            } else if args.option("FROM")? {
                new.from = Some(args.key("FROM", Access::Read)?);
            } else if !new.key.take(args)? && !schedule.take(args)? {
                return Err(args.unexpected());
            }
        }
        new.schedule = schedule.schedule()?;
        let settings = new.settings_over(&Settings::default());
        new.schedule.iter().try_for_each(|schedule| schedule.check(&settings))?;
        settings.check()?;
        Ok(new)
    }

    /// The new board's settings: those that were given, and for the rest those of `base`. The cap is never taken from
    /// `base`, since there is no option that could remove it again.
    fn settings_over(&self, base: &Settings) -> Settings {
        Settings {
            descends: self.descends.as_ref().unwrap_or(&base.descends).clone(),
            first_wins_ties: self.first_wins_ties.unwrap_or(base.first_wins_ties),
            is_integer: self.is_integer.unwrap_or(base.is_integer),
            cap: self.cap,
            half_life_millis: self.half_life_millis.or(base.half_life_millis),
        }
    }

    /// Makes the new board. Any members from `FROM` go into the current period of a periodic one.
    fn value(&self, call: &Call) -> Result<AnyBoard> {
        let now = reco_server::unix_millis();
        let board = self.board(call, now)?;
        Ok(match self.schedule.clone() {
            Some(schedule) => AnyBoard::Periodic(Periodic::starting_with(board, schedule, now)?.into()),
            None => AnyBoard::Plain(board),
        })
    }

    /// Makes a plain board. With `FROM`, it has that key's members, and inherits the settings of a board there.
    fn board(&self, call: &Call, now: i64) -> Result<Board> {
        let plain = self.settings_over(&Settings::default());
        let Some(from) = self.from else { return Board::new(plain) };
        let key = call.read(from);
        let source = ScoresKey::of(&key, "FROM", now)?;
        let settings = match source.scores() {
            Scores::Board(board) => self.settings_over(board.settings()),
            Scores::Plain(list) if plain.score_width() > 1 && list.len()? > 0 => {
                fail!("FROM a sorted set needs a board of one column without HALFLIFE")
            }
            Scores::Plain(_) => plain,
        };
        Combination::of_one(source.scores()).into_board(settings)
    }
}

/// `RECO.BOARD.CREATE key [ORDER …] [TIES MEMBER|FIRST] [INT] [CAP n] [HALFLIFE s] [EVERY …] [FROM key] [NX] [TTL s]`
pub fn create(call: &mut Call) -> Result<()> {
    let creation = call.parse(Creation::parse)?;
    creation.key.create(call, c"reco.board.create", |call| creation.value(call))
}
