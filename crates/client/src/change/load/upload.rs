//! Sends files from this host to the primaries.

use super::loader::{Ending, Loader};
use super::one_argument;
use super::payload::{Packed, Payload, pack};
use super::requests::Request;
use crate::caller::require_not_cancelled;
use crate::change::outcome::Outcome;
use crate::client::Client;
use crate::connection::{Refusal, RefusalKind};
use crate::input::{Effort, Source};
use crate::servers::Node;
use crate::servers::stream::{self, PIECE, StreamedLoad};
use anyhow::{Context, Result};
use reco_protocol::options::LoadOptions;
use reco_protocol::reports::{Report, Status};
use std::sync::mpsc;
use std::thread::ScopedJoinHandle;

/// The way in which the bytes of a file reach a server.
#[derive(Clone, Copy)]
enum Transport {
    /// With `RECO.UPLOAD`, a piece at a time.
    Pieces,
    /// Inside the load command, in at most `limit` bytes, because a primary denies the user `RECO.UPLOAD`.
    OneArgument { limit: u64 },
}

/// What holds for all the files of one load.
#[derive(Clone, Copy)]
pub struct Uploader<'a> {
    client: &'a Client<'a>,
    transport: Transport,
    /// Whether a file may be sent more than once: to several primaries, for several copies, or first for a dry run.
    may_send_again: bool,
}

/// Uploads and loads the files, and returns an outcome for each request. Fails only if the caller cancels it.
///
/// The files are sent one at a time. Meanwhile, one thread prepares the next, and another may still be following the
/// load before.
pub fn load_files(loader: &mut Loader, requests: &[Request]) -> Result<Vec<Outcome>> {
    let uploader = Uploader::new(loader);
    let (sender, payloads) = mpsc::sync_channel(0);
    std::thread::scope(|scope| {
        scope.spawn(move || {
            for request in requests {
                if sender.send(uploader.prepare(request)).is_err() {
                    break;
                }
            }
        });
        let mut outcomes = Vec::new();
        let mut earlier_load = None;
        for (request, payload) in requests.iter().zip(payloads) {
            require_not_cancelled(uploader.client.cancellation)?;
            let ending = uploader.begin(loader, request, payload);
            outcomes.extend(earlier_load.replace(scope.spawn(ending)).map(outcome_of));
        }
        outcomes.extend(earlier_load.map(outcome_of));
        Ok(outcomes)
    })
}

fn outcome_of(thread: ScopedJoinHandle<Outcome>) -> Outcome {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

pub fn not_sent(file: &str) -> String {
    format!("{file} was not sent")
}

impl<'c> Uploader<'c> {
    pub fn new(loader: &mut Loader<'c>) -> Self {
        let transport = if loader.primaries.each(stream::is_denied).contains(&true) {
            Transport::OneArgument { limit: one_argument::limit(&mut loader.primaries) }
        } else {
            Transport::Pieces
        };
        Self { client: loader.client, transport, may_send_again: loader.may_have_parts() }
    }

    /// Makes the payload of a request, or returns `None` if the request has no file.
    fn prepare(&self, request: &Request) -> Result<Option<Payload>> {
        if request.paths.is_empty() {
            return Ok(None);
        }
        self.payload(Source::new(&request.paths, &request.options)?, request.description().key).map(Some)
    }

    /// Makes the payload of the files that are to be loaded under `key`.
    pub fn payload(&self, source: Source, key: String) -> Result<Payload> {
        let task = &mut *self.client.observer.task(key);
        if let Transport::OneArgument { limit } = self.transport {
            return Ok(Payload::InMemory(one_argument::compress(&source, limit, task)?));
        }
        // A file that fits in one piece needs no temporary file, and cannot fail to be read once its job has started.
        if source.stored_bytes().is_some_and(|bytes| bytes <= PIECE as u64)
            && let Packed::Fits(bytes) = pack(&source, Effort::Quick, PIECE as u64, task)?
        {
            return Ok(Payload::InMemory(bytes));
        }
        if self.may_send_again { Payload::spooled(source, task) } else { Ok(Payload::Unread(source.into())) }
    }

    /// Begins the load of a request, with what [`Self::prepare`] has made of it.
    fn begin<'a>(
        &self,
        loader: &mut Loader<'a>,
        request: &Request,
        payload: Result<Option<Payload>>,
    ) -> Ending<'a> {
        let index = request.description().key;
        let unsent = match payload {
            Ok(Some(payload)) => {
                let start = |node: &mut Node, options: &LoadOptions| {
                    let file = request.name();
                    Ok(vec![self.send(
                        node,
                        &index,
                        &file,
                        &request.target.words(&file, options),
                        &payload,
                    )?])
                };
                return loader.begin(&request.target, &request.options, &start);
            }
            Ok(None) => Report { status: Status::Missing, index, ..Report::default() },
            Err(error) => Report::failed(&index, format!("{}: {error:#}", not_sent(&request.name()))),
        };
        Box::new(|| Outcome::unsent(unsent))
    }

    /// Runs the load command `words` on one node, sends it the payload, and returns the job's first report. `key` and
    /// `file` are for messages.
    pub fn send(
        &self,
        node: &mut Node,
        key: &str,
        file: &str,
        words: &[String],
        payload: &Payload,
    ) -> Result<Report> {
        let task = &mut *self.client.observer.task(node.about(key));
        if let (Transport::OneArgument { .. }, Payload::InMemory(data)) = (self.transport, payload) {
            return one_argument::send(node, words, file, data, task);
        }
        let bytes = payload.bytes_in_memory();
        let load = StreamedLoad { words, file, bytes, cancellation: self.client.cancellation };
        // Within one host, compressing a file takes several times as long as sending it.
        let effort = if bytes.is_none() && node.is_on_this_host() { Effort::None } else { Effort::Quick };
        let started = load.send(node, task, |out, on_progress| payload.write(out, effort, on_progress));
        // The error names the file only where reading it, or its size, may be the cause. Other trouble with the server
        // is then worded alike for all files, and so is reported once.
        let lacks_memory = |error| Refusal::kind_of(error) == Some(RefusalKind::OutOfMemory);
        let may_be_the_file =
            (bytes.is_none() || started.as_ref().is_err_and(lacks_memory)) && !node.is_lost();
        if may_be_the_file { started.with_context(|| not_sent(file)) } else { started }
    }
}
