//! Decides who is shown a private activity in an entity's log. A newsfeed has a simpler rule, in `collect`.

use crate::feed::removal::{Contents, Visibility};

/// Whoever looks at a log, which may be their own or someone else's.
pub struct Visitor<'a> {
    contents: &'a Contents,
    /// The visitor's number, or `None` for the public and for a name that the network does not know.
    entity: Option<u32>,
    visibility: Visibility<'a>,
}

impl<'a> Visitor<'a> {
    /// The visitor of this name or, without a name, the public.
    pub fn new(contents: &'a Contents, name: Option<&[u8]>) -> Self {
        let entity = name.and_then(|name| contents.find_entity(name));
        Self { contents, entity, visibility: Visibility::of(contents) }
    }

    /// True if the visitor is no entity of the network, and so may see nothing private.
    pub fn is_public(&self) -> bool {
        self.entity.is_none()
    }

    pub fn is(&self, entity: u32) -> bool {
        self.entity == Some(entity)
    }

    /// True if the visitor may see the activity of this number. A private activity is shown only to its
    /// subject, to its object, and to whoever has it in their own log.
    #[inline]
    pub fn may_see(&self, number: u32) -> bool {
        let activity = self.contents.activity(number);
        if !activity.is_private {
            return true;
        }
        let Some(visitor) = self.entity else { return false };
        visitor == activity.subject
            || visitor == activity.object
            || self.visibility.is_in_log(visitor, number)
    }
}
