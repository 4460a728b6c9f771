//! Carries letters from their origins to the other parts, and decrees to the parts that lack them.

use super::session::{Reply, Session, step_on};
use super::transport::{Step, Transport};
use crate::feed::steps::{Commands, Issued, Number, Parcel, Request, Status, Unserved};
use ahash::AHashMap;
use reco_base::error::{Error, Result};
use reco_base::record::require;
use serde_bytes::Bytes;

/// Why letters could not be delivered, under the index of their origin and that of their receiver.
pub type Undelivered = AHashMap<(usize, usize), Error>;

/// The letters from one origin to one other part, while they are being delivered.
struct Errand {
    origin: usize,
    parcel: Parcel,
    /// The errand is done once the letter of this number has arrived.
    goal: Number,
    /// How many times in a row the receiver has turned the parcel down.
    refusals: usize,
}

impl<T: Transport> Session<'_, T> {
    /// Delivers each origin's parcels, and the letters behind them that had no room.
    pub async fn deliver(&self, parcels: Vec<(usize, Parcel)>) -> Undelivered {
        let errand = |(origin, parcel): (usize, Parcel)| Errand {
            origin,
            goal: parcel.last_written,
            parcel,
            refusals: 0,
        };
        let mut errands: Vec<_> =
            parcels.into_iter().filter(|(_, parcel)| parcel.to < self.parts()).map(errand).collect();
        let mut undelivered = Undelivered::new();
        while !errands.is_empty() {
            let groups = self.by_part(errands.drain(..), |errand| errand.parcel.to);
            let steps = groups.iter().map(|(to, errands)| self.delivery_step(*to, errands));
            let replies = self.run(steps).await;
            for ((to, group), reply) in groups.into_iter().zip(replies) {
                let results = reply.and_then(|reply| self.results_of_delivery(to, &reply, group.len()));
                for (index, errand) in group.into_iter().enumerate() {
                    let origin = errand.origin;
                    let next = match &results {
                        Ok(results) => self.go_on(errand, results[index]).await,
                        Err(error) => Err(error.clone()),
                    };
                    match next {
                        Ok(next) => errands.extend(next),
                        Err(error) => _ = undelivered.insert((origin, to), error),
                    }
                }
            }
        }
        undelivered
    }

    /// Reads the reply of the part `to` to this many deliveries, and notes whether its server is full.
    fn results_of_delivery(
        &self,
        to: usize,
        reply: &Reply,
        count: usize,
    ) -> Result<Vec<Result<(), Unserved>>> {
        let (results, is_full): (Vec<_>, bool) = reply.value()?;
        require(results.len() == count, "the reply of a part")?;
        self.known.is_full[to].set(is_full);
        Ok(results)
    }

    /// Asks the parts that were full at their last delivery whether they still are.
    pub async fn look_at_full_parts(&self) {
        let full: Vec<_> = (0..self.parts()).filter(|&part| self.known.is_full[part].get()).collect();
        let steps = full.iter().map(|&part| self.step(part, &Request::Deliver(Vec::new())));
        for (&part, reply) in full.iter().zip(self.run(steps).await) {
            _ = reply.and_then(|reply| self.results_of_delivery(part, &reply, 0));
        }
    }

    /// A delivery can carry letters of other users' commands. After a refusal it is therefore sent on behalf of all
    /// writes, and then in turns under the gateway's own login.
    fn delivery_step(&self, to: usize, errands: &[Errand]) -> (usize, Step) {
        let deliveries = errands.iter().map(|errand| Bytes::new(&errand.parcel.delivery)).collect();
        let refusals = errands.iter().map(|errand| errand.refusals).max().unwrap_or(0);
        let commands = if refusals == 0 { self.commands } else { Commands::FEED_WRITES };
        let (key, id) = (self.known.keys[to].clone(), self.known.part_id(to));
        let step = step_on(key, Some(id), commands, &Request::Deliver(deliveries));
        (to, Step { is_upkeep: refusals > 0 && refusals % 2 == 0, ..step })
    }

    /// What is left of an errand after its receiver has answered.
    async fn go_on(&self, mut errand: Errand, answer: Result<(), Unserved>) -> Result<Option<Errand>> {
        let (origin, to) = (errand.origin, errand.parcel.to);
        match answer {
            Ok(()) if errand.parcel.last >= errand.goal => {
                let delivered = &mut self.known.delivered.borrow_mut()[origin];
                delivered.retain(|&(other, _)| other != to);
                delivered.push((to, errand.parcel.last));
                return Ok(None);
            }
            Ok(()) => {
                let request = Request::Collect { delivered: vec![(to, errand.parcel.last)], to: vec![to] };
                let next = self.ask(origin, &request).await?.value::<Vec<Parcel>>()?.pop();
                return Ok(next.map(|parcel| Errand { parcel, refusals: 0, ..errand }));
            }
            Err(Unserved::Behind) => self.catch_up(to, origin).await?,
            Err(_) => {}
        }
        errand.refusals += 1;
        if errand.refusals > 2 {
            self.wait_for(to, "it has not taken earlier writes of other users").await?;
        }
        Ok(Some(errand))
    }

    /// Tells an origin which of its letters have arrived, and delivers all the others.
    pub async fn empty_outboxes(&self, origins: &[usize]) -> Result<()> {
        let collect = |origin: usize, to: Vec<usize>| {
            let delivered = std::mem::take(&mut self.known.delivered.borrow_mut()[origin]);
            self.step(origin, &Request::Collect { delivered, to })
        };
        let to_all =
            |&origin: &usize| collect(origin, (0..self.parts()).filter(|&to| to != origin).collect());
        let (mut parcels, mut failure) = (Vec::new(), None);
        for (&origin, reply) in origins.iter().zip(self.run(origins.iter().map(to_all)).await) {
            match reply.and_then(|reply| reply.value::<Vec<Parcel>>()) {
                Ok(found) => parcels.extend(found.into_iter().map(|parcel| (origin, parcel))),
                Err(error) => failure = Some(error),
            }
        }
        let mut senders: Vec<_> = parcels.iter().map(|&(origin, _)| origin).collect();
        senders.dedup();
        let undelivered = self.deliver(parcels).await;
        self.run_all(senders.into_iter().map(|origin| collect(origin, Vec::new()))).await?;
        failure.or(undelivered.into_values().next()).map_or(Ok(()), Err)
    }

    /// Gives a part these decrees, under the gateway's own login if they are of commands that this user may not run.
    /// Returns the generation that the part has reached.
    async fn hand_over(&self, part: usize, decrees: Vec<Issued>) -> Result<u64> {
        let (_, step) = self.step(part, &Request::CatchUp(decrees));
        loop {
            for is_upkeep in [false, true] {
                let reply: Reply = self.run([(part, Step { is_upkeep, ..step.clone() })]).await.remove(0)?;
                if let Ok((generation, _)) = reply.outcome::<(u64, usize)>()? {
                    return Ok(generation);
                }
            }
            self.wait_for(part, "it has not taken an earlier CONFIG, VERB or FORGET of another user").await?;
        }
    }

    /// Gives the part `behind` all the decrees that the part `ahead` has applied so far.
    pub async fn catch_up(&self, behind: usize, ahead: usize) -> Result<()> {
        let goal = self.ask(ahead, &Request::Status).await?.value::<Status>()?.generation;
        let mut reached = self.hand_over(behind, Vec::new()).await?;
        while reached < goal {
            let decrees: Vec<Issued> =
                self.ask(ahead, &Request::Decrees { after: reached }).await?.value()?;
            if decrees.is_empty() {
                break;
            }
            reached = self.hand_over(behind, decrees).await?;
        }
        Ok(())
    }

    /// Brings every part that is listed with its generation up to the highest of those, and returns that.
    pub async fn level_generations(&self, generations: &[(usize, u64)]) -> Result<u64> {
        let Some(&(ahead, highest)) = generations.iter().max_by_key(|(_, generation)| generation) else {
            return Ok(0);
        };
        for &(behind, _) in generations.iter().filter(|(_, generation)| *generation < highest) {
            self.catch_up(behind, ahead).await?;
        }
        Ok(highest)
    }
}
