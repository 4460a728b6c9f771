//! Sends files from this host to every primary.

use super::loader::Loader;
use super::payload::{ADVICE, Payload};
use super::requests::Request;
use crate::input::Source;
use crate::outcome::Outcome;
use crate::output::Progress;
use crate::output::units::size;
use crate::server::{Node, PIECE, Primaries, reply};
use anyhow::{Context, Result};
use reco_protocol::options::{LoadOptions, keyword};
use reco_protocol::reports::{Report, Status};
use reco_protocol::target::Target;
use std::sync::mpsc;

/// Each with its default, which is assumed where `CONFIG` is denied, and the room that the rest of the
/// command needs under it.
const LIMITS: [(&str, u64, u64); 2] =
    [("proto-max-bulk-len", 512 << 20, 0), ("client-query-buffer-limit", 1 << 30, 64 << 10)];

/// `None` if the user is denied `CONFIG`.
fn setting(node: &mut Node, name: &str) -> Option<u64> {
    let reply = node.call(redis::cmd("CONFIG").arg("GET").arg(name)).ok()?;
    redis::from_redis_value::<(String, u64)>(reply).ok().map(|(_, number)| number)
}

/// How the primaries take a file.
#[derive(Clone, Copy)]
struct Intake {
    /// The most bytes in one argument.
    limit: u64,
    /// A server makes room for a whole argument before the module sees it, and under `maxmemory` it may evict keys
    /// for that. So wherever there may be such a limit, every file goes in pieces.
    streams_all: bool,
}

impl Intake {
    fn of(primaries: &mut Primaries) -> Self {
        let of_node = |node: &mut Node| {
            let limits = LIMITS
                .map(|(name, default, room)| setting(node, name).unwrap_or(default).saturating_sub(room));
            (limits.into_iter().min(), setting(node, "maxmemory") != Some(0) && !node.is_lost())
        };
        let (limits, may_evict): (Vec<_>, Vec<_>) = primaries.each(of_node).into_iter().unzip();
        Self {
            limit: limits.into_iter().flatten().min().unwrap_or_default(),
            streams_all: may_evict.contains(&true) && all_take_streams(primaries),
        }
    }
}

fn all_take_streams(primaries: &mut Primaries) -> bool {
    !primaries.each(Node::takes_streams).contains(&false)
}

fn prepare(request: &Request, intake: Intake, progress: &Progress) -> Result<Payload> {
    let source = Source::new(&request.paths, &request.options)?;
    let limit = match request.target {
        _ if intake.streams_all => return Ok(Payload::Unread(source.into())),
        // The ACL rules for a preset may allow no more than its own command.
        Target::Preset(_) => intake.limit,
        Target::Named(_) => PIECE as u64,
    };
    Payload::of(source, limit, &mut progress.task(request.description().key))
}

fn send(
    node: &mut Node,
    request: &Request,
    payload: &Payload,
    options: &LoadOptions,
    progress: &Progress,
) -> Result<Report> {
    let (name, index) = (request.name(), request.description().key);
    let words = request.target.words(&name, options);
    let mut task = progress.task(node.about(&index));
    if let Payload::Whole(data) = payload {
        let bytes = size(data.len() as u64);
        let phase = format!("uploading {name}, {bytes}");
        let words = [&words[..], &[keyword::DATA.into()]].concat();
        let reply = node.upload(&words, data, |percent| task.show(&phase, percent))?;
        let hung_up =
            || format!("the server hung up on the {bytes} of {name}; if that is over its limits, {ADVICE}");
        return reply::map(reply.with_context(hung_up)?);
    }
    let started = node.stream(&words, &name, &mut task, |out, on_progress| payload.write(out, on_progress));
    // A lost server is reported once, and not for each file.
    if node.is_lost() { started } else { started.with_context(|| not_sent(request)) }
}

fn not_sent(request: &Request) -> String {
    format!("{} was not sent", request.name())
}

impl Loader<'_> {
    /// One file at a time, so that a server holds one upload. The next is compressed meanwhile.
    pub(super) fn upload(&mut self, requests: &[Request]) -> Vec<Outcome> {
        let intake = Intake::of(&mut self.primaries);
        let progress = self.progress;
        let (sender, payloads) = mpsc::sync_channel(0);
        std::thread::scope(|scope| {
            scope.spawn(move || {
                for request in requests {
                    let payload = if request.paths.is_empty() {
                        None
                    } else {
                        Some(prepare(request, intake, progress))
                    };
                    if sender.send(payload).is_err() {
                        break;
                    }
                }
            });
            let upload = |(request, payload)| self.upload_one(request, payload, intake.limit);
            requests.iter().zip(payloads).map(upload).collect()
        })
    }

    fn upload_one(&mut self, request: &Request, payload: Option<Result<Payload>>, limit: u64) -> Outcome {
        let index = request.description().key;
        let payload = match payload.map(|payload| self.suit_to_servers(payload?, &index, limit)) {
            Some(Ok(payload)) => payload,
            Some(Err(error)) => {
                return Outcome::unsent(Report::failed(&index, format!("{}: {error:#}", not_sent(request))));
            }
            None => return Outcome::unsent(Report { status: Status::Missing, index, ..Report::default() }),
        };
        let progress = self.progress;
        let start = |node: &mut Node, options: &LoadOptions| {
            Ok(vec![send(node, request, &payload, options, progress)?])
        };
        self.load(std::slice::from_ref(&request.target), &request.options, &start).remove(0)
    }

    fn suit_to_servers(&mut self, payload: Payload, index: &str, limit: u64) -> Result<Payload> {
        let Payload::Unread(source) = &payload else { return Ok(payload) };
        let mut task = self.progress.task(index.into());
        if !all_take_streams(&mut self.primaries) {
            return Payload::whole(source, limit, &mut task);
        }
        let is_sent_again = self.primaries.is_cluster || self.common.copies.is_some();
        if is_sent_again { Payload::copied(source, &mut task) } else { Ok(payload) }
    }
}
