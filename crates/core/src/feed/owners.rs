//! Writes to an entity: its owner and its data.

use super::limits::LONGEST_CHAIN;
use super::network::Network;
use reco_base::error::{Result, fail, quoted};

impl Network {
    /// Changes what is given. An owner of `Some(None)` removes the link.
    pub fn set_entity(&mut self, id: &[u8], owner: Option<Option<&[u8]>>, data: Option<&[u8]>) -> Result<()> {
        let entities = &mut self.entities;
        entities.require_room(2)?;
        if let Some(Some(owner)) = owner {
            let above: Vec<_> = match entities.find(owner) {
                Some(owner) => entities.chain(owner).collect(),
                None => Vec::new(),
            };
            if owner == id || entities.find(id).is_some_and(|number| above.contains(&number)) {
                fail!("OWNER {} would make {} its own owner", quoted(owner), quoted(id));
            }
            if above.len() >= LONGEST_CHAIN {
                fail!("OWNER {} would make a chain of more than {LONGEST_CHAIN} owners", quoted(owner));
            }
        }
        let number = entities.intern(id);
        if data.is_some() {
            entities.set_data(number, data);
        }
        if let Some(owner) = owner {
            let owner = owner.map(|owner| entities.intern(owner));
            // What these viewers own is about to change, and their flags with it.
            let new_chain = owner.into_iter().flat_map(|owner| entities.chain(owner).chain([owner]));
            for viewer in entities.chain(number).chain(new_chain) {
                self.cache.discard(viewer);
            }
            entities.set_owner(number, owner);
        }
        entities.note_loss(number);
        self.tidy();
        Ok(())
    }
}
