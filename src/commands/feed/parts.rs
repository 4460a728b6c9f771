//! `RECO.PART.READ` and `RECO.PART.WRITE`, which run one step on a part of a split network.
//!
//! The server has checked that the user may run the step's own command on its key. The step then also needs the right
//! to the public command that it belongs to.

use crate::commands::write::{Outcome, Replication, Write};
use crate::keys::{add_filter_word, allowed_work};
use crate::types::{Model, NetworkType, PartType, value_of};
use reco_base::error::Result;
use reco_base::reply::Bytes;
use reco_core::feed::steps::{Command, Commands, Envelope, Request, Unserved};
use reco_core::feed::{Network, Occasion, Part, PartChange, read_step, served, unserved, write_step};
use reco_core::list::Filters;
use reco_core::work::Work;
use reco_server::{Access, Call, Flag, Text};

/// Takes the key and the step. The key is read or written, as `access` says.
fn parse<'a>(call: &Call<'a>, access: Access) -> Result<(&'a Text, Envelope<'a>)> {
    let (key, step) = call.parse(|args| Ok((args.key("key", access)?, args.bytes("step")?)))?;
    Ok((key, Envelope::decode(step)?))
}

fn may_run(call: &Call, command: Command, key: &Text) -> bool {
    let access = if Commands::WRITES.has(command) { Access::Write } else { Access::Read };
    call.may_run(command.name(), *command.arguments().start(), key, access)
}

fn occasion<'a>(may_run: &'a dyn Fn(Command) -> bool, is_full: bool, work: &'a Work) -> Occasion<'a> {
    Occasion { micros: reco_server::unix_micros().max(1) as u64, may_run, is_full, work }
}

/// `RECO.PART.READ key step`
pub fn part_read(call: &mut Call) -> Result<()> {
    let (name, envelope) = parse(call, Access::Read)?;
    let (work, may_run) = (allowed_work(), |command| may_run(call, command, name));
    let occasion = occasion(&may_run, false, &work);
    occasion.admit(&envelope)?;
    if let Request::Unblocked(names) = &envelope.request {
        let mut filters = Filters::new(&work);
        add_filter_word(&mut filters, call, &name, false)?;
        return call.reply(Bytes(served(filters.passing(names)?)?));
    }
    // Gateways ask for a part's status all the time, so that must not count as a use of the key for eviction.
    let key =
        if matches!(envelope.request, Request::Status) { call.read_untouched(name) } else { call.read(name) };
    let whole = key.value::<NetworkType>();
    let part = if whole.is_some() { None } else { value_of::<PartType>(&key, Network::DESCRIPTION)? };
    call.reply(Bytes(read_step(part, whole, envelope, &occasion)?))
}

/// `RECO.PART.WRITE key step`
pub fn part_write(call: &mut Call) -> Result<()> {
    let (key, envelope) = parse(call, Access::Write)?;
    // The rights are looked up before the key is opened, and only for the commands that this step can meet.
    let relevant = envelope.commands.and(envelope.request.may_need());
    let allowed: Commands = relevant.iter().filter(|&command| may_run(call, command, key)).collect();
    let (work, may_run) = (allowed_work(), |command| allowed.has(command));
    let occasion = occasion(&may_run, call.is(Flag::OutOfMemory), &work);
    occasion.admit(&envelope)?;
    {
        let key = call.read_untouched(key);
        if key.value::<NetworkType>().is_some() {
            return call.reply(Bytes(unserved(Unserved::OneKey)?));
        }
        value_of::<PartType>(&key, Network::DESCRIPTION)?;
    }

    let write = Write::new(key, c"reco.part.write");
    let mut envelope = Some(envelope);
    let mut step =
        |part: Option<&mut Part>| write_step(part, envelope.take().expect("a step runs once"), &occasion);
    let on_existing = write.to_existing(call, |part| {
        Ok(match step(Some(part)) {
            (reply, PartChange::Record(record)) => {
                Outcome::changed((reply, PartChange::None), Replication::Record(record))
            }
            other => Outcome::unchanged(other),
        })
    })?;
    let (reply, change) = on_existing.unwrap_or_else(|| step(None));
    match change {
        PartChange::Create(part) => write.create(call, *part)?,
        PartChange::Remove => call.remove(key),
        PartChange::None | PartChange::Record(_) => {}
    }
    call.reply(Bytes(reply?))
}
