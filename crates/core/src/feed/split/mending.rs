//! Mends parts that disagree, while the network is in use.
//!
//! Where letters between two parts were lost, both are read, and the origin is asked to tell the receiver again about
//! each thing that they share. It does so in ordinary letters, from what it holds at that moment. So a repair cannot
//! undo a write that is made meanwhile, and may be stopped and run again.

use super::audit::{Fault, audit};
use super::life::{Found, Name};
use super::session::{Session, step_on};
use super::transport::Transport;
use super::walk::Walk;
use crate::feed::steps::{
    Command, Commands, Decree, DecreeRequest, Fact, Facts, Gap, Logged, Mending, Originated, Request,
};
use crate::feed::steps::{MOST_IN_A_STEP, Rules, Stage, Statement, Status, Write, WritesRequest};
use reco_base::error::{Result, fail, quoted};
use reco_base::time::MOST_MILLIS_AHEAD;

/// What a repair of one network has done.
#[derive(Debug, Default)]
pub struct Mended {
    /// What was wrong before.
    pub faults: Vec<Fault>,
    /// How many connections, owners and activities were compared between two parts.
    pub compared: usize,
}

/// For each receiver and each origin, the gap between the two, if there is one.
type Gaps = Vec<Vec<Option<Gap>>>;

/// Repairs the split network of this name. A missing part is made anew, and empty, only if `may_replace_parts` is set.
/// `on_progress` is told the percentage that is done, and stops the repair by failing.
pub async fn mend(
    transport: &impl Transport,
    name: &[u8],
    may_replace_parts: bool,
    on_progress: &mut dyn FnMut(u64) -> Result<()>,
) -> Result<Mended> {
    let mut mended = Mended { faults: audit(transport, name).await?.unwrap_or_default(), compared: 0 };
    let named = Name { transport, name, commands: Commands::FEED_WRITES };
    let id = match named.find().await? {
        _ if mended.faults.is_empty() => return Ok(mended),
        Found::Nothing | Found::OneKey => return Ok(mended),
        Found::Split(Status { stage: Stage::Filling, .. }) => {
            fail!("{}; run it again, or DEL the network", Fault::Filling)
        }
        Found::Split(Status { stage: Stage::Deleting, id, .. }) => {
            return Name { commands: Command::Del.into(), ..named }
                .finish_deleting(id)
                .await
                .map(|()| mended);
        }
        Found::Split(Status { stage: Stage::Creating, id, .. }) => {
            return named.open(Some(id.share.parts)).await.map(|_| mended);
        }
        Found::Split(first) => first.id,
        Found::Remains(parts) => parts[0].1.id,
    };
    let session = named.session(id);
    for index in session.missing_parts().await? {
        if !may_replace_parts {
            fail!("{}", Fault::MissingPart { index, key: quoted(&session.known.keys[index]) });
        }
        session.replace_part(index).await?;
    }
    session.settle(&session.values_of_all::<Status>(&Request::Status).await?).await?;
    for fault in session.disagreements().await? {
        match fault {
            Fault::RulesDiffer => {
                let rules: Rules = session.ask(0, &Request::Rules).await?.value()?;
                session.decree(DecreeRequest::AsGiven(Decree::Rules(rules))).await?;
            }
            Fault::LostWrites(pairs) => mended.compared = session.mend_pairs(&pairs, on_progress).await?,
            _ => {}
        }
    }
    Ok(mended)
}

