//! What an activity is to one viewer.

/// A set of the bits below. A verb's own flag follows from the verb, so it has no bit.
pub type Flags = u8;

pub const BY_VIEWER: Flags = 1;
pub const ABOUT_VIEWER: Flags = 2;
pub const ABOUT_OWNED: Flags = 4;
pub const BY_CONNECTION: Flags = 8;
pub const PRIVATE: Flags = 16;

/// In the order of the bits.
pub const FLAG_NAMES: [&str; 5] = ["by_viewer", "about_viewer", "about_owned", "by_connection", "private"];

#[inline]
pub fn flag_if(flag: Flags, holds: bool) -> Flags {
    if holds { flag } else { 0 }
}

pub fn flag_names(flags: Flags) -> impl Iterator<Item = &'static str> {
    let mut rest = flags;
    std::iter::from_fn(move || {
        let name = FLAG_NAMES.get(rest.trailing_zeros() as usize)?;
        rest &= rest - 1;
        Some(*name)
    })
}

/// The bit and the proper spelling. Case is ignored, so that `HIDE PRIVATE` does what it says.
pub fn built_in_flag(name: &str) -> Option<(Flags, &'static str)> {
    let bit = FLAG_NAMES.iter().position(|known| known.eq_ignore_ascii_case(name))?;
    Some((1 << bit, FLAG_NAMES[bit]))
}

/// An activity in a viewer's newsfeed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Item {
    pub activity: u32,
    pub flags: Flags,
}
