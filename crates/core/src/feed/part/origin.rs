//! Decides a write at its origin: finds its answer, and writes the letters that tell this part and the others of it.

use super::effects::{Effect, Journal};
use super::occasion::Occasion;
use super::state::Part;
use crate::feed::commands::{EntityRequest, FollowRequest, RetractRequest};
use crate::feed::reading::affinity;
use crate::feed::removal::{EntityView, Visibility};
use crate::feed::steps::{
    Answer, FIRST_STAMP, LAST_STAMP, Letter, Mending, Message, Number, Outcome, Write, require_time,
};
use crate::feed::storage::{Activity, Holders, part_of};
use crate::feed::writing::{DataEdit, Edit, Post, Triple, choose_time, find_triple, require_short_chain};
use reco_base::error::{Result, fail};
use reco_base::record::require;
use reco_base::time::{Clock, MOST_MILLIS_AHEAD};

/// One write at its origin, while it is under way.
pub struct Origin<'a> {
    pub part: &'a mut Part,
    pub journal: &'a mut Journal,
    pub occasion: &'a Occasion<'a>,
    /// The generation at which the gateway read the owners that the write names.
    pub owners_generation: u64,
    /// The other parts that must get this part's letters before the write is answered.
    pub concerns: Vec<u8>,
}

