//! Sends files from this host to every primary.

use super::options::file_name;
use super::{Loader, payload};
use crate::names::Family;
use crate::outcome::Outcome;
use crate::output::units::size;
use crate::server::{Node, Primaries, Report, reply};
use anyhow::{Context, Result};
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
    fn send(&self, node: &mut Node, family: &Family, name: &str, data: &[u8]) -> Result<Report> {
        let command = [family.kind.load_command(), name, &family.name].map(String::from);
        let words = [&command[..], &self.words, &["DATA".into()]].concat();
        let mut task = self.progress.task(node.about(&family.key(self.prefix)));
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
        let read = |family: &Family, path: PathBuf| {
            let mut task = self.progress.task(family.key(self.prefix));
            (file_name(&path), payload::read(&path, self.settings.encoding.as_deref(), limit, &mut task))
        };
        let load = |(family, file): (&Family, Option<NamedPayload>)| {
            let index = family.key(self.prefix);
            match file {
                None => Outcome::unsent(Report { status: "missing".into(), index, ..Report::default() }),
                Some((name, Err(error))) => {
                    Outcome::unsent(Report::failed(&index, format!("{name} was not sent: {error:#}")))
                }
                Some((name, Ok(data))) => {
                    let start = |node: &mut Node| Ok(vec![self.send(node, family, &name, &data)?]);
                    self.load(primaries, std::slice::from_ref(family), start).remove(0)
                }
            }
        };
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let mut files = self.families.iter().zip(files);
                files.try_for_each(|(family, path)| sender.send(path.map(|path| read(family, path)))).is_ok()
            });
            self.families.iter().zip(payloads).map(load).collect()
        })
    }
}