impl<T: Transport> Session<'_, T> {
    /// Creates a part that has been lost. It knows that it lacks its entities' activities, so the other parts keep
    /// their copies of those.
    async fn replace_part(&self, index: usize) -> Result<()> {
        let (key, id) = (&self.known.keys[index], self.known.part_id(index));
        let step = step_on(key.clone(), None, self.commands, &Request::Create(id, Stage::Ready));
        if self.run([(index, step)]).await.remove(0)?.value::<Status>()?.id != id {
            fail!("the key {} holds a part of another network; delete that key first", quoted(key));
        }
        let newest = Some(self.transport.now() + MOST_MILLIS_AHEAD);
        self.ask(index, &Request::Import { facts: Vec::new(), newest }).await.map(drop)
    }

    /// Mends each pair of an origin and a receiver, and returns how many things were compared.
    async fn mend_pairs(
        &self,
        pairs: &[(usize, usize)],
        on_progress: &mut dyn FnMut(u64) -> Result<()>,
    ) -> Result<usize> {
        // A receiver notices a gap at the next letter, which an idle origin may not have written yet.
        for (origin, pairs) in self.by_part(pairs, |(origin, _)| *origin) {
            let writes =
                pairs.iter().map(|&&(_, to)| (Write::Mend { to, what: Mending::Mail }, None)).collect();
            let request =
                Request::Writes(WritesRequest { delivered: Vec::new(), owners_generation: 0, writes });
            let Originated { outcomes, .. } = self.ask(origin, &request).await?.value()?;
            outcomes.into_iter().try_for_each(|outcome| outcome.answer.map(drop))?;
            self.empty_outboxes(&[origin]).await?;
        }
        let ledgers = self.ledgers().await?;
        let gaps: Gaps =
            ledgers.iter().map(|ledger| ledger.inboxes.iter().map(|inbox| inbox.gap).collect()).collect();
        let is_involved =
            |&part: &usize| (0..self.parts()).any(|other| gaps[part][other].or(gaps[other][part]).is_some());
        let involved: Vec<_> = (0..self.parts()).filter(is_involved).collect();
        let mut compared = 0;
        // Owners come first, since a post that is sent again goes to the present owners of its object.
        for (pass, is_for_activities) in [false, true].into_iter().enumerate() {
            for (done, &part) in involved.iter().enumerate() {
                let mut walk = Walk::new(self.known.keys[part].clone(), Some(self.known.part_id(part)));
                while let Some(reply) = walk.next(self.transport).await? {
                    on_progress((100 * (pass * involved.len() + done) / (2 * involved.len())) as u64)?;
                    let mut facts = reply.value::<Facts>()?.facts;
                    facts.retain(|fact| matches!(fact.statement, Statement::Logs(_)) == is_for_activities);
                    let writes: Vec<_> =
                        facts.into_iter().flat_map(|fact| self.mendings(fact, part, &gaps)).collect();
                    compared += writes.len();
                    for writes in writes.chunks(MOST_IN_A_STEP) {
                        self.write(writes).await.into_iter().try_for_each(|answer| answer.map(drop))?;
                    }
                }
            }
        }
        for (receiver, gaps) in gaps.iter().enumerate() {
            let mended = gaps
                .iter()
                .enumerate()
                .filter_map(|(origin, &gap)| Some(Request::Mended { origin, gap: gap? }));
            self.run_all(mended.map(|request| self.step(receiver, &request))).await?;
        }
        self.empty_outboxes(&involved).await?;
        Ok(compared)
    }

    /// The writes that settle one fact of this part with the parts that may disagree about it.
    fn mendings<'a>(&self, Fact { id, statement }: Fact<'a>, part: usize, gaps: &Gaps) -> Vec<Write<'a>> {
        let mend = |origin: usize, to: usize, what| {
            Vec::from_iter(gaps[to][origin].map(|_| Write::Mend { to, what }))
        };
        match statement {
            Statement::HasData(_) => Vec::new(),
            Statement::IsOwnedBy(owner) => mend(part, self.part_of(owner), Mending::Owner { id }),
            Statement::Owns(owned) => mend(self.part_of(owned), part, Mending::Owner { id: owned }),
            Statement::Follows(to, _) => mend(part, self.part_of(to), Mending::Connection { from: id, to }),
            Statement::IsFollowedBy(from, _) => {
                mend(self.part_of(from), part, Mending::Connection { from, to: id })
            }
            Statement::Logs(Logged { triple, time, sequence, .. }) if triple.subject == id => {
                let may_lack_it = |&to: &usize| {
                    gaps[to][part].is_some_and(|gap| gap.after < sequence && sequence <= gap.until)
                };
                let send = |to| Write::Mend { to, what: Mending::Sent { triple, time, owners: Vec::new() } };
                (0..self.parts()).filter(may_lack_it).map(send).collect()
            }
            Statement::Logs(Logged { triple, time, is_private, data, .. }) => {
                mend(self.part_of(triple.subject), part, Mending::Held { triple, time, is_private, data })
            }
        }
    }
}
