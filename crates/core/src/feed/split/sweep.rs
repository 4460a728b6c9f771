//! Finishes what any gateway has left undone in a network: its letters, its decrees, or its deletion.

use super::life::Name;
use super::networks::Networks;
use super::session::{Known, Reply, Session, step_on};
use super::transport::Transport;
use crate::feed::steps::{Command, Commands, Request, Stage, Status};
use reco_base::error::Result;

/// Sweeps the network that has parts under these keys. The parts that can be reached are served even if others cannot,
/// and the first error is given at the end.
pub async fn sweep(
    networks: &Networks,
    transport: &impl Transport,
    name: &[u8],
    keys: &[Vec<u8>],
) -> Result<()> {
    // Reads find out what there is to do, so that an idle network gets no writes.
    let steps =
        keys.iter().map(|key| step_on(key[..].into(), None, Command::Exists.into(), &Request::Status));
    let (mut statuses, mut failure) = (Vec::<Status>::new(), None);
    for reply in transport.send(steps.collect()).await {
        match reply.and_then(|reply| Reply(reply).outcome::<Status>()) {
            Ok(status) => statuses.extend(status),
            Err(error) => failure = Some(error),
        }
    }
    statuses.retain(|status| status.stage != Stage::Creating || status.id.share.index == 0);
    let Some(&Status { id, .. }) = statuses.iter().max_by_key(|status| status.id.network) else {
        return failure.map_or(Ok(()), Err);
    };
    statuses.retain(|status| status.id.network == id.network && status.id.share.parts == id.share.parts);
    match statuses.iter().find(|status| status.id.share.index == 0).map(|first| first.stage) {
        Some(Stage::Deleting) => {
            return Name { transport, name, commands: Command::Del.into() }.finish_deleting(id).await;
        }
        Some(Stage::Creating | Stage::Filling) => return Ok(()),
        Some(Stage::Ready) | None => {}
    }
    let known = networks
        .remembered(name)
        .filter(|known| known.id == id.network)
        .unwrap_or_else(|| Known::new(name, id));
    let session = Session::new(transport, known, Commands::FEED_WRITES);
    let settled = session.settle(&statuses).await;
    if session.is_gone.get() { Ok(()) } else { failure.map_or(settled, Err) }
}

impl<T: Transport> Session<'_, T> {
    /// Brings the parts that have given these statuses up to date with each other.
    pub async fn settle(&self, statuses: &[Status]) -> Result<()> {
        let index = |status: &Status| status.id.share.index;
        let generations: Vec<_> = statuses.iter().map(|status| (index(status), status.generation)).collect();
        let levelled = self.level_generations(&generations).await;
        self.empty_outboxes(&statuses.iter().filter(|status| status.has_mail).map(index).collect::<Vec<_>>())
            .await?;
        levelled?;
        // Every part had applied the decrees up to this one before its outboxes were emptied. So no letter is left
        // that was written before them.
        if statuses.len() == self.parts()
            && let Some(generation) = statuses.iter().map(|status| status.generation).min()
        {
            let keeping = statuses.iter().filter(|status| status.has_old_decrees);
            self.run_all(keeping.map(|status| self.step(index(status), &Request::Retire { generation })))
                .await?;
        }
        Ok(())
    }
}
