//! `RECO.BOARD.CREATE`, `RECO.BOARD.ADD` and `RECO.BOARD.REM`.

use super::creation::NewKey;
use crate::types::{BoardType, value_of, wrong_type};
use reco_base::error::{Result, error, fail, quoted};
use reco_base::record::Stored;
use reco_base::reply::{Reply, Writer, Written};
use reco_core::board::{Board, Mode, Settings, Standings};
use reco_core::list::{End, Score, SortedList, go_on_if};
use reco_server::{Access, Args, Call, Key, KeyType, Replicator, Text};
use smallvec::SmallVec;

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

struct Creation<'a> {
    key: NewKey<'a>,
    board: Board,
    from: Option<&'a Text>,
}

impl<'a> Creation<'a> {
    fn parse(args: &mut Args<'a>) -> Result<Self> {
        let mut key = NewKey::parse(args)?;
        let mut settings = Settings::default();
        let mut from = None;
        while args.more() {
            if args.option("ORDER")? {
                settings.descends = parse_order(args.bytes("ORDER")?)?;
            } else if args.option("TIES")? {
                settings.first_wins_ties = args.choice("TIES", &[("MEMBER", false), ("FIRST", true)])?;
            } else if args.option("INT")? {
                settings.is_integer = true;
            } else if args.option("CAP")? {
                settings.cap = Some(args.integer("CAP", 1..=i32::MAX as usize)?);
            } else if args.option("HALFLIFE")? {
                settings.half_life_millis = Some(args.millis("HALFLIFE")?);
            } else if args.option("FROM")? {
                from = Some(args.key("FROM", Access::Read)?);
            } else if !key.take(args)? {
                return Err(args.unexpected());
            }
        }
        if from.is_some() && settings.score_width() > 1 {
            fail!("FROM needs a board of one column without HALFLIFE");
        }
        Ok(Self { key, board: Board::new(settings)?, from })
    }
}

fn copy_sorted_set(from: &Key, board: &mut Board) -> Result<()> {
    if !matches!(from.kind(), KeyType::SortedSet | KeyType::Missing) {
        return Err(wrong_type(from, "a sorted set, which FROM needs"));
    }
    // Best first, so a cap ends the copy, and under TIES FIRST ties keep the sorted set's order.
    from.each_member(board.settings().descends[0], |member, score| {
        board.add(Mode::Set, &[(board.settings().convert(score)?, member)])?;
        go_on_if(Some(board.len()) != board.settings().cap)
    })
}

/// `RECO.BOARD.CREATE key [ORDER …] [TIES MEMBER|FIRST] [INT] [CAP n] [HALFLIFE s]
/// [FROM sorted_set] [NX] [TTL s]`
pub fn create(call: &mut Call) -> Result<()> {
    let Creation { key, mut board, from } = call.parse(Creation::parse)?;
    key.create::<BoardType>(call, c"reco.board.create", |call| {
        if let Some(from) = from {
            copy_sorted_set(&call.read(from), &mut board)?;
        }
        Ok(board)
    })
}

struct Addition<'a> {
    key: &'a Text,
    mode: Mode,
    at: Option<i64>,
    with_rank: bool,
    /// Scores and members in turn.
    pairs: &'a [Text],
}

impl<'a> Addition<'a> {
    fn parse(call: &Call, args: &mut Args<'a>) -> Result<Self> {
        let key = args.key("key", Access::Write)?;
        let mut mode = None;
        let mut at = None;
        let mut with_rank = false;
        loop {
            let modes = [("INCR", Mode::Incr), ("SET", Mode::Set), ("BEST", Mode::Best)];
            if let Some((_, chosen)) = modes.into_iter().find(|(word, _)| args.keyword(word)) {
                if mode.replace(chosen).is_some() {
                    fail!("only one of SET, BEST and INCR can be given");
                }
            } else if args.option("AT")? {
                at = Some(args.time("AT", call)?);
            } else if args.option("WITHRANK")? {
                with_rank = true;
            } else {
                break;
            }
        }
        let pairs = args.rest();
        if pairs.is_empty() || pairs.len() % 2 == 1 {
            fail!("each score needs a member after it");
        }
        Ok(Self { key, mode: mode.unwrap_or_default(), at, with_rank, pairs })
    }

    fn apply(&self, replicator: &Replicator, board: &mut Board) -> Result<Outcome> {
        let now = board.settings().half_life_millis.map(|_| reco_server::unix_millis());
        if self.at.is_some() && now.is_none() {
            fail!("AT is only for a board with HALFLIFE");
        }
        let written = board.settings().moment(|| self.at.or(now).unwrap_or_default());
        let mut pairs = SmallVec::<[_; 2]>::new();
        for [score, member] in self.pairs.as_chunks().0 {
            pairs.push((board.settings().parse(score.bytes(), written)?, member.bytes()));
        }
        let added = board.add(self.mode, &pairs)?;
        match &added.record {
            Some(record) => replicator.replicate_record::<BoardType>(self.key, record),
            None if added.has_changed => replicator.replicate_verbatim(),
            None => {}
        }
        let mut places = Vec::new();
        if self.with_rank {
            let standings = Standings::new(board, || now.unwrap_or_default());
            for (_, member) in &pairs {
                places.push(standings.find(member, End::Top)?);
            }
        }
        Ok(Outcome { has_changed: added.has_changed, new_members: added.new, places })
    }
}

struct Outcome {
    has_changed: bool,
    new_members: usize,
    /// Under `WITHRANK`, each member's rank and score, unless the cap has left it out.
    places: Vec<Option<(usize, Score)>>,
}

fn rank_and_score((rank, score): (usize, Score)) -> impl Reply {
    Written(move |out| [&rank as &dyn Reply, &score][..].write(out))
}

/// `RECO.BOARD.ADD key [SET|BEST|INCR] [AT unix_ms] [WITHRANK] score member [score member…]`
pub fn add(call: &mut Call) -> Result<()> {
    let addition = call.parse(|args| Addition::parse(call, args))?;
    if addition.with_rank {
        call.require_readable(addition.key)?;
    }
    let replicator = call.replicator();
    let mut key = call.write(addition.key);
    let outcome = match (key.kind(), key.value_mut::<BoardType>()) {
        (_, Some(board)) => addition.apply(&replicator, board)?,
        (KeyType::Missing, None) => {
            let mut board = Board::new(Settings::default())?;
            let outcome = addition.apply(&replicator, &mut board)?;
            key.set_value::<BoardType>(board);
            outcome
        }
        _ => return Err(wrong_type(&key, "a board")),
    };
    drop(key);
    if outcome.has_changed {
        call.announce(c"reco.board.add", addition.key);
    }
    if addition.with_rank {
        let places = outcome.places.into_iter().map(|place| place.map(rank_and_score));
        return call.reply(places.collect::<Vec<_>>());
    }
    call.reply(outcome.new_members)
}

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

pub fn describe_board(out: &mut dyn Writer, board: &Board) {
    let Settings { descends, first_wins_ties, is_integer, cap, half_life_millis } = board.settings();
    let order: Vec<_> = descends.iter().map(|&descends| if descends { "DESC" } else { "ASC" }).collect();
    out.fields(&[
        ("type", &"board"),
        ("bytes", &board.bytes()),
        ("members", &board.len()),
        ("order", &order.join(",")),
        ("ties", &if *first_wins_ties { "FIRST" } else { "MEMBER" }),
        ("int", is_integer),
        ("cap", cap),
        ("halflife", &half_life_millis.map(|millis| millis as f64 / 1000.0)),
    ]);
}
