//! `RECO.BOARD.ADD`, which sets, improves or increments scores on a board.

use crate::commands::write::{Outcome, Replication, Write};
use reco_base::error::{Result, fail, quoted};
use reco_base::number;
use reco_base::reply::{Reply, Written};
use reco_base::time::Clock;
use reco_core::board::{AnyBoard, Mode, Only, Standings};
use reco_core::list::{End, Score, SortedList};
use reco_server::{Access, Args, Call, Text};
use smallvec::SmallVec;
use std::cell::LazyCell;

/// The arguments of `RECO.BOARD.ADD`.
struct Addition<'a> {
    key: &'a Text,
    mode: Mode,
    only: Only,
    /// True under `CH`, which makes the reply count changed scores as well as new members.
    counts_changes: bool,
    /// False under `NOCREATE`, which leaves a missing key missing.
    may_create: bool,
    /// The time of the scores in Unix milliseconds, if `AT` gives one.
    at: Option<i64>,
    with_rank: bool,
    /// The remaining arguments, which are a score and its member in turn.
    pairs: &'a [Text],
}

/// Fails if the word after the known options looks like an unknown option, and not like a score. `rest` is that word,
/// which starts with a letter, and all that follows it.
fn require_no_unknown_option(rest: &[Text]) -> Result<()> {
    let Some(word) = rest.first().map(Text::bytes) else { return Ok(()) };
    let first_column = word.split(|&byte| byte == b',').next().unwrap_or_default();
    if [b"GT", b"LT"].iter().any(|known| word.eq_ignore_ascii_case(*known)) {
        fail!("unknown option {}; BEST keeps a member's better score, by the board's ORDER", quoted(word));
    }
    // If only two arguments are left, they are more likely a bad score and its member, which gets its own error later.
    if number::parse(first_column).is_none() && rest.len() != 2 {
        fail!(
            "unknown option {}; there are SET, BEST, INCR, NX, XX, CH, NOCREATE, AT and WITHRANK, and a score must \
             be a number",
            quoted(word)
        );
    }
    Ok(())
}

impl<'a> Addition<'a> {
    fn parse(call: &Call, args: &mut Args<'a>) -> Result<Self> {
        let mut addition = Self {
            key: args.key("key", Access::Write)?,
            mode: Mode::Set,
            only: Only::Any,
            counts_changes: false,
            may_create: true,
            at: None,
            with_rank: false,
            pairs: &[],
        };
        let mut has_mode = false;
        while args.is_at_a_word() && addition.take_option(call, args, &mut has_mode)? {}
        let may_be_an_option = args.is_at_a_word();
        addition.pairs = args.rest();
        if may_be_an_option {
            require_no_unknown_option(addition.pairs)?;
        }
        if addition.pairs.is_empty() || addition.pairs.len() % 2 == 1 {
            fail!("each score needs a member after it");
        }
        args.exclusive("NX", "XX")?;
        if addition.only == Only::New && addition.mode == Mode::Best {
            fail!("NX and BEST cannot be used together");
        }
        Ok(addition)
    }

    /// Takes one option if one comes next, and gives whether it did. `has_mode` remembers whether `SET`, `BEST` or
    /// `INCR` has been given.
    fn take_option(&mut self, call: &Call, args: &mut Args, has_mode: &mut bool) -> Result<bool> {
        let modes = [("INCR", Mode::Incr), ("SET", Mode::Set), ("BEST", Mode::Best)];
        if let Some((_, mode)) = modes.into_iter().find(|(word, _)| args.keyword(word)) {
            if std::mem::replace(has_mode, true) {
                fail!("only one of SET, BEST and INCR can be given");
            }
            self.mode = mode;
        } else if args.option("NOCREATE")? {
            self.may_create = false;
        } else if args.option("NX")? {
            self.only = Only::New;
        } else if args.option("XX")? {
            self.only = Only::Known;
        } else if args.option("CH")? {
            self.counts_changes = true;
        } else if args.option("AT")? {
            self.at = Some(call.take_time(args, "AT")?);
        } else if args.option("WITHRANK")? {
            self.with_rank = true;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Writes the scores to the board. All of them are parsed first, so a bad one leaves the board as it was.
    fn apply(&self, board: &mut AnyBoard) -> Result<Outcome<Answer>> {
        let clock = LazyCell::new(reco_server::unix_millis);
        let now = || *clock;
        let written = board.settings().moment(|| self.at.unwrap_or_else(now));
        let mut pairs = SmallVec::<[_; 2]>::new();
        for [score, member] in self.pairs.as_chunks().0 {
            pairs.push((board.settings().parse(score.bytes(), written)?, member.bytes()));
        }
        let added = board.add((self.mode, self.only), &pairs, self.at, now)?;
        let mut places = Vec::new();
        if self.with_rank {
            let shown = board
                .periodic()
                .map_or_else(|| board.shown(now), |board| board.showing_write(self.at, now()));
            let standings = Standings::new(&shown, now);
            for (_, member) in &pairs {
                places.push(standings.find(member, End::Top)?);
            }
        }
        let counted = added.new + if self.counts_changes { added.moved } else { 0 };
        let answer = Answer { counted, places };
        Ok(match added.record {
            Some(record) => Outcome::changed(answer, Replication::Record(record)),
            None => Outcome::changed_if(added.has_changed, answer),
        })
    }
}

/// The facts from which the reply of `RECO.BOARD.ADD` is made.
struct Answer {
    /// The number of new members plus, under `CH`, the number of changes to other members' scores.
    counted: usize,
    /// Under `WITHRANK`, each given member's rank and score, or `None` for a member that is not on the board
    /// afterwards.
    places: Vec<Option<(usize, Score)>>,
}

fn rank_and_score((rank, score): (usize, Score)) -> impl Reply {
    Written(move |out| [&rank as &dyn Reply, &score][..].write(out))
}

/// `RECO.BOARD.ADD key [SET|BEST|INCR] [NX|XX] [CH] [NOCREATE] [AT unix_ms] [WITHRANK] (score member)…`
pub fn add(call: &mut Call) -> Result<()> {
    let addition = call.parse(|args| Addition::parse(call, args))?;
    if addition.with_rank {
        call.require_readable(addition.key)?;
    }
    let write = Write::new(addition.key, c"reco.board.add");
    let change = |board: &mut AnyBoard| addition.apply(board);
    let answer = if addition.may_create {
        Some(write.or_create(call, change)?)
    } else {
        write.to_existing(call, change)?
    };
    let Some(answer) = answer else { return call.reply(None::<()>) };
    if addition.with_rank {
        let places = answer.places.into_iter().map(|place| place.map(rank_and_score));
        return call.reply(places.collect::<Vec<_>>());
    }
    call.reply(answer.counted)
}
