//! Finds the parts of a network that disagree, from what each has sent and received. It reads no entity or activity.

use super::life::{Found, Name};
use super::session::{Reply, Session, naming_part};
use super::transport::Transport;
use crate::feed::steps::{Command, Ledger, Request, Stage, Unserved};
use reco_base::error::{Result, quoted};
use std::fmt;

/// How long a letter or a decree may be under way while a gateway runs, in milliseconds.
const LONGEST_DELAY: i64 = 10_000;

/// Something that is wrong with a split network.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// A part does not exist, as after an eviction or the loss of its node.
    MissingPart { index: usize, key: String },
    /// `reco feed split` is still copying into the network, or has been stopped.
    Filling,
    /// A gateway was stopped while it created or deleted the network.
    Unfinished,
    /// Writes have waited this many seconds to reach other parts.
    Undelivered { seconds: i64 },
    /// The parts do not all have the same settings and verbs.
    RulesDiffer,
    /// In each of these pairs of an origin and a receiver, one has lost writes that the other has.
    LostWrites(Vec<(usize, usize)>),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::MissingPart { index, key } => {
                write!(
                    f,
                    "part {index}, the key {key}, is missing; restore it, or name the network to `reco repair`"
                )
            }
            Self::Filling => f.write_str("`reco feed split` has not finished copying into it"),
            Self::Unfinished => f.write_str("its creation or deletion is unfinished; run `reco repair`"),
            Self::Undelivered { seconds } => {
                write!(
                    f,
                    "writes have waited {seconds} s to reach other parts; start a gateway, or run `reco repair`"
                )
            }
            Self::RulesDiffer => f.write_str("its parts have different settings or verbs; run `reco repair`"),
            Self::LostWrites(pairs) => {
                let (origin, receiver) = pairs[0];
                write!(f, "parts {origin} and {receiver} ")?;
                if pairs.len() > 1 {
                    write!(f, "and {} more pairs ", pairs.len() - 1)?;
                }
                f.write_str("disagree, since writes were lost as in a failover; run `reco repair`")
            }
        }
    }
}

/// Lists the faults of the split network of this name. Gives `None` if there is no such network.
pub async fn audit(transport: &impl Transport, name: &[u8]) -> Result<Option<Vec<Fault>>> {
    let name = Name { transport, name, commands: Command::Info.into() };
    let (id, stage) = match name.find().await? {
        Found::Nothing | Found::OneKey => return Ok(None),
        Found::Split(first) => (first.id, first.stage),
        Found::Remains(parts) => (parts[0].1.id, Stage::Ready),
    };
    let session = name.session(id);
    Ok(Some(match stage {
        Stage::Creating | Stage::Deleting => vec![Fault::Unfinished],
        Stage::Filling => vec![Fault::Filling],
        Stage::Ready => match session.missing_parts().await? {
            missing if missing.is_empty() => session.disagreements().await?,
            missing => missing
                .into_iter()
                .map(|index| Fault::MissingPart { index, key: quoted(&session.known.keys[index]) })
                .collect(),
        },
    }))
}

impl<T: Transport> Session<'_, T> {
    /// The indexes of the parts whose keys do not hold them.
    pub async fn missing_parts(&self) -> Result<Vec<usize>> {
        let steps = (0..self.parts()).map(|part| self.step(part, &Request::Status).1);
        let mut missing = Vec::new();
        for (part, reply) in self.transport.send(steps.collect()).await.into_iter().enumerate() {
            let reply = reply.map_err(|error| naming_part(error, part, &self.known.keys[part]))?;
            if matches!(Reply(reply).unserved(), Some(Unserved::Missing | Unserved::OneKey)) {
                missing.push(part);
            }
        }
        Ok(missing)
    }

    pub async fn ledgers(&self) -> Result<Vec<Ledger>> {
        self.values_of_all(&Request::Ledger).await
    }

    /// The faults of a network that has all its parts.
    pub async fn disagreements(&self) -> Result<Vec<Fault>> {
        // Writes go on meanwhile. But no part can have received more by the first reading than was sent by the second,
        // or less by the second than had been acknowledged by the first.
        let (before, after) = (self.ledgers().await?, self.ledgers().await?);
        let disagree = |&(origin, receiver): &(usize, usize)| {
            let inbox = after[receiver].inboxes[origin];
            inbox.gap.is_some()
                || before[receiver].inboxes[origin].received > after[origin].outboxes[receiver].last
                || inbox.received < before[origin].outboxes[receiver].acknowledged
        };
        let pairs =
            (0..self.parts()).flat_map(|origin| (0..self.parts()).map(move |receiver| (origin, receiver)));
        let lost: Vec<_> = pairs.clone().filter(disagree).collect();
        let mut faults = Vec::from_iter((!lost.is_empty()).then_some(Fault::LostWrites(lost)));

        // A letter that has arrived stays in its outbox until a gateway says so, which harms nothing.
        let is_on_its_way = |&(origin, receiver): &(usize, usize)| {
            after[receiver].inboxes[origin].received < before[origin].outboxes[receiver].last
        };
        let letters =
            pairs.filter(is_on_its_way).map(|(origin, receiver)| before[origin].outboxes[receiver].waited);
        let lowest = after.iter().map(|ledger| ledger.generation).min().unwrap_or(0);
        let decrees = before
            .iter()
            .filter(|ledger| ledger.generation > lowest)
            .map(|ledger| ledger.decree_age.unwrap_or(LONGEST_DELAY + 1));
        if let Some(waited) = letters.chain(decrees).max().filter(|&waited| waited > LONGEST_DELAY) {
            faults.push(Fault::Undelivered { seconds: waited / 1000 });
        }
        let differ = |ledger: &Ledger| {
            ledger.generation == after[0].generation && ledger.rules_hash != after[0].rules_hash
        };
        if after.iter().any(differ) {
            faults.push(Fault::RulesDiffer);
        }
        Ok(faults)
    }
}
