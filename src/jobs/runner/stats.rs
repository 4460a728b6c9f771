//! Tells operators about jobs, with a line in the log for each job and with the counters of `INFO reco`.

use super::job::Job;
use super::queue::with_unfinished;
use reco_base::error::quoted;
use reco_protocol::reports::{Status, is_load};
use reco_server::{Context, Info, Level, Locked, log_user_data};
use std::time::Duration;

/// The counters for `INFO reco`, since the module started. The first four count only loads, by how they ended.
struct Stats {
    finished: u64,
    refused: u64,
    interrupted: u64,
    cancelled: u64,
    /// The error of the latest job, of any kind, that failed.
    last_error: String,
    /// When that job failed, in Unix seconds.
    last_error_time: i64,
    /// The longest time for which one tick has held the main thread.
    longest_slice: Duration,
}

static STATS: Locked<Stats> = Locked::new(Stats {
    finished: 0,
    refused: 0,
    interrupted: 0,
    cancelled: 0,
    last_error: String::new(),
    last_error_time: 0,
    longest_slice: Duration::ZERO,
});

/// Notes how long a tick's slice really took.
pub fn note_slice(context: &Context, length: Duration) {
    STATS.with(context, |stats| stats.longest_slice = stats.longest_slice.max(length));
}

/// Counts a job that has ended, and writes its line to the server's log.
pub fn note_finished(context: &Context, job: &Job) {
    let (report, outcome) = (job.report.borrow(), job.outcome());
    STATS.with(context, |stats| {
        if is_load(job.command) {
            stats.finished += u64::from(report.status == Status::Loaded);
            stats.refused += u64::from(report.status == Status::Refused);
            stats.interrupted += u64::from(report.status == Status::Interrupted);
            stats.cancelled += u64::from(report.status == Status::Cancelled);
        }
        if let Err(error) = &outcome {
            stats.last_error = error.to_string();
            stats.last_error_time = reco_server::unix_millis() / 1000;
        }
    });
    let (id, command, db, status) = (job.id(), job.command, job.db, report.status.name());
    let heading = format!("job {id} {command} {} in db {db}", quoted(&report.index));
    let heading_without_key = format!("job {id} {command} in db {db}");
    match outcome {
        Err(error) => log_user_data(
            Level::Warning,
            &format!("{heading}: {error}"),
            &format!("{heading_without_key}: {status}; RECO.JOBS {id} has the cause"),
        ),
        Ok(()) => {
            let version = report.version.as_ref().map_or("none".into(), quoted);
            let counts = format!(
                "{} rows, {} bad, {} written, {} removed, {} ms",
                report.rows, report.lines.bad, report.written, report.removed, report.millis
            );
            log_user_data(
                Level::Notice,
                &format!("{heading}: {status}, version {version}, {counts}"),
                &format!("{heading_without_key}: {status}, {counts}"),
            );
        }
    }
}

/// Adds the fields about jobs to `INFO reco`.
pub fn describe_jobs(context: &Context, info: &Info) {
    let (running, queued) = with_unfinished(context, |jobs| {
        let running = jobs.iter().filter(|job| job.report.borrow().status == Status::Running).count();
        (running, jobs.len() - running)
    });
    STATS.with(context, |stats| {
        info.field("loads_finished", stats.finished);
        info.field("loads_refused", stats.refused);
        info.field("loads_interrupted", stats.interrupted);
        info.field("loads_cancelled", stats.cancelled);
        info.field("last_error", &stats.last_error);
        info.field("last_error_time", stats.last_error_time);
        info.field("jobs_running", running);
        info.field("jobs_queued", queued);
        info.field("longest_slice_micros", stats.longest_slice.as_micros());
    });
}