impl Origin<'_> {
    /// Makes the write. `elsewhere` has the times at which other parts hold its triple, if they have been asked.
    /// Returns `None`, and does nothing, if they must be asked first.
    pub fn make(mut self, write: Write, elsewhere: Option<Vec<i64>>) -> Option<Outcome> {
        let admitted = self.admit(&write);
        if admitted.is_ok() && elsewhere.is_none() && self.must_ask(&write) {
            return None;
        }
        let answer = admitted.and_then(|()| self.decide(write, elsewhere));
        Some(Outcome { answer, concerns: self.concerns })
    }

    fn admit(&self, write: &Write) -> Result<()> {
        self.occasion.require_all(write.commands())?;
        require(write.origin().is_none_or(|name| self.part.id.share.has(name)), "a write of another part")
    }

    /// True if the write may be about an activity that only other parts still hold.
    fn must_ask(&self, write: &Write) -> bool {
        let Some((triple, at)) = write.target() else { return false };
        let earliest = at.unwrap_or(0).max(self.oldest());
        self.may_have_dropped(triple.subject, earliest)
            && at.is_none_or(|time| self.find(triple, time).is_none())
    }

    /// The earliest time that is within `MAXAGE`.
    fn oldest(&self) -> i64 {
        self.part.network.settings().oldest(self.occasion.now())
    }

    /// True if the subject's log may have dropped one of the subject's own activities from `time` or later.
    fn may_have_dropped(&self, subject: &[u8], time: i64) -> bool {
        let contents = self.part.contents();
        if self.part.id.share.parts == 1 || contents.horizon().dropped_until < Some(time) {
            return false;
        }
        // A log drops its entity's own activities oldest first, so look at the oldest that it still has. An activity
        // that is dated more than two minutes after that one's arrival was posted after it and is dated later, so it
        // cannot have been dropped.
        let oldest_own =
            contents.find_entity(subject).and_then(|entity| EntityView::of(contents, entity).oldest_own());
        let Some(&Activity { sequence, .. }) = oldest_own.map(|number| contents.activity(number)) else {
            return true;
        };
        sequence < FIRST_STAMP || time <= (sequence / 1000) as i64 + 2 * MOST_MILLIS_AHEAD
    }

    /// This part's copy of an activity.
    fn find(&self, triple: Triple, time: i64) -> Option<&Activity> {
        let contents = self.part.contents();
        let number = Visibility::of(contents).find(find_triple(contents, triple)?, time)?;
        Some(contents.activity(number))
    }

    fn part_of(&self, name: &[u8]) -> usize {
        part_of(name, self.part.id.share.parts)
    }

    /// Applies the message here, and writes it to each of these parts.
    fn send(&mut self, message: Message, parts: impl IntoIterator<Item = usize>) -> Result<()> {
        let Self { part, journal, occasion, .. } = self;
        if message.takes_memory() {
            occasion.require_memory()?;
        }
        let mut to: Vec<_> = parts
            .into_iter()
            .filter(|&other| other != part.id.share.index)
            .map(|other| other as u8)
            .collect();
        to.sort_unstable();
        to.dedup();
        if let Some(other) = to.iter().find(|&&other| part.outboxes[usize::from(other)].is_full()) {
            fail!(Unreachable, "too many writes are waiting for part {other}; nothing was changed");
        }
        let stamp = part.next_stamp(occasion.micros);
        let epoch =
            if part.owns_epoch { part.clock.epoch } else { stamp.max(part.clock.epoch + 1).min(LAST_STAMP) };
        let letter =
            Letter { number: Number { epoch, stamp }, generation: part.decrees.generation(), message };
        journal.enact(part, Effect::Send { letter, to: to.clone() })?;
        part.owns_epoch = true;
        self.concerns.extend(to);
        Ok(())
    }

    /// Sends a message to every part, since any of them may hold a copy of its activity.
    fn broadcast(&mut self, message: Message) -> Result<()> {
        self.send(message, self.part.others())
    }

    fn affinity(&self, from: &[u8], to: &[u8]) -> Option<f64> {
        affinity(self.part.contents(), from, to)
    }

    fn owner_of(&self, id: &[u8]) -> Option<Vec<u8>> {
        let contents = self.part.contents();
        Some(contents.name(contents.owners(contents.find_entity(id)?).next()?).to_vec())
    }

    fn decide(&mut self, write: Write, elsewhere: Option<Vec<i64>>) -> Result<Answer> {
        match write {
            Write::Post { post, only_edits, owners, not_before } => {
                self.occasion.require_memory()?;
                if let Some(time) = post.at {
                    if let Some(answer) = self.edit_or_pass_over(&post, time, only_edits, elsewhere)? {
                        return Ok(answer);
                    }
                } else {
                    require(!only_edits, "an edit without a time")?;
                }
                self.post(post, &owners, not_before)
            }
            Write::Retract(request) => self.retract(request, elsewhere.unwrap_or_default()),
            Write::Follow(follow) => {
                let is_new = self.affinity(follow.from, follow.to).is_none();
                self.send(Message::Follow(follow), [self.part_of(follow.to)])?;
                Ok(Answer::Integer(is_new.into()))
            }
            Write::Unfollow { from, to } => {
                // The letter goes even if there is no connection, since this may be the retry of a call whose own
                // letter is still on its way.
                let was_connected = self.affinity(from, to).is_some();
                self.send(Message::Unfollow { from, to }, [self.part_of(to)])?;
                Ok(Answer::Integer(was_connected.into()))
            }
            Write::Entity(request) => self.set_entity(request).map(|()| Answer::Ok),
            Write::Mend { to, what } => self.mend(to, what).map(|()| Answer::Ok),
        }
    }

    /// Handles a post that names its time, unless it adds a new activity.
    fn edit_or_pass_over(
        &mut self,
        post: &Post,
        time: i64,
        only_edits: bool,
        elsewhere: Option<Vec<i64>>,
    ) -> Result<Option<Answer>> {
        let now = self.occasion.now();
        if !only_edits {
            now.require_not_far_ahead("AT", time)?;
        }
        let is_aged = time < self.oldest();
        let exists = self.find(post.triple, time).is_some()
            || elsewhere.as_ref().is_some_and(|times| times.contains(&time));
        // Another gateway may have posted the activity since the parts were asked, and it must not stay public there.
        let may_exist = exists || (post.is_private && elsewhere.is_some());
        if !is_aged && may_exist {
            self.broadcast(Message::Edit(Edit::requested(post, time)))?;
        }
        if !is_aged && exists {
            return Ok(Some(Answer::Integer(time)));
        }
        if only_edits {
            return Ok(Some(Answer::Nil));
        }
        now.require_not_in_seconds("AT", time)?;
        Ok(is_aged.then_some(Answer::Integer(time)))
    }

    /// Those of the object's owners that still own it. A `FORGET` since they were read cuts the chain.
    fn remaining_owners<'n>(&self, object: &[u8], owners: &'n [&'n [u8]]) -> &'n [&'n [u8]] {
        let stays = |name: &[u8]| !self.part.decrees.has_forgotten_since(self.owners_generation, name);
        if stays(object) { &owners[..owners.iter().take_while(|owner| stays(owner)).count()] } else { &[] }
    }

    fn post<'n>(&mut self, mut post: Post<'n>, owners: &'n [&'n [u8]], not_before: i64) -> Result<Answer> {
        require_short_chain(post.triple.object, owners.len())?;
        require_time(not_before)?;
        post.to.extend(self.remaining_owners(post.triple.object, owners));
        let holders = || post.to.iter().copied().chain([post.triple.subject, post.triple.object]);
        let time = match post.at {
            Some(time) => time,
            None => {
                let contents = self.part.contents();
                let known = holders().filter_map(|name| contents.find_entity(name));
                let own: Holders = known.filter(|&holder| !contents.is_remote(holder)).collect();
                let (triple, now) = (find_triple(contents, post.triple), self.occasion.now());
                self.part.network.change(|change| choose_time(change, &own, triple, now, not_before))?
            }
        };
        let parts: Vec<_> = holders().map(|name| self.part_of(name)).collect();
        self.send(Message::Post(Post { at: Some(time), ..post }), parts)?;
        Ok(Answer::Integer(time))
    }

    /// `times` are those of the triple's activities that only other parts were found to hold.
    fn retract(&mut self, request: RetractRequest, mut times: Vec<i64>) -> Result<Answer> {
        let RetractRequest { triple, at } = request;
        // At any other time, an earlier retraction has removed the activity here, and is still on its way.
        times.retain(|&time| self.may_have_dropped(triple.subject, time));
        let contents = self.part.contents();
        if let Some(triple) = find_triple(contents, triple) {
            let visibility = Visibility::of(contents);
            let here = visibility.find_all(triple, at.unwrap_or(0)..=at.unwrap_or(i64::MAX));
            times.extend(here.map(|number| contents.activity(number).time));
        }
        times.retain(|&time| time >= self.oldest());
        times.sort_unstable();
        times.dedup();
        self.broadcast(Message::Retract(request))?;
        Ok(Answer::Integer(times.len() as i64))
    }

    fn set_entity(&mut self, request: EntityRequest) -> Result<()> {
        let Some(owner) = request.owner else { return self.send(Message::Entity(request), []) };
        let former = self.owner_of(request.id);
        if former.as_deref() == owner {
            // This may be the retry of a call whose letters are still on their way, to parts that are no longer known.
            let waiting = self.part.others().filter(|&other| !self.part.outboxes[other].is_empty());
            self.concerns.extend(waiting.map(|other| other as u8));
        }
        // Only this part keeps the data, so it stays out of the others' letters.
        let link = EntityRequest { data: None, ..request };
        let parts: Vec<_> =
            former.as_deref().into_iter().chain(owner).map(|name| self.part_of(name)).collect();
        let data = Message::Entity(EntityRequest { owner: None, ..request });
        data.check()?;
        self.send(Message::Entity(link), parts)?;
        if request.data.is_some() { self.send(data, []) } else { Ok(()) }
    }

    fn mend(&mut self, other: usize, what: Mending) -> Result<()> {
        self.part.require_other(other)?;
        match what {
            Mending::Mail => self.send(Message::Ping, [other]),
            Mending::Connection { from, to } => match self.affinity(from, to) {
                Some(affinity) => self.send(Message::Follow(FollowRequest { from, to, affinity }), [other]),
                None => self.send(Message::Unfollow { from, to }, [other]),
            },
            Mending::Owner { id } => {
                let owner = self.owner_of(id);
                self.send(
                    Message::Entity(EntityRequest { id, owner: Some(owner.as_deref()), data: None }),
                    [other],
                )
            }
            Mending::Held { triple, time, is_private, data } => match self.find(triple, time).cloned() {
                Some(own) if own.is_private == is_private && own.extras.data() == data => Ok(()),
                // Whichever of the two has lost an edit, what either has made private stays so.
                Some(own) => {
                    let data = own.extras.data().map_or(DataEdit::Remove, DataEdit::Replace);
                    self.broadcast(Message::Edit(Edit {
                        triple,
                        time,
                        makes_private: is_private || own.is_private,
                        data,
                    }))
                }
                None if self.may_have_dropped(triple.subject, time) => Ok(()),
                None => self.send(Message::Retract(RetractRequest { triple, at: Some(time) }), [other]),
            },
            Mending::Sent { triple, time, owners } => {
                let Some(own) = self.find(triple, time).cloned() else { return Ok(()) };
                let to = self.remaining_owners(triple.object, &owners).to_vec();
                let post =
                    Post { triple, at: Some(time), to, is_private: own.is_private, data: own.extras.data() };
                self.send(Message::Post(post), [other])
            }
        }
    }
}
