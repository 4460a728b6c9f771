//! The jobs of `RECO.LOADALL`. A first job, the *search*, finds a day's files in a directory, and starts a load for
//! each.

use super::load::Load;
use crate::jobs::runner::{Job, empty_report, require_room, submit};
use crate::jobs::steps::{Input, data_dir};
use reco_base::error::{Error, Result, fail};
use reco_ingest::files::{DataDir, Folders};
use reco_protocol::options::LoadOptions;
use reco_protocol::presets::{Day, FilesOfDay, Preset, Wanted, files_of_day, today};
use reco_protocol::reports::{Report, Status};
use reco_protocol::target::Target;
use reco_server::{BlockedClient, Context, Level};
use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

/// A request to load all of one day's files from a directory.
#[derive(Clone)]
pub struct Nightly {
    /// The directory to search, under `reco.data-dir`.
    pub directory: PathBuf,
    /// The day, written `yyyymmdd`, or `None` for today.
    pub date: Option<String>,
    /// Which of the day's files to load.
    pub wanted: Wanted,
    /// The options that each of the loads gets.
    pub options: LoadOptions,
}

/// The reply to a `RECO.LOADALL`, while it is being collected. The search shares it with each load, unless the option
/// `ASYNC` was given. It is sent to the caller when the last of those jobs lets go of it.
struct PendingReply {
    caller: Option<BlockedClient>,
    /// One report for each index, in the order in which the search found them.
    reports: Vec<Report<Vec<u8>>>,
    /// The errors of the search and of the loads that have failed.
    failures: Vec<Error>,
}

impl PendingReply {
    /// Returns the reports if no job has failed. Otherwise it returns one error, which has the message of each failure
    /// and says what became of the other indexes.
    fn answer(&mut self) -> Result<Vec<Report<Vec<u8>>>> {
        let Some(first) = self.failures.first() else { return Ok(std::mem::take(&mut self.reports)) };
        let mut sentences: Vec<_> = self.failures.iter().map(|failure| failure.message.clone()).collect();
        for status in [Status::Loaded, Status::Checked, Status::Elsewhere, Status::Missing] {
            let reports = self.reports.iter().filter(|report| report.status == status);
            let indexes: Vec<_> = reports.map(|report| String::from_utf8_lossy(&report.index)).collect();
            if !indexes.is_empty() {
                sentences.push(format!("{}: {}", status.name(), indexes.join(", ")));
            }
        }
        Err(Error { code: first.code, message: sentences.join("; ") })
    }
}

impl Drop for PendingReply {
    fn drop(&mut self) {
        if let Some(caller) = self.caller.take() {
            caller.reply(self.answer());
        }
    }
}

impl Nightly {
    /// Returns the index keys of the nine presets, or of those of the wanted kind. With `ALL`, the search may find
    /// files for further indexes, which are not known beforehand and so are not included.
    pub fn index_keys(&self) -> Vec<String> {
        Preset::nightly_keys(self.wanted.kind, &self.options.prefix)
    }

    /// Lists the directory, and picks out the day's files. Fails, with advice, if there is none to load.
    fn find(&self) -> Result<Day> {
        let dir = DataDir::open(data_dir()?)?;
        let date = self.date.clone().unwrap_or_else(today);
        match files_of_day(&dir.names(&self.directory)?, &date, &self.wanted) {
            FilesOfDay::Found(day) => Ok(day),
            FilesOfDay::OnlyPassedOver(files) => {
                fail!("there is no index file for {date} among the usual nine; add ALL to load {files}")
            }
            FilesOfDay::OnlyOtherDates(newest) => {
                fail!("there is no index file for {date}; the newest dates there are {newest}")
            }
            FilesOfDay::NoneForAnyDate(example) => {
                let hint = dir.why_files_may_be_hidden();
                fail!("there is no index file for any date; expected names such as {example}{hint}")
            }
        }
    }

    /// Queues the search for the files as the job `search`, since listing a directory can be slow. `caller` gets its
    /// reply when all the loads have ended or, with `ASYNC`, when they have been queued.
    pub fn submit(self, context: &Context, mut search: Job, caller: BlockedClient) {
        search.is_dry_run = self.options.dry_run;
        search.reserved_indexes = self.index_keys();
        let reply = PendingReply { caller: Some(caller), reports: Vec::new(), failures: Vec::new() };
        let reply = Rc::new(RefCell::new(reply));
        let reply_of_search = reply.clone();
        let work = async move |search: &Job| {
            let finder = self.clone();
            let day = search.on_worker(move || finder.find()).await??;
            if let Some(files) = day.list_passed_over() {
                let warning = format!("passed over {files}; add ALL to load them");
                let (id, command) = (search.id(), search.command);
                reco_server::log_user_data(
                    Level::Warning,
                    &format!("job {id} {command} {warning}"),
                    &format!("job {id} {command} passed over some files; RECO.JOBS {id} names them"),
                );
                search.report.borrow_mut().lines.errors.push(warning);
            }
            reco_server::with_tick_keyspace(|context| {
                require_room(context, day.files.len())?;
                for (preset, file) in day.files {
                    let report = match file {
                        Some(file) => self.start_load(context, search, &preset, &file, &reply),
                        None => self.report_missing(context, &preset),
                    };
                    reply.borrow_mut().reports.push(report);
                }
                Ok(Status::Checked)
            })
        };
        let note_failure =
            move |search: &Job| reply_of_search.borrow_mut().failures.extend(search.outcome().err());
        submit(context, search, work, note_failure);
    }

    /// Makes the report for a preset that has no file on this day.
    fn report_missing(&self, context: &Context, preset: &Preset) -> Report<Vec<u8>> {
        let index = preset.index_key(&self.options.prefix);
        Report { status: Status::Missing, ..empty_report(context, index.as_bytes()) }
    }

    /// Queues the load of one file, and returns its report as it stands. The caller must add that as the next report in
    /// `reply`, because the load later puts its final report in that place.
    fn start_load(
        &self,
        context: &Context,
        search: &Job,
        preset: &Preset,
        file: &str,
        reply: &Rc<RefCell<PendingReply>>,
    ) -> Report<Vec<u8>> {
        let target = Target::Preset(preset.clone());
        let load = Load::new(target, self.directory.join(file), Input::File, self.options.clone());
        let index = load.description.key.as_bytes();
        let mut job = Job::new(context, search.command, load.file_name(), index, search.user.clone());
        job.started_by = Some(search.id());
        job.is_dry_run = search.is_dry_run;

        let place = reply.borrow().reports.len();
        let waiting = if self.options.is_async { None } else { Some(reply.clone()) };
        let note_outcome = move |job: &Job| {
            if let Some(reply) = waiting {
                let mut reply = reply.borrow_mut();
                reply.reports[place] = job.report.borrow().clone();
                reply.failures.extend(job.outcome().err());
            }
        };
        let job = submit(context, job, async |job| load.run(job).await, note_outcome);
        job.report.borrow().clone()
    }
}
