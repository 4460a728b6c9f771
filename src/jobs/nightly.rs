//! `LOADALL`: finds a day's files, and starts a load for each.

use super::reading::data_dir;
use super::report::{Report, Status};
use super::{Job, Load, LoadOptions, Source, queue};
use crate::error::{Error, Result, fail};
use crate::index::{Family, Kind, NIGHTLY};
use crate::ingest::DataDir;
use crate::server::{self, BlockedClient};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;

/// Tried in this order.
const ENDINGS: [&str; 3] = [".txt", ".txt.gz", ".txt.zst"];

#[derive(Clone)]
pub struct Nightly {
    pub directory: PathBuf,
    pub date: Option<String>,
    pub kind: Option<Kind>,
    pub options: LoadOptions,
}

/// The last `yyyymmdd` in a name.
pub fn date_in(name: &str) -> Option<&str> {
    let is_date = |digits: &&str| digits.len() == 8 && jiff::civil::Date::strptime("%Y%m%d", digits).is_ok();
    name.rsplit(|c: char| !c.is_ascii_digit()).find(is_date)
}

/// In the server's time zone, as the jobs that name the files see it.
fn today() -> String {
    jiff::tz::TimeZone::system().to_datetime(jiff::Timestamp::now()).strftime("%Y%m%d").to_string()
}

/// The caller, and the reports that it waits for. The last load to let go of it sends the reply.
struct Gathering {
    caller: Option<BlockedClient>,
    reports: Vec<Report>,
    failures: Vec<Error>,
}

impl Drop for Gathering {
    fn drop(&mut self) {
        let Some(caller) = self.caller.take() else { return };
        let Some(first) = self.failures.first() else {
            return caller.reply(Ok(std::mem::take(&mut self.reports)));
        };
        let mut sentences: Vec<_> = self.failures.iter().map(|failure| failure.message.clone()).collect();
        for status in [Status::Loaded, Status::Checked, Status::Elsewhere, Status::Missing] {
            let reports = self.reports.iter().filter(|report| report.status == status);
            let indexes: Vec<_> = reports.map(|report| String::from_utf8_lossy(&report.index)).collect();
            sentences
                .extend((!indexes.is_empty()).then(|| format!("{}: {}", status.name(), indexes.join(", "))));
        }
        caller.reply(Err::<(), _>(Error { code: first.code, message: sentences.join("; ") }));
    }
}

impl Nightly {
    /// Each wanted index, with its file's name up to the date.
    pub fn wanted(&self) -> Result<Vec<(Family, String)>> {
        let wanted = NIGHTLY.into_iter().filter(|&(kind, _)| self.kind.is_none_or(|only| only == kind));
        wanted
            .map(|(kind, name)| {
                Ok((Family::new(&self.options.prefix, kind, name)?, format!("{}{name}_", kind.file_prefix())))
            })
            .collect()
    }

    /// Each wanted index with its file, if that is there.
    fn find(&self) -> Result<Vec<(Family, Option<PathBuf>)>> {
        let dir = DataDir::open(data_dir()?)?;
        let names = dir.names(&self.directory)?;
        let names: BTreeSet<&str> = names.iter().filter_map(|name| name.to_str()).collect();
        let date = self.date.clone().unwrap_or_else(today);
        let file = |stem: &str, date: &str| {
            ENDINGS
                .iter()
                .map(|ending| format!("{stem}{date}{ending}"))
                .find(|name| names.contains(name.as_str()))
        };
        let wanted = self.wanted()?;
        let has_files = |date: &&str| wanted.iter().any(|(_, stem)| file(stem, date).is_some());
        if !has_files(&date.as_str()) {
            let dates: BTreeSet<_> =
                names.iter().filter_map(|name| date_in(name)).filter(has_files).collect();
            let newest: Vec<_> = dates.into_iter().rev().take(10).collect();
            if newest.is_empty() {
                fail!(
                    "there is no index file for any date; expected names such as {}{date}.txt{}",
                    wanted[0].1,
                    dir.why_files_may_be_hidden()
                );
            }
            fail!("there is no index file for {date}; the newest dates there are {}", newest.join(", "));
        }
        Ok(wanted
            .iter()
            .map(|(family, stem)| (family.clone(), file(stem, &date).map(|name| self.directory.join(name))))
            .collect())
    }

    /// Queues the search, which is a job because a directory can be slow.
    pub fn submit(self, context: &server::Context, mut search: Job, caller: BlockedClient) {
        search.is_dry_run = self.options.dry_run;
        search.holds = self.wanted().iter().flatten().map(|(family, _)| family.index_key()).collect();
        let gathering = Rc::new(RefCell::new(Gathering {
            caller: Some(caller),
            reports: Vec::new(),
            failures: Vec::new(),
        }));
        let on_failure = gathering.clone();
        let work = async move |search: &Job| {
            let finder = self.clone();
            let found = search.on_worker(move || finder.find()).await??;
            server::with_tick_keyspace(|keyspace| {
                queue::require_room(keyspace, found.len())?;
                found
                    .into_iter()
                    .for_each(|(family, path)| self.start_load(keyspace, search, family, path, &gathering));
                Ok(Status::Checked)
            })
        };
        queue::submit(context, search, work, move |search| {
            on_failure.borrow_mut().failures.extend(search.outcome().err())
        });
    }

    fn start_load(
        &self,
        context: &server::Context,
        search: &Job,
        family: Family,
        path: Option<PathBuf>,
        gathering: &Rc<RefCell<Gathering>>,
    ) {
        let index = family.index_key().into_bytes();
        let Some(path) = path else {
            return gathering
                .borrow_mut()
                .reports
                .push(Report { status: Status::Missing, ..Report::new(context, &index) });
        };
        let load = Load { family, path, source: Source::File, options: self.options.clone() };
        let mut job = Job::new(context, search.command, load.file_name(), &index, search.user.clone());
        (job.started_by, job.is_dry_run) = (Some(search.id()), search.is_dry_run);
        let (place, waiter) =
            (gathering.borrow().reports.len(), (!self.options.is_async).then(|| gathering.clone()));
        let job = queue::submit(
            context,
            job,
            async |job| load.run(job).await,
            move |job| {
                if let Some(mut gathering) = waiter.as_ref().map(|waiter| waiter.borrow_mut()) {
                    gathering.reports[place] = job.report.borrow().clone();
                    gathering.failures.extend(job.outcome().err());
                }
            },
        );
        gathering.borrow_mut().reports.push(job.report.borrow().clone());
    }
}
