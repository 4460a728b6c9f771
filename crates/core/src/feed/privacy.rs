//! Who is shown a private activity in an entity's log. A newsfeed has its own rule, in `collect`.

use super::holdings::Holdings;
use super::network::Network;

/// Whoever looks at a log, which may be someone else's.
pub struct Visitor<'a> {
    network: &'a Network,
    /// `None` for the public, and for a name that the network does not know.
    entity: Option<u32>,
    holdings: Holdings<'a>,
}

impl<'a> Visitor<'a> {
    /// Without a name, it is the public.
    pub fn new(network: &'a Network, name: Option<&[u8]>) -> Self {
        let entity = name.and_then(|name| network.entities.find(name));
        Self { network, entity, holdings: Holdings::of(network) }
    }

    pub fn is_public(&self) -> bool {
        self.entity.is_none()
    }

    pub fn is(&self, entity: u32) -> bool {
        self.entity == Some(entity)
    }

    /// A private activity is shown to its subject, to its object, and to whoever has it in their own log.
    #[inline]
    pub fn may_see(&mut self, number: u32) -> bool {
        let activity = &self.network.activities[number];
        if !activity.is_private {
            return true;
        }
        let Some(visitor) = self.entity else { return false };
        visitor == activity.subject || visitor == activity.object || self.holdings.is_in_log(visitor, number)
    }
}
