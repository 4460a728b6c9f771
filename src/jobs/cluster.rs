//! Which slots this node may write, and where in a cluster an index belongs. The server checks
//! neither for a module's own writes.

use crate::catalog::index_keys;
use crate::error::{Result, error, fail, quoted};
use crate::index::{Family, Index, SlotRanges, Version};
use crate::server::{Context, Flag, Keyspace, Locked, OwnedText};
use crate::slot::{hash_tag, slot_of};
use std::rc::Rc;

pub struct Ownership {
    /// This node's slots, or its primary's, without those that are moving.
    pub slots: SlotRanges,
    /// Those being migrated key by key. A key written now could end up on both nodes.
    moving: Vec<u16>,
    /// True while any slot is on its way in or out.
    is_resharding: bool,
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
        let words = || line.split(' ').skip(8);
        let mut moving: Vec<u16> =
            words().filter_map(|word| word.strip_prefix('[')?.split_once("->-")?.0.parse().ok()).collect();
        moving.sort_unstable();
        let mut slots = SlotRanges::default();
        for range in words().filter(|word| !word.starts_with('[')) {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let (mut first, last): (u16, u16) = (first.parse().ok()?, last.parse().ok()?);
            for &gap in &moving
                [moving.partition_point(|&slot| slot < first)..moving.partition_point(|&slot| slot <= last)]
            {
                gap.checked_sub(1).inspect(|&before| slots.push(first, before));
                first = gap + 1;
            }
            slots.push(first, last);
        }
        Some(Self { slots, moving, is_resharding: words().any(|word| word.starts_with('[')) })
    }

    pub(super) fn of_this_tick(context: &Context) -> Result<Option<Rc<Self>>> {
        if let known @ Some(_) = OF_THIS_TICK.with(context, |known| known.clone()) {
            return Ok(known);
        }
        let ownership = Self::read(context)?.map(Rc::new);
        OF_THIS_TICK.with(context, |known| known.clone_from(&ownership));
        Ok(ownership)
    }

    /// This node's slots, unless any is on its way in or out.
    pub(super) fn steady_slots(context: &Context) -> Result<Option<SlotRanges>> {
        Ok(Self::of_this_tick(context)?.filter(|now| !now.is_resharding).map(|now| now.slots.clone()))
    }

    pub(super) fn end_tick(context: &Context) {
        OF_THIS_TICK.with(context, Option::take);
    }

    /// True if a version holds exactly the rows whose keys belong here.
    pub fn suits(ownership: Option<&Self>, family: &Family, version: &Version) -> bool {
        match (ownership, &version.shard) {
            (Some(ownership), Some(shard)) => ownership.slots == shard.slots,
            (Some(_), None) => is_whole(family, version.has_row_keys),
            (None, shard) => shard.is_none(),
        }
    }
}

/// True if the index and its row keys are all in one slot.
fn is_whole(family: &Family, has_row_keys: bool) -> bool {
    !has_row_keys || hash_tag(family.prefix.as_bytes()).is_some()
}

/// What a load does on this node.
pub struct Placement {
    /// The key to load into, unless the index belongs elsewhere.
    pub key: Option<OwnedText>,
    /// The slots whose rows to keep, if not all.
    pub slots: Option<SlotRanges>,
    /// Other keys here that hold this index: shards that came with their slots, or its other form.
    pub superseded: Vec<OwnedText>,
}

impl Placement {
    pub fn decide(keyspace: &mut Keyspace, family: &Family, has_row_keys: bool) -> Result<Self> {
        let index_key = family.index_key();
        let Some(ownership) = Ownership::of_this_tick(keyspace)? else {
            return Ok(Self { key: Some(OwnedText::new(index_key)), slots: None, superseded: Vec::new() });
        };
        let is_whole = is_whole(family, has_row_keys);
        if !is_whole && family.prefix.contains('{') {
            fail!("PREFIX {} has a brace but no hash tag", quoted(&family.prefix));
        }
        let mut here = index_keys(keyspace);
        here.retain(|key| {
            family.is_key(key.bytes())
                && keyspace
                    .inspect(key)
                    .value::<Index>()
                    .is_some_and(|index| index.manifest().family == *family)
        });
        let mut needed = here.iter().map(|key| key.bytes()).chain(is_whole.then_some(index_key.as_bytes()));
        if let Some(key) = needed.find(|key| ownership.moving.contains(&slot_of(key))) {
            fail!("the slot of {} is being migrated; load again when it has moved", quoted(key));
        }
        here.retain(|key| ownership.slots.holds(key.bytes()));

        let key = if is_whole {
            ownership.slots.holds(index_key.as_bytes()).then(|| OwnedText::new(&index_key))
        } else {
            let merit = |key: &&OwnedText| {
                let key = keyspace.inspect(key);
                let manifest = key.value::<Index>()?.manifest();
                Some((Ownership::suits(Some(&ownership), family, manifest.live()?), manifest.published_at))
            };
            let best = here.iter().filter(|key| key.bytes() != index_key.as_bytes()).max_by_key(merit);
            best.map(|key| key.retain()).or_else(|| ownership.slots.shard_key(&index_key).map(OwnedText::new))
        };
        here.retain(|other| key.as_ref().is_none_or(|key| key.bytes() != other.bytes()));
        let slots = Some(&ownership.slots).filter(|slots| !is_whole && !slots.is_empty()).cloned();
        Ok(Self { key, slots, superseded: here })
    }
}
