//! Carries out writes that have one origin each. Many go together, so that a pipeline costs each part a few steps.

use super::owners::Owners;
use super::session::Session;
use super::transport::Transport;
use crate::feed::commands::{EntityRequest, FollowRequest};
use crate::feed::steps::{
    Answer, Mending, Originated, Outcome, OwnersRequest, Parcel, Reach, Request, Twin, Write, WritesRequest,
};
use crate::feed::writing::check_owner;
use reco_base::error::{Error, Result, fail};
use reco_base::record::damaged;

/// A write that is still to be made, with its place in the batch.
struct Pending<'a> {
    place: usize,
    write: Write<'a>,
    /// The times at which other parts hold the write's triple, once they have been asked.
    elsewhere: Option<Vec<i64>>,
}

/// What has come of a batch so far.
struct Progress {
    /// For each write that has been made or refused, its origin and its outcome.
    outcomes: Vec<Option<(usize, Outcome)>>,
    parcels: Vec<(usize, Parcel)>,
}

impl Progress {
    fn refuse(&mut self, place: usize, error: Error) {
        self.outcomes[place] = Some((0, Outcome { answer: Err(error), concerns: Vec::new() }));
    }
}

impl<T: Transport> Session<'_, T> {
    /// Makes the writes, and gives their answers once all the parts that each concerns have applied it. The writes of
    /// one origin are made in their order. No two may have the same `target`.
    pub async fn write(&self, writes: &[Write<'_>]) -> Vec<Result<Answer>> {
        self.look_at_full_parts().await;
        let mut owners = Owners::find(self, owners_needed(writes)).await;
        let mut progress = Progress { outcomes: writes.iter().map(|_| None).collect(), parcels: Vec::new() };
        let findings: Vec<_> = writes
            .iter()
            .map(|write| self.require_room_for(write).and_then(|()| look_up(write, &mut owners)))
            .collect();
        let mut pending = Vec::with_capacity(writes.len());
        for (place, (write, finding)) in writes.iter().zip(&findings).enumerate() {
            match finding {
                Ok(finding) => {
                    pending.push(Pending { place, write: finding.added_to(write), elsewhere: None })
                }
                Err(error) => progress.refuse(place, error.clone()),
            }
        }

        self.change_entities_first(&mut pending, owners.generation, &mut progress).await;
        let mut groups =
            self.by_part(pending, |pending| self.part_of(pending.write.origin().unwrap_or_default()));
        self.originate(&mut groups, owners.generation, &mut progress).await;
        if !groups.is_empty() {
            self.ask_elsewhere(&mut groups, &mut progress).await;
            self.originate(&mut groups, owners.generation, &mut progress).await;
        }

        let undelivered = self.deliver(progress.parcels).await;
        let answer = |outcome: Option<(usize, Outcome)>| {
            let (origin, Outcome { answer, concerns }) =
                outcome.ok_or_else(|| damaged("the reply of a part"))?;
            match concerns.iter().find_map(|&to| undelivered.get(&(origin, to.into()))) {
                Some(error) if answer.is_ok() => {
                    Err(error.clone().within(|cause| format!("{cause}; the write will be finished later")))
                }
                _ => answer,
            }
        };
        progress.outcomes.into_iter().map(answer).collect()
    }

    /// Fails if the write would add a link to a part that is known to be full. A post asks its parts in any case.
    fn require_room_for(&self, write: &Write) -> Result<()> {
        if let Write::Follow(FollowRequest { to: other, .. })
        | Write::Entity(EntityRequest { owner: Some(Some(other)), .. }) = write
            && self.known.is_full[self.part_of(other)].get()
        {
            fail!(Oom, "part {} is on a server whose used memory is over maxmemory", self.part_of(other));
        }
        Ok(())
    }

    /// A post's owners are those that the earlier writes of its batch leave. So if the batch has both, the `ENTITY`s
    /// are made first, and a post that has counted on a change of owner fails with it.
    async fn change_entities_first(
        &self,
        pending: &mut Vec<Pending<'_>>,
        owners_generation: u64,
        progress: &mut Progress,
    ) {
        let changed = |pending: &Pending<'_>| {
            matches!(pending.write, Write::Entity(EntityRequest { owner: Some(_), .. }))
        };
        if !pending.iter().any(changed)
            || !pending.iter().any(|pending| matches!(pending.write, Write::Post { .. }))
        {
            return;
        }
        let entities: Vec<_> =
            pending.extract_if(.., |pending| matches!(pending.write, Write::Entity(_))).collect();
        let changes: Vec<_> = entities
            .iter()
            .filter(|&it| changed(it))
            .map(|it| (it.place, it.write.origin().unwrap_or_default()))
            .collect();
        let mut groups =
            self.by_part(entities, |pending| self.part_of(pending.write.origin().unwrap_or_default()));
        self.originate(&mut groups, owners_generation, progress).await;
        for (place, id) in changes {
            let Some((_, Outcome { answer: Err(error), .. })) = &progress.outcomes[place] else { continue };
            let error = error
                .clone()
                .within(|cause| format!("the change of owner before this post has failed: {cause}"));
            let relies_on_it = |later: &mut Pending| {
                let Write::Post { post, owners, .. } = &later.write else { return false };
                later.place > place && (post.triple.object == id || owners.contains(&id))
            };
            pending
                .extract_if(.., relies_on_it)
                .for_each(|later| progress.refuse(later.place, error.clone()));
        }
    }

    /// Gives each origin its writes, and leaves in `groups` those that it has not got to.
    async fn originate(
        &self,
        groups: &mut Vec<(usize, Vec<Pending<'_>>)>,
        owners_generation: u64,
        progress: &mut Progress,
    ) {
        let steps = groups.iter().map(|(origin, group)| {
            let delivered = std::mem::take(&mut self.known.delivered.borrow_mut()[*origin]);
            let writes =
                group.iter().map(|pending| (pending.write.clone(), pending.elsewhere.clone())).collect();
            self.step(*origin, &Request::Writes(WritesRequest { delivered, owners_generation, writes }))
        });
        let replies = self.run(steps).await;
        for ((origin, group), reply) in groups.iter_mut().zip(replies) {
            match reply.and_then(|reply| reply.value()) {
                Ok(Originated { outcomes, parcels }) => {
                    for (pending, outcome) in group.drain(..outcomes.len().min(group.len())).zip(outcomes) {
                        progress.outcomes[pending.place] = Some((*origin, outcome));
                    }
                    // A later parcel has the letters of an earlier one too.
                    progress.parcels.extend(parcels.into_iter().map(|parcel| (*origin, parcel)));
                }
                Err(error) => {
                    group.drain(..).for_each(|pending| progress.refuse(pending.place, error.clone()))
                }
            }
        }
        groups.retain(|(_, group)| !group.is_empty());
    }

    /// Asks all the parts which of the activities that these writes are about they hold. If that fails, it refuses the
    /// writes that are about any.
    async fn ask_elsewhere(&self, groups: &mut Vec<(usize, Vec<Pending<'_>>)>, progress: &mut Progress) {
        let all =
            groups.iter_mut().flat_map(|(origin, group)| group.iter_mut().map(|pending| (*origin, pending)));
        let mut asking: Vec<_> = all.filter(|(_, pending)| pending.write.target().is_some()).collect();
        let targets = asking.iter().filter_map(|(_, pending)| pending.write.target());
        let request =
            Request::Twins(Reach::Anywhere, targets.map(|(triple, at)| Twin::at(triple, at)).collect());
        let found = match self.values_of_all::<Vec<(usize, i64)>>(&request).await {
            Ok(found) => found,
            Err(error) => {
                for (_, group) in groups.iter_mut() {
                    let refused = group.extract_if(.., |pending| pending.write.target().is_some());
                    refused.for_each(|pending| progress.refuse(pending.place, error.clone()));
                }
                return groups.retain(|(_, group)| !group.is_empty());
            }
        };
        // For each write, each time that a part holds, with whether that part is the origin.
        let mut times = vec![Vec::new(); asking.len()];
        for (part, found) in found.into_iter().enumerate() {
            for (index, time) in found.into_iter().filter(|&(index, _)| index < asking.len()) {
                times[index].push((time, part == asking[index].0));
            }
        }
        for ((_, pending), mut times) in asking.iter_mut().zip(times) {
            // The origin counts its own copies as it retracts them, so that two retractions do not both count one.
            let is_retraction = matches!(pending.write, Write::Retract(_));
            times.sort_unstable();
            let copies = times.chunk_by(|one, next| one.0 == next.0);
            let counted = copies
                .filter(|copies| !is_retraction || copies.iter().all(|&(_, is_at_origin)| !is_at_origin));
            pending.elsewhere = Some(counted.map(|copies| copies[0].0).collect());
        }
    }
}

/// The entities whose owners and logs these writes depend on.
fn owners_needed<'a>(writes: &[Write<'a>]) -> OwnersRequest<'a> {
    let mut request = OwnersRequest::default();
    for write in writes {
        match write {
            Write::Post { post, only_edits: false, .. } => {
                request.entities.push(post.triple.object);
                request.entities.extend(&post.to);
                request.verbs.push(post.triple.verb);
                request.needs_times |= post.at.is_none();
            }
            Write::Entity(EntityRequest { owner: Some(Some(owner)), .. }) => request.entities.push(owner),
            Write::Mend { what: Mending::Sent { triple, .. }, .. } => request.entities.push(triple.object),
            _ => {}
        }
    }
    request.verbs.sort_unstable();
    request.verbs.dedup();
    request
}

