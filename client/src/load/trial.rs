//! The verdicts on a file that no shard can reach alone. The primaries make a dry run, which is judged as a whole.

use crate::outcome::Outcome;
use crate::server::with_hint;
use crate::survey::Survey;
use reco_base::error::Result;
use reco_protocol::options::LoadOptions;
use reco_protocol::reports::{Report, Status};
use reco_protocol::target::{Size, Target};

/// Of loads that are split into shards.
pub struct Trial<'a> {
    pub targets: &'a [Target],
    pub options: &'a LoadOptions,
    /// `None` if no primary answers.
    pub survey: Option<&'a Survey>,
}

impl Trial<'_> {
    /// The current version that the shards would replace, if it is whole, and so known to only one primary.
    fn whole_current_size(&self, target: &Target) -> Option<Size> {
        let index = self.survey?.get(&target.description(self.options).key)?;
        let whole = index.infos().find(|info| info.shard_of.is_none())?;
        Some(Size { rows: whole.rows, entries: whole.entries })
    }

    fn replaces_a_whole_index(&self) -> bool {
        self.targets.iter().any(|target| self.whole_current_size(target).is_some())
    }

    /// Without `OVERWRITE`, one primary may find a key of the application's in its way, and the others none.
    pub fn is_needed(&self) -> bool {
        !self.options.overwrite || self.options.max_change.is_some() || self.replaces_a_whole_index()
    }

    fn require_acceptable(&self, total: &Report) -> Result<()> {
        let target = self.targets.iter().find(|target| target.description(self.options).key == total.index);
        if let Some(target) = target
            && let Some(current) = self.whole_current_size(target)
        {
            target.require_no_shrinking(
                self.options,
                current,
                Size { rows: total.rows, entries: total.entries },
            )?;
        }
        self.options.require_little_change(total.changed)
    }

    /// Marks the dry runs that fail as a whole, and gives true if the loads must not go ahead. A file that every
    /// primary refuses stops nothing, since each will refuse it again, and `reco check` then learns of that.
    pub fn judge(&self, dry_runs: &mut [Outcome]) -> bool {
        let mut forbids_loading = false;
        for Outcome { total, reports } in dry_runs {
            let is_disputed = total.status == Status::Partial
                && reports.iter().any(|(_, report)| report.status == Status::Refused);
            let verdict = if total.has_succeeded() { self.require_acceptable(total) } else { Ok(()) };
            if let Err(error) = &verdict {
                total.error = Some(with_hint(&format!("{}: {error}. Nothing was changed", total.index)));
            }
            if is_disputed || verdict.is_err() {
                total.status = Status::Refused;
                forbids_loading = true;
            }
            // Without every shard's figures, there is no telling whether the file is good.
            let needs_all = self.options.max_change.is_some()
                || (total.status == Status::Partial && self.replaces_a_whole_index());
            forbids_loading |= needs_all && total.error.is_some();
        }
        forbids_loading
    }
}
