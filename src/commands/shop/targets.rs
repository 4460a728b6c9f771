//! Checks, creates and writes the live indexes and the boards of a shop.

use crate::commands::live::{learn, spelled_out};
use crate::commands::write::{Outcome, Replication, Write};
use crate::types::{BoardType, LiveType, value_of};
use reco_base::error::Result;
use reco_core::board::{AnyBoard, Mode, Only};
use reco_core::live::{Event, LiveIndex};
use reco_core::shop::{Counter, Effects, Learner};
use reco_server::{Call, Key, OwnedText, Text};
use smallvec::SmallVec;

/// The key's live index, or `None` if the key is missing.
pub fn index_in<'k>(key: &'k Key) -> Result<Option<&'k LiveIndex>> {
    value_of::<LiveType>(key, "a live index, which learn needs")
}

/// The key's board, or `None` if the key is missing.
pub fn board_in<'k>(key: &'k Key) -> Result<Option<&'k AnyBoard>> {
    value_of::<BoardType>(key, "a board, which count needs")
}

pub fn create_index(call: &mut Call, key: &Text, learner: &Learner) -> Result<()> {
    Write::new(key, c"reco.live.create").create(call, learner.new_index())
}

pub fn create_board(call: &mut Call, key: &Text, counter: &Counter) -> Result<()> {
    Write::new(key, c"reco.board.create").create(call, counter.new_board()?)
}

/// Teaches a live index each id of an event that counts. `event` is the event's position among the shop's.
pub fn teach(
    call: &mut Call,
    key: &Text,
    learner: &Learner,
    event: usize,
    effects: &Effects,
    time: i64,
) -> Result<()> {
    let weight = learner.weights[event];
    for (item, seeds) in effects.lessons(learner, event) {
        Write::new(key, c"reco.live.add").to_existing(call, |index: &mut LiveIndex| {
            let lesson = Event::new(item, seeds, weight, |seed| index.keeps_out(seed))?;
            Ok(learn(index, &lesson, Some(time), |at| spelled_out(&lesson, weight, at)))
        })?;
    }
    Ok(())
}

/// Adds `weight` to a board's score for each id of an event that counts. `at` is the time that the caller gave, if any.
pub fn count(
    call: &mut Call,
    key: &Text,
    weight: f64,
    effects: &Effects,
    at: Option<i64>,
    now: i64,
) -> Result<()> {
    if effects.counted().next().is_none() {
        return Ok(());
    }
    let weight = weight.to_string();
    let add = |board: &mut AnyBoard| {
        let moment = board.settings().moment(|| at.unwrap_or(now));
        let amount = board.settings().parse(weight.as_bytes(), moment)?;
        let pairs: SmallVec<[_; 2]> = effects.counted().map(|id| (amount.clone(), id)).collect();
        let added =
            board.add((Mode::Incr, Only::Any), &pairs, at.filter(|_| board.periodic().is_some()), || now)?;
        Ok(match added.record {
            Some(record) => Outcome::changed((), Replication::Record(record)),
            None if added.has_changed => {
                let pairs = effects.counted().flat_map(|id| [weight.as_bytes(), id]);
                let words = [&b"INCR"[..]].into_iter().chain(pairs).map(OwnedText::new);
                Outcome::changed((), Replication::Rewritten(c"RECO.BOARD.ADD", words.collect()))
            }
            None => Outcome::unchanged(()),
        })
    };
    Write::new(key, c"reco.board.add").to_existing(call, add).map(drop)
}
