//! Sends files from this host to every primary.

use super::loader::Loader;
use super::payload;
use crate::outcome::Outcome;
use crate::output::units::size;
use crate::server::{Node, Primaries, reply};
use anyhow::{Context, Result};
use reco_ingest::files::file_name;
use reco_ingest::options::keyword;
use reco_ingest::presets::Preset;
use reco_ingest::reports::{Report, Status};
use std::path::PathBuf;
use std::sync::mpsc;

/// Each with its default, which is assumed where `CONFIG` is denied, and the room that the rest of the
/// command needs under it.
const LIMITS: [(&str, u64, u64); 2] =
    [("proto-max-bulk-len", 512 << 20, 0), ("client-query-buffer-limit", 1 << 30, 64 << 10)];

/// A file's name, and its bytes or why they cannot be sent.
type NamedPayload = (String, Result<Vec<u8>>);

fn upload_limit(node: &mut Node) -> u64 {
    let limit = |(name, default, room): (&str, u64, u64)| {
        let reply = node.call(redis::cmd("CONFIG").arg("GET").arg(name)).ok();
        let setting = reply.and_then(|reply| redis::from_redis_value::<(String, u64)>(reply).ok());
        setting.map_or(default, |(_, bytes)| bytes).saturating_sub(room)
    };
    LIMITS.map(limit).into_iter().min().unwrap_or_default()
}

impl Loader<'_> {
    fn send(&self, node: &mut Node, preset: &Preset, name: &str, data: &[u8]) -> Result<Report> {
        let command = [preset.kind.load_command(), name, &preset.name].map(String::from);
        let words = [&command[..], &self.options.words(), &[keyword::DATA.into()]].concat();
        let mut task = self.progress.task(node.about(&self.key(preset)));
        let bytes = size(data.len() as u64);
        let phase = format!("uploading {name}, {bytes}");
        let reply = node.upload(&words, data, |percent| task.show(&phase, percent))?;
        reply::map(reply.with_context(|| {
            format!(
                "the server hung up on the {bytes} of {name}; if that is over its limits, {}",
                payload::ADVICE
            )
        })?)
    }

    /// One file at a time, so that a server holds one upload. The next is compressed meanwhile.
    pub(super) fn upload(&self, primaries: &mut Primaries, files: Vec<Option<PathBuf>>) -> Vec<Outcome> {
        let limit = primaries.each(upload_limit).into_iter().min().unwrap_or_default();
        let (sender, payloads) = mpsc::sync_channel(0);
        let read = |preset: &Preset, path: PathBuf| {
            let mut task = self.progress.task(self.key(preset));
            (file_name(&path), payload::read(&path, self.options.encoding.as_deref(), limit, &mut task))
        };
        let load = |(preset, file): (&Preset, Option<NamedPayload>)| {
            let index = self.key(preset);
            match file {
                None => Outcome::unsent(Report { status: Status::Missing, index, ..Report::default() }),
                Some((name, Err(error))) => {
                    Outcome::unsent(Report::failed(&index, format!("{name} was not sent: {error:#}")))
                }
                Some((name, Ok(data))) => {
                    let start = |node: &mut Node| Ok(vec![self.send(node, preset, &name, &data)?]);
                    self.load(primaries, std::slice::from_ref(preset), start).remove(0)
                }
            }
        };
        std::thread::scope(|scope| {
            scope.spawn(move || {
                for (preset, path) in self.presets.iter().zip(files) {
                    let payload = path.map(|path| read(preset, path));
                    if sender.send(payload).is_err() {
                        break;
                    }
                }
            });
            self.presets.iter().zip(payloads).map(load).collect()
        })
    }
}
