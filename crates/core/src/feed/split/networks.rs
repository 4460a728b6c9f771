//! Carries out public commands on whichever split networks they name.

use super::call::{Action, Batch, Call};
use super::layout::DEFAULT_PARTS;
use super::life::{Found, Name};
use super::session::{Known, Session};
use super::transport::Transport;
use crate::feed::commands::{ConfigRequest, StatsRequest};
use crate::feed::network::Network;
use crate::feed::steps::{Answer, Command, Commands, DecreeRequest, Stage, Write};
use crate::list::Filters;
use crate::work::Work;
use ahash::AHashMap;
use reco_base::error::{Result, fail, quoted};
use reco_base::json::json_if;
use reco_base::reply::{Reply, Writer, Written};
use reco_base::time::{Clock, SURELY_SECONDS};
use std::cell::RefCell;
use std::rc::Rc;

/// The most networks that a gateway remembers. It forgets them all when it meets another.
const MOST_REMEMBERED: usize = 4096;

/// The split networks that one gateway has met.
#[derive(Default)]
pub struct Networks {
    known: RefCell<AHashMap<Box<[u8]>, Rc<Known>>>,
}

impl Networks {
    /// What is remembered of the network of this name, if anything.
    pub(super) fn remembered(&self, name: &[u8]) -> Option<Rc<Known>> {
        self.known.borrow().get(name).cloned()
    }

    /// Runs `work` on the network, which is first created with these `parts` if it is missing. Without `parts`, a
    /// missing network gives `None`. If the network is deleted meanwhile, all starts again.
    async fn on_network<T: Transport, R>(
        &self,
        name: Name<'_, T>,
        parts: Option<usize>,
        mut work: impl AsyncFnMut(&Session<T>) -> R,
    ) -> Result<Option<R>> {
        loop {
            let known = match self.remembered(name.name) {
                Some(known) => known,
                None => {
                    let Some(known) = name.open(parts).await? else { return Ok(None) };
                    let mut all = self.known.borrow_mut();
                    if all.len() == MOST_REMEMBERED {
                        all.clear();
                    }
                    all.insert(name.name.into(), known.clone());
                    known
                }
            };
            let session = Session::new(name.transport, known, name.commands);
            let result = work(&session).await;
            if !session.is_gone.get() {
                return Ok(Some(result));
            }
            self.known.borrow_mut().remove(name.name);
        }
    }

    /// Makes a batch of writes, and gives the answer to each.
    pub async fn write(&self, transport: &impl Transport, batch: &Batch<'_>) -> Vec<Result<Answer>> {
        let name = Name { transport, name: batch.network, commands: batch.commands };
        let parts = batch.writes.iter().any(creates_network).then_some(DEFAULT_PARTS);
        match self.on_network(name, parts, async |session| session.write(&batch.writes).await).await {
            Ok(Some(answers)) => answers,
            Ok(None) => {
                batch.writes.iter().map(|write| answer_without_network(write, transport.now())).collect()
            }
            Err(error) => vec![Err(error); batch.writes.len()],
        }
    }

    /// Carries out one call. If it fails, nothing has been written to `out`.
    pub async fn run<T: Transport>(&self, transport: &T, call: Call<'_>, out: &mut dyn Writer) -> Result<()> {
        let Call { command, network, .. } = call;
        let name = |name| Name { transport, name, commands: Commands::from(command) };
        let parts = match &call.action {
            Action::Write(_) => {
                let mut batch = Batch::default();
                _ = batch.add(call);
                return self.write(transport, &batch).await.remove(0).map(|answer| answer.write(out));
            }
            Action::Names(names) => {
                let mut count = 0_usize;
                for &network in names {
                    let existed = match command {
                        Command::Del => self.delete(name(network)).await?,
                        _ => exists(name(network)).await?,
                    };
                    count += usize::from(existed);
                }
                count.write(out);
                return Ok(());
            }
            Action::Config(request) => Some(request.parts.unwrap_or(DEFAULT_PARTS)),
            Action::Verb(..) => Some(DEFAULT_PARTS),
            _ => None,
        };
        if let Action::Config(ConfigRequest { parts: Some(_), .. }) = call.action {
            // The number of parts is compared before any step could show that the network has been made anew.
            self.known.borrow_mut().remove(network);
        }
        match self
            .on_network(name(network), parts, async |session| perform(session, &call.action, out).await)
            .await?
        {
            Some(result) => result,
            None => perform_without_network(&call, transport.now(), out),
        }
    }

