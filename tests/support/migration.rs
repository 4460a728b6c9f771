//! The atomic slot migration of Redis 8.4 and Valkey 9, which a test can hold open.

use super::cluster::Cluster;
use super::server::{is_valkey, not_tested, server_name, signal};
use super::waiting::wait_until;
use reco_base::slot::slot_of;
use std::ops::Range;

/// Says so if the server has none.
pub fn has_atomic_migration() -> bool {
    let has_it = !server_name().starts_with("Redis 7");
    if !has_it {
        not_tested(&format!("{} has no atomic slot migration", server_name()));
    }
    has_it
}

/// A migration whose snapshot has begun, and stands still.
pub struct HeldMigration<'a> {
    cluster: &'a Cluster,
    child: String,
    to: usize,
    slots: Range<usize>,
}

impl Cluster {
    pub fn start_atomic_migration(&self, from: usize, to: usize, slots: Range<usize>) {
        let range = format!("{} {}", slots.start, slots.end - 1);
        if is_valkey() {
            self.nodes[from]
                .client()
                .run(&format!("CLUSTER MIGRATESLOTS SLOTSRANGE {range} NODE {}", self.id(to)));
        } else {
            self.nodes[to].client().run(&format!("CLUSTER MIGRATION IMPORT {range}"));
        }
    }

    pub fn await_owner(&self, owner: usize, slot: usize) {
        wait_until("the slots have moved", || self.place_of_slot(slot) == owner);
        self.await_agreement();
    }

    /// Gives the source's snapshot time to send what `has_arrived` looks for, and then stops it. To make the
    /// snapshot last, the last slot gets some more keys.
    pub fn hold_atomic_migration(
        &self,
        (from, to): (usize, usize),
        slots: Range<usize>,
        has_arrived: impl Fn() -> bool,
    ) -> HeldMigration<'_> {
        let (source, mut client) = (&self.nodes[from], self.nodes[from].client());
        let is_in_last_slot = |tag: &u32| usize::from(slot_of(tag.to_string().as_bytes())) == slots.end - 1;
        let tag = (0..).find(is_in_last_slot).unwrap();
        client.run_all((0..100).map(|number| (format!("SET {{{tag}}}filler{number}"), vec![b'x'; 20_000])));
        client.run("CONFIG SET rdb-key-save-delay 30000 repl-timeout 600");
        self.nodes[to].client().run("CONFIG SET repl-timeout 600");
        wait_until("no child is left from a full sync", || source.children().is_empty());
        self.start_atomic_migration(from, to, slots.clone());
        wait_until("the snapshot has begun", || !source.children().is_empty() && has_arrived());
        let child = source.children();
        signal("STOP", &child);
        client.run("CONFIG SET rdb-key-save-delay 0");
        HeldMigration { cluster: self, child, to, slots }
    }
}

impl HeldMigration<'_> {
    pub fn finish(self) {
        assert_ne!(self.cluster.place_of_slot(self.slots.start), self.to, "the migration was not held");
        signal("CONT", &self.child);
        self.cluster.await_owner(self.to, self.slots.start);
    }
}
