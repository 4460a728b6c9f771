//! Parses the kinds of argument that several feed commands take, each within its limits.

use reco_base::error::Result;
use reco_core::feed::{self, Triple};
use reco_server::Args;

/// Takes the name of a verb, a flag or an entity, as text. `what` is the argument's name, for errors.
pub fn name<'a>(args: &mut Args<'a>, what: &str) -> Result<&'a str> {
    args.name(what, feed::LONGEST_NAME)
}

/// Takes the name of an entity, as bytes. `what` is the argument's name, for errors.
pub fn id<'a>(args: &mut Args<'a>, what: &str) -> Result<&'a [u8]> {
    name(args, what).map(str::as_bytes)
}

pub fn data<'a>(args: &mut Args<'a>) -> Result<&'a [u8]> {
    args.utf8("DATA", feed::LONGEST_DATA).map(str::as_bytes)
}

pub fn weight(args: &mut Args, what: &str) -> Result<f64> {
    args.number(what, "a positive number from 1e-40 to 1e40", |weight| feed::WEIGHTS.contains(&weight))
}

pub fn triple<'a>(args: &mut Args<'a>) -> Result<Triple<'a>> {
    Ok(Triple { subject: id(args, "subject")?, verb: name(args, "verb")?, object: id(args, "object")? })
}
