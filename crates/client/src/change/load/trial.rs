//! Judges a dry run on all the primaries, before a file is loaded as shards.
//!
//! A shard alone cannot tell how much the whole index changes, or whether another primary will refuse the file.
//! The dry runs' reports together can.

use crate::change::outcome::Outcome;
use crate::datasets::Survey;
use crate::messages::with_hint;
use reco_base::error::Result;
use reco_protocol::options::LoadOptions;
use reco_protocol::reports::{Report, Status};
use reco_protocol::target::{Size, Target};

/// The judge of the dry runs for indexes that are to be loaded as shards.
pub struct Trial<'a> {
    pub targets: &'a [Target],
    pub options: &'a LoadOptions,
    /// The indexes as they are before the load, or `None` if no primary has answered.
    pub survey: Option<&'a Survey>,
}

impl Trial<'_> {
    /// Returns the size of the target's current version if the shards cannot apply `MAXSHRINK` themselves. That is so
    /// if the version is a whole index on one primary, which the others do not know. It is also so for a patch, since
    /// no shard knows how many entries the others lose by it.
    fn size_unknown_to_shards(&self, target: &Target) -> Option<Size> {
        let index = self.survey?.get(&target.description(self.options).key)?;
        if self.options.is_patch {
            return Some(Size {
                rows: index.rows(),
                entries: index.loaded_infos().map(|info| info.entries).sum(),
            });
        }
        let whole = index.loaded_infos().find(|info| info.shard_of.is_none())?;
        Some(Size { rows: whole.rows, entries: whole.entries })
    }

    fn must_judge_shrinking(&self) -> bool {
        self.targets.iter().any(|target| self.size_unknown_to_shards(target).is_some())
    }

    /// Whether the load needs a dry run first. Without `OVERWRITE` it always does, since one primary may find a
    /// key of the application's in the way of a row key, while the others find none.
    pub fn is_needed(&self) -> bool {
        !self.options.overwrite || self.options.max_change.is_some() || self.must_judge_shrinking()
    }

    /// Fails if the added-up report of an index breaks `MAXSHRINK` or `MAXCHANGE` in a way that no shard could
    /// see.
    fn require_acceptable(&self, total: &Report) -> Result<()> {
        let target = self.targets.iter().find(|target| target.description(self.options).key == total.index);
        if let Some(target) = target
            && let Some(current) = self.size_unknown_to_shards(target)
        {
            target.require_no_shrinking(
                self.options,
                current,
                Size { rows: total.rows, entries: total.entries },
                false,
            )?;
        }
        self.options.require_little_change(total.changed)
    }

    /// Marks as refused each dry run that fails as a whole, and returns true if the real loads must not go ahead.
    ///
    /// A file that every primary refuses does not by itself stop the real loads. Each primary will refuse it
    /// again, and the failed job that this leaves is how `reco check` learns of it.
    pub fn judge(&self, dry_runs: &mut [Outcome]) -> bool {
        let mut forbids_loading = false;
        for Outcome { total, parts } in dry_runs {
            // Some primaries would load the file, and others refuse it.
            let is_disputed = total.status == Status::Partial
                && parts.iter().any(|part| part.report.status == Status::Refused);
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
                || (total.status == Status::Partial && self.must_judge_shrinking());
            forbids_loading |= needs_all && total.error.is_some();
        }
        forbids_loading
    }
}