    async fn delete(&self, name: Name<'_, impl Transport>) -> Result<bool> {
        self.known.borrow_mut().remove(name.name);
        name.delete().await
    }
}

async fn exists(name: Name<'_, impl Transport>) -> Result<bool> {
    Ok(match name.find().await? {
        Found::Nothing => false,
        Found::Split(first) => matches!(first.stage, Stage::Ready | Stage::Filling),
        Found::OneKey | Found::Remains(_) => true,
    })
}

fn creates_network(write: &Write) -> bool {
    match write {
        Write::Post { post, only_edits, .. } => {
            !only_edits && !post.at.is_some_and(|time| SURELY_SECONDS.contains(&time))
        }
        Write::Follow(_) | Write::Entity(_) => true,
        Write::Retract(_) | Write::Unfollow { .. } | Write::Mend { .. } => false,
    }
}

/// The answer to a write that does not create its missing network.
fn answer_without_network(write: &Write, now: i64) -> Result<Answer> {
    match write {
        Write::Post { only_edits: true, .. } => Ok(Answer::Nil),
        Write::Post { post, .. } => {
            now.require_not_in_seconds("AT", post.at.unwrap_or(0)).map(|()| Answer::Nil)
        }
        _ => Ok(Answer::Integer(0)),
    }
}

async fn perform(
    session: &Session<'_, impl Transport>,
    action: &Action<'_>,
    out: &mut dyn Writer,
) -> Result<()> {
    match action {
        Action::Config(ConfigRequest { change, parts }) => {
            if parts.is_some_and(|parts| parts != session.parts()) {
                fail!(
                    "the network has {} parts; `reco feed split` copies it into another number",
                    session.parts()
                );
            }
            session.decree(DecreeRequest::Configure(change.clone())).await?;
            out.ok();
        }
        Action::Verb(verb, rule) => session.set_verb(verb, rule.clone()).await?.write(out),
        Action::Forget(request) => session.forget(request).await?.write(out),
        Action::Page(read) => session.page(read, out).await?,
        Action::Count(read) => session.count(read).await?.write(out),
        Action::Aggregate(reads) => {
            let mut lengths = Vec::new();
            for read in reads {
                lengths.push(session.count(read).await?[0]);
            }
            lengths.write(out);
        }
        Action::Connections(request, direction) => session.connections(*request, *direction, out).await?,
        Action::Stats(request) => session.stats(*request, out).await?,
        Action::Info { as_json } => {
            let (info, parts) = (session.info().await?, session.parts());
            json_if(*as_json, Written(|out| info.write_as("feed", &[("parts", &parts)], out))).write(out);
        }
        Action::Write(_) | Action::Names(_) => unreachable!("`run` handles these itself"),
    }
    Ok(())
}

/// Replies as one key does when it is missing.
fn perform_without_network(call: &Call, now: i64, out: &mut dyn Writer) -> Result<()> {
    let (empty, work) = (Network::default(), Work::unlimited());
    match &call.action {
        Action::Page(read) => {
            read.reply(empty.page(read.kind, read.viewer, &read.query, &Filters::new(&work), now)?, out)
        }
        Action::Count(_) => [0_usize; 2].write(out),
        Action::Aggregate(reads) => vec![0_usize; reads.len()].write(out),
        Action::Connections(request, _) => request.reply(&[]).write(out),
        &Action::Stats(StatsRequest { id, other, visitor }) => {
            empty.stats(id, other, visitor, now).write(out)
        }
        Action::Forget(_) => out.integer(0),
        _ => fail!("no such key {}", quoted(call.network)),
    }
    Ok(())
}