/// What the other parts have said that one write needs.
#[derive(Default)]
struct Finding {
    owners: Vec<Box<[u8]>>,
    not_before: i64,
}

impl Finding {
    fn added_to<'a>(&'a self, write: &Write<'a>) -> Write<'a> {
        let mut write = write.clone();
        if let Write::Post { owners, .. } | Write::Mend { what: Mending::Sent { owners, .. }, .. } =
            &mut write
        {
            owners.extend(self.owners.iter().map(|owner| &owner[..]));
        }
        if let Write::Post { not_before, .. } = &mut write {
            *not_before = self.not_before;
        }
        write
    }
}

/// Checks one write against the owners, as the earlier writes of its batch leave them.
fn look_up<'a>(write: &Write<'a>, owners: &mut Owners<'a>) -> Result<Finding> {
    let mut finding = Finding::default();
    match *write {
        Write::Post { ref post, only_edits: false, .. } => {
            let above = owners.above(post.triple.object)?;
            for holder in above.iter().chain(&post.to).chain([&post.triple.object]) {
                finding.not_before = finding.not_before.max(owners.admit_post(holder, post.triple.verb)?);
            }
            finding.owners = above.into_iter().map(Box::from).collect();
        }
        Write::Entity(EntityRequest { id, owner: Some(owner), .. }) => {
            if let Some(owner) = owner {
                check_owner(id, owner, &owners.above(owner)?)?;
            }
            owners.set_owner(id, owner);
        }
        Write::Mend { what: Mending::Sent { triple, .. }, .. } => {
            finding.owners = owners.above(triple.object)?.into_iter().map(Box::from).collect();
        }
        _ => {}
    }
    Ok(finding)
}
