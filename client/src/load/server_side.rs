//! Has every primary read the files under its own `reco.data-dir`.

use super::loader::Loader;
use super::options::Options;
use crate::outcome::Outcome;
use crate::server::{Primaries, reply};
use reco_ingest::options::keyword;
use reco_ingest::presets::Preset;

impl Loader<'_> {
    pub(super) fn load_on_server(
        &self,
        primaries: &mut Primaries,
        options: &Options,
        date: &str,
    ) -> Vec<Outcome> {
        let mut command = redis::Cmd::new();
        if let Some(file) = &options.file {
            let Preset { kind, name } = &self.presets[0];
            command.arg(kind.load_command()).arg(file.as_os_str().as_encoded_bytes()).arg(name);
            command.arg(self.options.words());
            return self.load(primaries, self.presets, |node| Ok(vec![reply::map(node.call(&command)?)?]));
        }
        command.arg("RECO.LOADALL").arg(options.directory().as_os_str().as_encoded_bytes());
        command.arg(keyword::DATE).arg(date).arg(self.options.words());
        if let Some(kind) = options.only_kind() {
            command.arg(keyword::KIND).arg(kind.name());
        }
        self.load(primaries, self.presets, |node| {
            // The search for the files is a job with no key.
            let mut task = self.progress.task(node.about("the directory"));
            reply::maps(node.run_job(&command, "", &mut task)?)
        })
    }
}
