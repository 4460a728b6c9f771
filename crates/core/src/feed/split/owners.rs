//! Follows the links between entities and their owners from part to part, one level in each round of steps.

use super::session::Session;
use super::transport::Transport;
use crate::feed::steps::{MOST_IN_A_STEP, OwnerLinks, OwnersRequest, Request};
use crate::feed::storage::{LONGEST_CHAIN, part_of};
use ahash::{AHashMap, AHashSet};
use reco_base::error::{Error, Result};
use smallvec::SmallVec;
use std::borrow::Cow;

/// What an entity's part has said of it.
#[derive(Default)]
struct Link {
    owner: Option<Box<[u8]>>,
    /// The earliest time at which the entity's log would keep a post.
    not_before: i64,
}

/// The owners of some entities, and of their owners in turn, as far as their parts could be asked.
pub struct Owners<'a> {
    links: AHashMap<Cow<'a, [u8]>, Link>,
    /// The error of each part that could not be asked, under its index.
    failures: AHashMap<usize, Error>,
    /// The verbs that parts cannot take posts of, each with the part and its reason.
    refusals: Vec<(usize, &'a str, Error)>,
    parts: usize,
    /// The lowest generation of any part that has answered.
    pub generation: u64,
}

impl<'a> Owners<'a> {
    /// Asks for the owners of the request's entities, then for theirs, and so on.
    pub async fn find(session: &Session<'_, impl Transport>, request: OwnersRequest<'a>) -> Self {
        let OwnersRequest { entities, verbs, needs_times } = request;
        let links = AHashMap::with_capacity(entities.len());
        let (failures, refusals) = Default::default();
        let mut owners = Self { links, failures, refusals, parts: session.parts(), generation: u64::MAX };
        let mut level: Vec<_> = entities.into_iter().map(Cow::Borrowed).collect();
        // One more level than a chain may have shows that it is too long.
        for _ in 0..=LONGEST_CHAIN {
            level.retain(|name| {
                !owners.links.contains_key(name)
                    && owners.links.insert(name.clone(), Link::default()).is_none()
            });
            level.retain(|name| !owners.failures.contains_key(&session.part_of(name)));
            if level.is_empty() {
                break;
            }
            let groups = session.by_part(level.iter().map(|name| &name[..]), |name| session.part_of(name));
            let chunks = groups
                .iter()
                .flat_map(|(part, names)| names.chunks(MOST_IN_A_STEP).map(|names| (*part, names)));
            let steps = chunks.clone().map(|(part, names)| {
                session.step(
                    part,
                    &Request::Owners(OwnersRequest {
                        entities: names.to_vec(),
                        verbs: verbs.clone(),
                        needs_times,
                    }),
                )
            });
            let mut next_level = Vec::new();
            for ((part, names), reply) in chunks.clone().zip(session.run(steps).await) {
                let noted = reply.and_then(|reply| {
                    let reply: OwnerLinks = reply.value()?;
                    next_level.extend(
                        reply.links.iter().filter_map(|&(owner, _)| Some(Cow::Owned(owner?.to_vec()))),
                    );
                    owners.note(part, names, &verbs, reply);
                    Ok(())
                });
                owners.failures.extend(noted.err().map(|error| (part, error)));
            }
            level = next_level;
        }
        owners
    }

    fn note(&mut self, part: usize, names: &[&[u8]], verbs: &[&'a str], reply: OwnerLinks) {
        self.generation = self.generation.min(reply.generation);
        for (&name, (owner, not_before)) in names.iter().zip(reply.links) {
            if (owner.is_some() || not_before > 0)
                && let Some(link) = self.links.get_mut(name)
            {
                *link = Link { owner: owner.map(Box::from), not_before };
            }
        }
        let refused = reply
            .refused_verbs
            .into_iter()
            .filter_map(|(index, error)| Some((part, *verbs.get(index)?, error)));
        self.refusals.extend(refused);
    }

    /// Fails if the entity's part could not be asked.
    fn require_heard(&self, name: &[u8]) -> Result<()> {
        if self.failures.is_empty() {
            return Ok(());
        }
        self.failures.get(&part_of(name, self.parts)).cloned().map_or(Ok(()), Err)
    }

    /// The entity's owner, then that owner's owner, and so on. Two calls that ran side by side can have made a circle
    /// of owners, so the chain ends before any entity comes again.
    pub fn above(&self, entity: &[u8]) -> Result<SmallVec<[&[u8]; 4]>> {
        let mut chain = SmallVec::new();
        let mut last = entity;
        while chain.len() <= LONGEST_CHAIN {
            self.require_heard(last)?;
            match self.links.get(last).and_then(|link| link.owner.as_deref()) {
                Some(owner) if owner != entity && !chain.contains(&owner) => {
                    chain.push(owner);
                    last = owner;
                }
                _ => break,
            }
        }
        Ok(chain)
    }

    /// The earliest time at which the holder's log would keep a post. It fails if the holder's part would take no post
    /// of this verb.
    pub fn admit_post(&self, holder: &[u8], verb: &str) -> Result<i64> {
        self.require_heard(holder)?;
        let is_meant = |part: usize| part == part_of(holder, self.parts);
        if let Some((.., error)) =
            self.refusals.iter().find(|&&(part, refused, _)| refused == verb && is_meant(part))
        {
            return Err(error.clone());
        }
        Ok(self.links.get(holder).map_or(0, |link| link.not_before))
    }

    /// Notes a change of owner that comes before the later writes of a batch.
    pub fn set_owner(&mut self, entity: &'a [u8], owner: Option<&[u8]>) {
        self.links.entry(entity.into()).or_default().owner = owner.map(Box::from);
    }
}

impl<T: Transport> Session<'_, T> {
    /// The entity and all that it owns at any depth, or `None` if it owns more than `most`.
    pub async fn with_all_it_owns(&self, root: &[u8], most: usize) -> Result<Option<Vec<Box<[u8]>>>> {
        let mut found: Vec<Box<[u8]>> = vec![root.into()];
        let mut seen: AHashSet<Box<[u8]>> = found.iter().cloned().collect();
        let mut visited = 0;
        while visited < found.len() {
            let end = found.len().min(visited + MOST_IN_A_STEP);
            let groups =
                self.by_part(found[visited..end].iter().map(|name| &name[..]), |name| self.part_of(name));
            let steps =
                groups.into_iter().map(|(part, owners)| self.step(part, &Request::Owned { owners, most }));
            for reply in self.run_all(steps).await? {
                let Some(owned) = reply.value::<Option<Vec<&[u8]>>>()? else { return Ok(None) };
                found.extend(owned.into_iter().filter(|&name| seen.insert(name.into())).map(Box::from));
            }
            if found.len() > most + 1 {
                return Ok(None);
            }
            visited = end;
        }
        Ok(Some(found))
    }
}
