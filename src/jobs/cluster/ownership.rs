//! Which slots this node may write.

use reco_base::error::{Result, error};
use reco_base::slot::slot_of;
use reco_core::index::{SlotRanges, Version, stays_whole};
use reco_server::{Context, Flag, Locked};
use std::rc::Rc;

pub struct Ownership {
    /// This node's slots, or its primary's, without those that are moving.
    pub slots: SlotRanges,
    /// Those being migrated key by key. A key written now could end up on both nodes.
    pub(super) moving: Vec<u16>,
    /// Those that are arriving key by key, whose keys this node serves if it is asked to.
    arriving: Vec<u16>,
}

/// Slots cannot move during a tick.
static OF_THIS_TICK: Locked<Option<Rc<Ownership>>> = Locked::new(None);

impl Ownership {
    /// `None` outside a cluster.
    pub fn read(context: &Context) -> Result<Option<Self>> {
        if !context.is(Flag::Cluster) {
            return Ok(None);
        }
        let ownership = Self::parse(&context.cluster_nodes()?);
        ownership.map(Some).ok_or_else(|| error!("CLUSTER NODES does not say which slots this node has"))
    }

    /// A line is: id, address, flags, its primary or `-`, four more fields, then slots.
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
        let mut moving: Vec<u16> = transfers.iter().filter_map(outgoing_slot).collect();
        moving.sort_unstable();
        let incoming_slot = |transfer: &&str| transfer[1..].split_once("-<-")?.0.parse().ok();
        let arriving = transfers.iter().filter_map(incoming_slot).collect();
        let mut slots = SlotRanges::default();
        for range in ranges {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let mut first: u16 = first.parse().ok()?;
            let last: u16 = last.parse().ok()?;
            let gaps =
                moving.partition_point(|&slot| slot < first)..moving.partition_point(|&slot| slot <= last);
            for &gap in &moving[gaps] {
                if gap > first {
                    slots.push(first, gap - 1);
                }
                first = gap + 1;
            }
            slots.push(first, last);
        }
        Some(Self { slots, moving, arriving })
    }

    /// False for a key that an atomic migration is still copying to this node, or has left behind on it.
    pub fn lets_clients_reach(&self, key: &[u8]) -> bool {
        let slot = slot_of(key);
        self.slots.holds(key) || self.moving.contains(&slot) || self.arriving.contains(&slot)
    }

    fn has_moving_slots(&self) -> bool {
        !self.moving.is_empty() || !self.arriving.is_empty()
    }

    /// True while any slot is on its way in or out, key by key.
    pub(in crate::jobs) fn is_resharding(context: &Context) -> bool {
        matches!(Self::read(context), Ok(Some(now)) if now.has_moving_slots())
    }

    pub(in crate::jobs) fn of_this_tick(context: &Context) -> Result<Option<Rc<Self>>> {
        if let known @ Some(_) = OF_THIS_TICK.with(context, |known| known.clone()) {
            return Ok(known);
        }
        let ownership = Self::read(context)?.map(Rc::new);
        OF_THIS_TICK.with(context, |known| known.clone_from(&ownership));
        Ok(ownership)
    }

    /// This node's slots, unless any is on its way in or out.
    pub(in crate::jobs) fn steady_slots(context: &Context) -> Result<Option<SlotRanges>> {
        match Self::of_this_tick(context)? {
            Some(now) if !now.has_moving_slots() => Ok(Some(now.slots.clone())),
            _ => Ok(None),
        }
    }

    pub(in crate::jobs) fn end_tick(context: &Context) {
        OF_THIS_TICK.with(context, Option::take);
    }

    /// True if a version holds exactly the rows whose keys belong here.
    pub fn suits(ownership: Option<&Self>, index_key: &str, version: &Version) -> bool {
        match (ownership, &version.shard) {
            (Some(ownership), Some(shard)) => ownership.slots == shard.slots,
            (Some(_), None) => stays_whole(index_key, version.row_keys.as_ref()),
            (None, shard) => shard.is_none(),
        }
    }
}
