//! Sends files from this host to every primary.

use super::loader::Loader;
use super::payload::{ADVICE, Payload};
use super::requests::Request;
use crate::input::Source;
use crate::outcome::Outcome;
use crate::output::Progress;
use crate::output::units::size;
use crate::server::{Node, PIECE, reply};
use anyhow::{Context, Result, ensure};
use reco_ingest::options::{LoadOptions, keyword};
use reco_ingest::reports::{Report, Status};
use reco_ingest::target::Target;
use std::sync::mpsc;

/// Each with its default, which is assumed where `CONFIG` is denied, and the room that the rest of the
/// command needs under it.
const LIMITS: [(&str, u64, u64); 2] =
    [("proto-max-bulk-len", 512 << 20, 0), ("client-query-buffer-limit", 1 << 30, 64 << 10)];

fn upload_limit(node: &mut Node) -> u64 {
    let limit = |(name, default, room): (&str, u64, u64)| {
        let reply = node.call(redis::cmd("CONFIG").arg("GET").arg(name)).ok();
        let setting = reply.and_then(|reply| redis::from_redis_value::<(String, u64)>(reply).ok());
        setting.map_or(default, |(_, bytes)| bytes).saturating_sub(room)
    };
    LIMITS.map(limit).into_iter().min().unwrap_or_default()
}

fn prepare(request: &Request, limit: u64, progress: &Progress) -> Result<Payload> {
    let limit = match request.target {
        // The ACL rules for a preset may allow no more than its own command.
        Target::Preset(_) => limit,
        Target::Named(_) => PIECE as u64,
    };
    let source = Source::new(&request.paths, &request.options)?;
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
        if let Some(reply) = node.upload(&words, data, |percent| task.show(&phase, percent))? {
            return reply::map(reply);
        }
        // The limits were not to be had, and are lower than their defaults.
        ensure!(
            node.takes_streams(),
            "the server hung up on the {bytes} of {name}; if that is over its limits, {ADVICE}"
        );
    }
    let started = node.stream(&words, &name, &mut task, |out, on_progress| payload.write(out, on_progress));
    started.with_context(|| not_sent(request))
}

fn not_sent(request: &Request) -> String {
    format!("{} was not sent", request.name())
}

impl Loader<'_> {
    /// One file at a time, so that a server holds one upload. The next is compressed meanwhile.
    pub(super) fn upload(&mut self, requests: &[Request]) -> Vec<Outcome> {
        let limit = self.primaries.each(upload_limit).into_iter().min().unwrap_or_default();
        let progress = self.progress;
        let (sender, payloads) = mpsc::sync_channel(0);
        std::thread::scope(|scope| {
            scope.spawn(move || {
                for request in requests {
                    let payload =
                        if request.paths.is_empty() { None } else { Some(prepare(request, limit, progress)) };
                    if sender.send(payload).is_err() {
                        break;
                    }
                }
            });
            let upload = |(request, payload)| self.upload_one(request, payload, limit);
            requests.iter().zip(payloads).map(upload).collect()
        })
    }

    fn upload_one(&mut self, request: &Request, payload: Option<Result<Payload>>, limit: u64) -> Outcome {
        let description = request.description();
        let index = description.key.clone();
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
        self.load(&[description], &request.options, &start).remove(0)
    }

    fn suit_to_servers(&mut self, payload: Payload, index: &str, limit: u64) -> Result<Payload> {
        let Payload::Unread(source) = &payload else { return Ok(payload) };
        let mut task = self.progress.task(index.into());
        if self.primaries.each(Node::takes_streams).contains(&false) {
            return Payload::whole(source, limit, &mut task);
        }
        let is_sent_again = self.primaries.is_cluster || self.spread.copies().is_some();
        if is_sent_again { Payload::copied(source, &mut task) } else { Ok(payload) }
    }
}
