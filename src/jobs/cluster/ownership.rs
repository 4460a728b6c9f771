//! Finds out from `CLUSTER NODES` which slots this node may write.

use reco_base::error::{Result, error, fail, quoted};
use reco_base::slot::slot_of;
use reco_core::index::{SlotRanges, Version, stays_whole};
use reco_server::{Context, Flag, Locked};
use std::rc::Rc;

/// The slots that this node of a cluster has at one moment, and those that are being migrated key by key.
pub struct Ownership {
    /// The slots of this node, or on a replica those of its primary, without the ones that are leaving.
    pub slots: SlotRanges,
    /// The slots that are being migrated to another node key by key. A key that is written to one of them could end up
    /// on both nodes.
    pub(super) leaving: Vec<u16>,
    /// The slots that are being migrated to this node key by key. It serves their keys to a client that is redirected
    /// here.
    arriving: Vec<u16>,
}

/// The ownership that was read in the running tick, if any. Slots cannot move during a tick, so one reading serves all
/// jobs.
static OF_THIS_TICK: Locked<Option<Rc<Ownership>>> = Locked::new(None);

impl Ownership {
    /// Asks the server for this node's slots. Returns `None` outside a cluster.
    pub fn read(context: &Context) -> Result<Option<Self>> {
        if !context.is(Flag::Cluster) {
            return Ok(None);
        }
        let ownership = Self::parse(&context.cluster_nodes()?);
        ownership.map(Some).ok_or_else(|| error!("CLUSTER NODES does not say which slots this node has"))
    }

    /// Reads this node's slots from the text of `CLUSTER NODES`, or returns `None` if they are not in it.
    ///
    /// Each line describes one node. It has the node's id, its address, its flags, the id of its primary or `-`, four
    /// more fields, and then its slots.
    fn parse(nodes: &str) -> Option<Self> {
        let myself = nodes
            .lines()
            .find(|line| line.split(' ').nth(2).is_some_and(|flags| flags.contains("myself")))?;
        let line = match myself.split(' ').nth(3)? {
            "-" => myself,
            primary => nodes.lines().find(|line| line.starts_with(primary))?,
        };
        let (transfers, ranges): (Vec<_>, Vec<_>) =
            line.split(' ').skip(8).partition(|word| word.starts_with('['));
        // A slot on its way out reads `[slot->-node]`, and one on its way in `[slot-<-node]`.
        let outgoing_slot = |transfer: &&str| transfer[1..].split_once("->-")?.0.parse().ok();
        let mut leaving: Vec<u16> = transfers.iter().filter_map(outgoing_slot).collect();
        leaving.sort_unstable();
        let incoming_slot = |transfer: &&str| transfer[1..].split_once("-<-")?.0.parse().ok();
        let arriving = transfers.iter().filter_map(incoming_slot).collect();
        // Cut the leaving slots out of the node's ranges. With slot 5 leaving, `0-9` becomes `0-4` and `6-9`.
        let mut slots = SlotRanges::default();
        for range in ranges {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let mut first: u16 = first.parse().ok()?;
            let last: u16 = last.parse().ok()?;
            let gaps =
                leaving.partition_point(|&slot| slot < first)..leaving.partition_point(|&slot| slot <= last);
            for &gap in &leaving[gaps] {
                if gap > first {
                    slots.push(first, gap - 1);
                }
                first = gap + 1;
            }
            slots.push(first, last);
        }
        Some(Self { slots, leaving, arriving })
    }

    /// Returns true if clients can use a key of this name on this node. They cannot if an atomic migration is still
    /// copying the key to this node, or has left it behind here.
    pub fn lets_clients_reach(&self, key: &[u8]) -> bool {
        let slot = slot_of(key);
        self.slots.holds(key) || self.leaving.contains(&slot) || self.arriving.contains(&slot)
    }

    fn has_moving_slots(&self) -> bool {
        !self.leaving.is_empty() || !self.arriving.is_empty()
    }

    /// Returns true if any slot is being migrated to or from this node, key by key.
    pub(in crate::jobs) fn is_resharding(context: &Context) -> bool {
        matches!(Self::read(context), Ok(Some(now)) if now.has_moving_slots())
    }

    /// Returns this node's slots, or `None` outside a cluster. It asks the server only once in each tick.
    pub(in crate::jobs) fn of_this_tick(context: &Context) -> Result<Option<Rc<Self>>> {
        if let known @ Some(_) = OF_THIS_TICK.with(context, |known| known.clone()) {
            return Ok(known);
        }
        let ownership = Self::read(context)?.map(Rc::new);
        OF_THIS_TICK.with(context, |known| known.clone_from(&ownership));
        Ok(ownership)
    }

    /// Returns this node's slots, or `None` outside a cluster and while any slot is being migrated to or from this
    /// node.
    pub(in crate::jobs) fn steady_slots(context: &Context) -> Result<Option<SlotRanges>> {
        match Self::of_this_tick(context)? {
            Some(now) if !now.has_moving_slots() => Ok(Some(now.slots.clone())),
            _ => Ok(None),
        }
    }

    /// Forgets the slots that were read in this tick, since they may move before the next.
    pub(in crate::jobs) fn end_tick(context: &Context) {
        OF_THIS_TICK.with(context, Option::take);
    }

    /// Fails unless the version [suits](Self::suits) this node.
    pub(in crate::jobs) fn require_suited(
        ownership: Option<&Self>,
        index_key: &str,
        version: &Version,
    ) -> Result<()> {
        if !Self::suits(ownership, index_key, version) {
            let label = quoted(&version.label);
            fail!(
                "this node's slots have changed since version {label} was loaded; a new load puts everything right"
            );
        }
        Ok(())
    }

    /// Returns true if a version has the form that this node needs. A shard must have been cut for exactly the slots
    /// that the node has now. A whole version suits a server outside a cluster, where `ownership` is `None`, and suits
    /// a node of a cluster if its row keys need no splitting.
    pub fn suits(ownership: Option<&Self>, index_key: &str, version: &Version) -> bool {
        match (ownership, &version.shard) {
            (Some(ownership), Some(shard)) => ownership.slots == shard.slots,
            (Some(_), None) => stays_whole(index_key, version.row_keys.as_ref()),
            (None, shard) => shard.is_none(),
        }
    }
}
