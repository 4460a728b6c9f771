//! The keys of a network's parts.
//!
//! The first part has the network's own name as its key. So no other value can take that name, and a client that sends
//! a feed command straight to a server is refused. The others are `name:part:3:{tag}`, with tags that put them at even
//! distances around the cluster's slots. These keys are part of the stored format.

use reco_base::error::{Result, fail, quoted};
use reco_base::slot::{SLOTS, slot_of};
use std::rc::Rc;
use std::sync::LazyLock;

/// How many parts a network has unless `PARTS` is given.
pub const DEFAULT_PARTS: usize = 16;
const INFIX: &[u8] = b":part:";
/// The most bytes in the name of a split network, which is sent with every step.
const LONGEST_NAME: usize = 512;

/// For each slot, the lowest number whose decimal digits hash to it.
static TAGS: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let mut tags = vec![0; SLOTS.into()];
    // Every slot has a number below this one.
    for number in (0..110_000_u32).rev() {
        tags[usize::from(slot_of(itoa::Buffer::new().format(number).as_bytes()))] = number;
    }
    tags
});

/// Fails unless a split network may have this name.
pub(super) fn check_name(name: &[u8]) -> Result<()> {
    if name.contains(&b'{') {
        fail!(
            "the name {} has a hash tag, which would put all the parts in one slot; leave out the braces",
            quoted(name)
        );
    }
    if name.len() > LONGEST_NAME {
        fail!("the name of a split network is at most {LONGEST_NAME} bytes");
    }
    Ok(())
}

/// The key of each part, by its index.
pub fn part_keys(name: &[u8], parts: usize) -> Vec<Rc<[u8]>> {
    let (first_slot, slots) = (usize::from(slot_of(name)), usize::from(SLOTS));
    let key_of = |index: usize| {
        let tag = TAGS[(first_slot + index * slots / parts) % slots];
        [name, INFIX, format!("{index}:{{{tag}}}").as_bytes()].concat().into()
    };
    std::iter::once(name.into()).chain((1..parts).map(key_of)).collect()
}

/// The name of the network that has a part under this key.
pub fn network_of(key: &[u8]) -> &[u8] {
    match memchr::memmem::rfind(key, INFIX) {
        Some(end) if key.ends_with(b"}") && key[end..].contains(&b'{') => &key[..end],
        _ => key,
    }
}
