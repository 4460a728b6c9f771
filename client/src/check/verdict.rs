//! The thresholds, and what they make of an index.

use super::subject::Subject;
use crate::output::units::{duration, parse_percent, parse_seconds, seconds_until};
use reco_core::index::State;
use reco_protocol::reports::Audit;
use serde::Serialize;

/// Numbered as the exit code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Ok = 0,
    Warning = 1,
    Critical = 2,
    /// The arguments are bad, so nothing was checked.
    Unknown = 3,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Warning => "warning",
            Self::Critical => "critical",
            Self::Unknown => "unknown",
        }
    }
}

#[derive(Serialize)]
pub struct Finding {
    pub level: Level,
    pub index: Option<String>,
    pub message: String,
}

impl Finding {
    /// About no one index.
    pub fn general(level: Level, message: String) -> Self {
        Self { level, index: None, message }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Thresholds (0 turns one off)")]
pub struct Thresholds {
    /// Warn if a smaller share of an index's row keys is present and right
    #[arg(long, value_name = "PERCENT", default_value = "0", value_parser = parse_percent)]
    warn_rows: f64,
    /// The same, as critical
    #[arg(long, value_name = "PERCENT", default_value = "99", value_parser = parse_percent)]
    critical_rows: f64,
    /// Warn if an index's last load or rollback was this long ago
    #[arg(long, value_name = "TIME", default_value = "26h", value_parser = parse_seconds)]
    warn_age: u64,
    /// The same, as critical
    #[arg(long, value_name = "TIME", default_value = "50h", value_parser = parse_seconds)]
    critical_age: u64,
    /// Warn if an index expires sooner
    #[arg(long, value_name = "TIME", default_value = "24h", value_parser = parse_seconds)]
    warn_ttl: u64,
    /// The same, as critical
    #[arg(long, value_name = "TIME", default_value = "6h", value_parser = parse_seconds)]
    critical_ttl: u64,
}

/// The higher level whose threshold is passed.
fn level<T: Copy>(warning: T, critical: T, is_passed: impl Fn(T) -> bool) -> Option<Level> {
    if is_passed(critical) {
        Some(Level::Critical)
    } else if is_passed(warning) {
        Some(Level::Warning)
    } else {
        None
    }
}

impl Thresholds {
    fn judge_rows(&self, audit: Audit) -> Option<(Level, String)> {
        let Audit { rows, ok, missing, different, no_ttl, .. } = audit;
        let level =
            level(self.warn_rows, self.critical_rows, |least| ok as f64 * 100.0 < least * rows as f64)?;
        let faults = format!("{missing} missing, {different} different, {no_ttl} with a wrong TTL");
        Some((level, format!("{ok} of {rows} row keys are right ({faults}); run `reco repair`")))
    }

    fn judge_age(&self, age: u64) -> Option<(Level, String)> {
        let level = level(self.warn_age, self.critical_age, |most| most > 0 && age >= most)?;
        Some((level, format!("last loaded {} ago", duration(age))))
    }

    fn judge_ttl(&self, ttl: u64) -> Option<(Level, String)> {
        let level = level(self.warn_ttl, self.critical_ttl, |least| ttl < least)?;
        Some((level, format!("expires in {}", duration(ttl))))
    }

    pub(super) fn judge(&self, subject: &Subject) -> Vec<Finding> {
        let mut found = Vec::new();
        if let Some(named) = subject.named.as_ref().filter(|_| !subject.exists()) {
            found.push((Level::Critical, named.error.clone().unwrap_or("is expected, but absent".into())));
        }
        if let Some(index) = subject.index.filter(|index| index.has_state(State::Interrupted)) {
            // The server refuses to repair an outdated shard.
            let remedy = if index.is_outdated() { "load it again" } else { "run `reco repair`" };
            found.push((Level::Critical, format!("a job on it was interrupted; {remedy}")));
        }
        // Readers still have every row of an outdated shard; only repair and rollback are lost.
        let shard_level = |state| if state == "outdated" { Level::Warning } else { Level::Critical };
        found.extend(subject.faults_of_parts().into_iter().map(|(state, fault)| (shard_level(state), fault)));
        found.extend(subject.audit.and_then(|audit| self.judge_rows(audit)));
        found.extend(subject.index.and_then(|index| self.judge_age(index.age()?)));
        found.extend(subject.expires_at().and_then(|time| self.judge_ttl(seconds_until(time))));
        let warning = |what: &'static str| move |error: &String| (Level::Warning, format!("{what}: {error}"));
        found.extend(subject.failed_loads.iter().map(warning("its last load failed")));
        found.extend(subject.audit_errors.iter().map(warning("cannot verify it")));
        let finding = |(level, message)| Finding { level, index: Some(subject.key.clone()), message };
        found.into_iter().map(finding).collect()
    }
}
