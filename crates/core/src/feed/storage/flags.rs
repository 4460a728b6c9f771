//! The built-in flags, which say how an activity relates to the viewer.

/// A set of built-in flags, with one bit for each. The flag that a verb's rule gives has no bit, since it
/// follows from the activity's verb.
pub type Flags = u8;

pub const BY_VIEWER: Flags = 1;
pub const ABOUT_VIEWER: Flags = 2;
pub const ABOUT_OWNED: Flags = 4;
pub const BY_CONNECTION: Flags = 8;
pub const PRIVATE: Flags = 16;

/// The names of the built-in flags, from the lowest bit to the highest.
pub const FLAG_NAMES: [&str; 5] = ["by_viewer", "about_viewer", "about_owned", "by_connection", "private"];

/// The flag if the condition holds, and otherwise the empty set.
#[inline]
pub fn flag_if(flag: Flags, holds: bool) -> Flags {
    if holds { flag } else { 0 }
}

/// The names of the flags in the set, in the order in which replies list them.
pub fn flag_names(flags: Flags) -> impl Iterator<Item = &'static str> {
    let mut rest = flags;
    std::iter::from_fn(move || {
        let name = FLAG_NAMES.get(rest.trailing_zeros() as usize)?;
        rest &= rest - 1;
        Some(*name)
    })
}

/// The bit and the proper spelling of the built-in flag of this name, if there is one. Case is ignored, so
/// that `HIDE PRIVATE` hides private activities and is not taken for a verb's flag.
pub fn built_in_flag(name: &str) -> Option<(Flags, &'static str)> {
    let bit = FLAG_NAMES.iter().position(|known| known.eq_ignore_ascii_case(name))?;
    Some((1 << bit, FLAG_NAMES[bit]))
}

/// An activity as one viewer meets it in a newsfeed or a log: its number, and its flags for that viewer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Item {
    pub activity: u32,
    pub flags: Flags,
}
