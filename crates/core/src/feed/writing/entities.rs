//! Sets an entity's owner and its data.

use crate::feed::removal::Change;
use crate::feed::storage::LONGEST_CHAIN;
use reco_base::error::{Result, fail, quoted};

/// Sets an entity's owner, its data or both. What is `None` stays as it is, and an owner of `Some(None)`
/// leaves the entity without one.
pub fn set_entity(
    change: &mut Change,
    id: &[u8],
    owner: Option<Option<&[u8]>>,
    data: Option<&[u8]>,
) -> Result<()> {
    change.contents().require_room_for_entities(2)?;
    if let Some(Some(owner)) = owner {
        let contents = change.contents();
        let above = contents.find_entity(owner).into_iter().flat_map(|owner| contents.owners(owner));
        check_owner(id, owner, &above.map(|entity| contents.name(entity)).collect::<Vec<_>>())?;
    }
    let entity = change.intern(id);
    if let Some(data) = data {
        change.set_entity_data(entity, data);
    }
    if let Some(owner) = owner {
        let owner = owner.map(|owner| change.intern(owner));
        // The flag `about_owned` changes for the former owners and for the new ones.
        change.discard_newsfeeds_of_owners(entity);
        change.set_owner(entity, owner);
        change.discard_newsfeeds_of_owners(entity);
    }
    Ok(())
}

/// Fails if giving the entity `id` this owner would make a circle of owners, or too long a chain above it.
/// `above` has the owner's owner, that one's owner, and so on.
pub fn check_owner(id: &[u8], owner: &[u8], above: &[&[u8]]) -> Result<()> {
    if owner == id || above.contains(&id) {
        fail!("OWNER {} would make {} its own owner", quoted(owner), quoted(id));
    }
    if above.len() >= LONGEST_CHAIN {
        fail!("OWNER {} would make a chain of more than {LONGEST_CHAIN} owners", quoted(owner));
    }
    Ok(())
}
