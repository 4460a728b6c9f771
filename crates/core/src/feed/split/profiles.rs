//! The reads of a split network that are not of activities: connections, stats, and the network's size.

use super::session::Session;
use super::transport::Transport;
use crate::feed::commands::{ConnectionsRequest, StatsRequest};
use crate::feed::info::Info;
use crate::feed::reading::Stats;
use crate::feed::steps::{Reach, Request, Twin};
use crate::feed::storage::Direction;
use crate::feed::writing::Triple;
use reco_base::error::Result;
use reco_base::reply::{Reply, Writer};

impl<T: Transport> Session<'_, T> {
    pub async fn connections(
        &self,
        request: ConnectionsRequest<'_>,
        direction: Direction,
        out: &mut dyn Writer,
    ) -> Result<()> {
        let reply = self.ask(self.part_of(request.id), &Request::Connections(request, direction)).await?;
        request.reply(&reply.value::<Vec<_>>()?).write(out);
        Ok(())
    }

    pub async fn stats(&self, request: StatsRequest<'_>, out: &mut dyn Writer) -> Result<()> {
        let reply = self.ask(self.part_of(request.id), &Request::Stats(request)).await?;
        let (mut stats, doubtful): (Stats, Vec<(Triple, i64)>) = reply.value()?;
        if let Some(visitor) = request.visitor {
            let wanted: Vec<_> =
                doubtful.into_iter().map(|(triple, time)| Twin::at(triple, Some(time))).collect();
            stats.activities +=
                self.find_twins(&[(self.part_of(visitor), Reach::InLogOf(visitor))], &wanted).await?.len();
        }
        stats.write(out);
        Ok(())
    }

    /// The sum of the parts. An activity counts once for each part that holds it, and the verbs are those of the part
    /// that has the most.
    pub async fn info(&self) -> Result<Info> {
        let mut parts = self.values_of_all::<Info>(&Request::Info).await?;
        let mut total = parts.remove(0);
        for Info { counts, bytes, is_reclaiming, .. } in parts {
            total.bytes += bytes;
            total.is_reclaiming |= is_reclaiming;
            total.counts.entities += counts.entities;
            total.counts.connections += counts.connections;
            total.counts.activities += counts.activities;
            total.counts.verbs = total.counts.verbs.max(counts.verbs);
        }
        Ok(total)
    }
}
