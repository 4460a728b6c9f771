//! Parses the kinds of argument that several feed commands take, each within its limits.

use crate::feed::storage::{LONGEST_DATA, LONGEST_NAME, WEIGHTS};
use crate::feed::writing::Triple;
use reco_base::args::Args;
use reco_base::error::Result;

/// Takes the name of a verb, a flag or an entity, as text. `what` is the argument's name, for errors.
pub fn name<'a>(args: &mut Args<'a, impl AsRef<[u8]>>, what: &str) -> Result<&'a str> {
    args.name(what, LONGEST_NAME)
}

/// Takes the name of an entity, as bytes. `what` is the argument's name, for errors.
pub fn id<'a>(args: &mut Args<'a, impl AsRef<[u8]>>, what: &str) -> Result<&'a [u8]> {
    name(args, what).map(str::as_bytes)
}

pub fn data<'a>(args: &mut Args<'a, impl AsRef<[u8]>>) -> Result<&'a [u8]> {
    args.utf8("DATA", LONGEST_DATA).map(str::as_bytes)
}

pub fn weight(args: &mut Args<impl AsRef<[u8]>>, what: &str) -> Result<f64> {
    args.number(what, "a positive number from 1e-40 to 1e40", |weight| WEIGHTS.contains(&weight))
}

pub fn triple<'a>(args: &mut Args<'a, impl AsRef<[u8]>>) -> Result<Triple<'a>> {
    Ok(Triple { subject: id(args, "subject")?, verb: name(args, "verb")?, object: id(args, "object")? })
}
