//! Makes a part of a split network a data type. Its upkeep is that of the network which it holds.

use super::model::{Hooks, Listed, Model, Tended, TypeOf, UpkeepTurn};
use super::network::{free_when_suitable, tend, tend_after_write};
use reco_core::feed::Part;
use reco_server::{Context, Text, TypeHandle};
use std::ffi::CStr;
use std::sync::Weak;
use std::time::Duration;

/// The data type of keys that hold a part of a split network.
pub type PartType = TypeOf<Part>;

impl Model for Part {
    const NAME: &CStr = c"recopart1";
    const DESCRIPTION: &str = "a part of a split network";

    fn handle() -> &'static TypeHandle<PartType> {
        static HANDLE: TypeHandle<PartType> = TypeHandle::unregistered();
        &HANDLE
    }

    fn free(self: Box<Self>) {
        free_when_suitable(self);
    }
}

impl Hooks for Part {
    fn listed_identity(&self) -> Option<(Listed, Weak<()>)> {
        Some((Listed::Part, self.network().identity()))
    }

    fn took_records(&mut self) {
        self.network_mut().took_records();
    }

    fn after_write(&mut self, context: &Context, key: &Text, time_allowed: Duration) {
        tend_after_write::<Self>(self.network_mut(), context, key, time_allowed);
    }

    fn wait_before_upkeep(&self) -> Option<Duration> {
        self.network().wait_before_upkeep()
    }

    fn has_write_due(&self, now: i64) -> bool {
        self.network().has_write_due(now)
    }

    fn upkeep(&mut self, turn: &UpkeepTurn) -> Tended {
        tend::<Self>(self.network_mut(), turn)
    }
}
