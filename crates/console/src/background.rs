//! Work that takes too long for a request, such as reading a whole index.
//!
//! The first request for a result starts a thread, and waits a moment. If that is not enough, its page shows the
//! progress, and asks again until the result is there. A result is reused for a hundred times as long as it took, so
//! small things are always current, and no number of visitors keeps the servers busy. While a result is being renewed,
//! the old one is still shown.

use anyhow::Result;
use reco_client::Client;
use reco_client::caller::{Activity, Cancellation, Observer, Task};
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// How long after its start requests still wait for a piece of work.
const PATIENCE: Duration = Duration::from_millis(120);
/// A result is reused for this many times as long as it took.
const REUSE: u32 = 100;
/// How long an error is shown before the work is tried again.
const RETRY_AFTER: Duration = Duration::from_secs(2);
/// Work stops once nobody has asked for its result for this long.
const ABANDON_AFTER: Duration = Duration::from_secs(60);
/// The most threads, and the most results, of one kind of work. Each may hold a whole index or catalogue.
const MOST_RUNNING: usize = 2;
const MOST_KEPT: usize = 16;

/// Locks a mutex. No panic can leave the values here half changed, so a poisoned one is as good as any.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// How far a piece of work has come.
#[derive(Clone, Default)]
pub struct Progress {
    /// The key or the version that is being read. It is empty until the work has begun.
    pub subject: String,
    pub percent: u64,
}

/// One thread's work, as the library sees it: it takes the progress, and says when to stop.
struct Run {
    started_at: Instant,
    asked_at: Mutex<Instant>,
    progress: Mutex<Progress>,
}

impl Observer for Run {
    fn task(&self, subject: String) -> Box<dyn Task + '_> {
        *lock(&self.progress) = Progress { subject, percent: 0 };
        Box::new(self)
    }

    fn warn(&self, _: &str) {}
}

impl Task for &Run {
    fn show(&mut self, _: Activity, percent: u64) {
        lock(&self.progress).percent = percent;
    }
}

impl Cancellation for Run {
    fn is_requested(&self) -> bool {
        lock(&self.asked_at).elapsed() > ABANDON_AFTER
    }
}

/// What a request wants.
pub struct Wanted {
    /// Tells the result from the others of its kind.
    pub name: String,
    /// Describes the data that the result is made from. If that changes, the result is renewed.
    pub state: String,
    /// The least time for which a result of the same state is reused.
    pub least_reuse: Duration,
}

struct Finished<T> {
    result: Result<Arc<T>, String>,
    state: String,
    at: Instant,
    took: Duration,
}

impl<T> Finished<T> {
    fn will_do_for(&self, wanted: &Wanted) -> bool {
        let reuse = match &self.result {
            Ok(_) if self.state == wanted.state => (self.took * REUSE).max(wanted.least_reuse),
            // Data that changes faster than it can be read must still get a result.
            Ok(_) => self.took * 2,
            Err(_) => RETRY_AFTER,
        };
        self.at.elapsed() < reuse
    }
}

struct Entry<T> {
    asked_at: Instant,
    finished: Option<Finished<T>>,
    running: Option<Arc<Run>>,
}

/// What there is to show of a piece of work. It has a result, or progress, or both.
pub struct Outcome<T> {
    pub result: Option<Result<Arc<T>, String>>,
    /// The time since `result` was made.
    pub age: Duration,
    /// The progress of the next result, if one is on its way.
    pub progress: Option<Progress>,
}

impl<T> Outcome<T> {
    pub fn value(&self) -> Option<&T> {
        self.result.as_ref()?.as_deref().ok()
    }
}

/// The results of one kind of work, by name.
pub struct Background<T> {
    entries: Mutex<HashMap<String, Entry<T>>>,
    has_finished: Condvar,
}

impl<T> Default for Background<T> {
    fn default() -> Self {
        Self { entries: Mutex::default(), has_finished: Condvar::new() }
    }
}

/// Drops the result that has gone unused for longest, if there are too many.
fn make_room<T>(entries: &mut HashMap<String, Entry<T>>) {
    let idle = entries.iter().filter(|(_, entry)| entry.running.is_none());
    let oldest = idle.min_by_key(|(_, entry)| entry.asked_at).map(|(name, _)| name.clone());
    if let Some(name) = oldest.filter(|_| entries.len() >= MOST_KEPT) {
        entries.remove(&name);
    }
}

impl<T: Send + Sync + 'static> Background<T> {
    /// Gives the wanted result as far as it exists, and starts `work` with `client` if a new one is needed.
    pub fn get(
        self: &Arc<Self>,
        wanted: Wanted,
        client: Client<'static>,
        work: impl FnOnce(&Client) -> Result<T> + Send + 'static,
    ) -> Outcome<T> {
        let (mut entries, now, name) = (lock(&self.entries), Instant::now(), wanted.name.clone());
        if !entries.contains_key(&name) {
            make_room(&mut entries);
        }
        let may_start = entries.values().filter(|entry| entry.running.is_some()).count() < MOST_RUNNING;
        let entry =
            entries.entry(name.clone()).or_insert(Entry { asked_at: now, finished: None, running: None });
        entry.asked_at = now;
        let is_due = !entry.finished.as_ref().is_some_and(|finished| finished.will_do_for(&wanted));
        if is_due && entry.running.is_none() && may_start {
            entry.running = Some(self.start(wanted, client, work));
        }

        let is_queued = is_due && entry.running.is_none();
        if let Some(run) = &entry.running {
            *lock(&run.asked_at) = now;
            let patience = PATIENCE.saturating_sub(run.started_at.elapsed());
            let is_running =
                |all: &mut HashMap<_, Entry<T>>| all.get(&name).is_some_and(|own| own.running.is_some());
            let waited = self.has_finished.wait_timeout_while(entries, patience, is_running);
            entries = waited.unwrap_or_else(PoisonError::into_inner).0;
        }
        let entry = entries.get(&name);
        let finished = entry.and_then(|entry| entry.finished.as_ref());
        let running = entry.and_then(|entry| entry.running.as_ref()).map(|run| lock(&run.progress).clone());
        Outcome {
            result: finished.map(|finished| finished.result.clone()),
            age: finished.map_or(Duration::ZERO, |finished| finished.at.elapsed()),
            progress: running.or((is_queued || finished.is_none()).then(Progress::default)),
        }
    }

    fn start(
        self: &Arc<Self>,
        Wanted { name, state, .. }: Wanted,
        client: Client<'static>,
        work: impl FnOnce(&Client) -> Result<T> + Send + 'static,
    ) -> Arc<Run> {
        let now = Instant::now();
        let run = Arc::new(Run { started_at: now, asked_at: now.into(), progress: Mutex::default() });
        let (background, own_run) = (self.clone(), run.clone());
        std::thread::spawn(move || {
            let client = Client { observer: &*own_run, cancellation: &*own_run, ..client };
            let result = match catch_unwind(AssertUnwindSafe(|| work(&client))) {
                Ok(result) => result.map(Arc::new).map_err(|error| format!("{error:#}")),
                Err(_) => Err("the console has met a fault of its own; its output has the details".into()),
            };
            if let Some(entry) = lock(&background.entries).get_mut(&name) {
                entry.running = None;
                // Work that was abandoned has not failed.
                if result.is_ok() || !own_run.is_requested() {
                    entry.finished =
                        Some(Finished { result, state, at: Instant::now(), took: now.elapsed() });
                }
            }
            background.has_finished.notify_all();
        });
        run
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::mpsc::channel;

    fn ask(
        background: &Arc<Background<u32>>,
        name: &str,
        work: impl FnOnce(&Client) -> Result<u32> + Send + 'static,
    ) -> Outcome<u32> {
        let wanted =
            Wanted { name: name.into(), state: String::new(), least_reuse: Duration::from_secs(3600) };
        background.get(wanted, Client::new(Default::default(), Default::default()), work)
    }

    fn result_of(
        background: &Arc<Background<u32>>,
        name: &str,
        work: fn(&Client) -> Result<u32>,
    ) -> Result<u32, String> {
        let result =
            std::iter::repeat_with(|| ask(background, name, work)).find_map(|outcome| outcome.result);
        result.unwrap().map(|value| *value)
    }

    #[test]
    fn work_runs_once_and_only_a_few_at_a_time() {
        let background = Arc::default();
        let releases = ["a", "b"].map(|name| {
            let (release, released) = channel();
            let outcome = ask(&background, name, move |_| Ok(released.recv()?));
            assert!(outcome.result.is_none() && outcome.progress.is_some());
            release
        });
        for name in ["a", "c"] {
            assert!(ask(&background, name, |_| Ok(0)).result.is_none());
        }
        releases[0].send(7).unwrap();
        assert_eq!(result_of(&background, "a", |_| Ok(0)), Ok(7));
        assert_eq!(result_of(&background, "c", |_| Ok(8)), Ok(8));
        assert!(ask(&background, "a", |_| Ok(0)).progress.is_none());
    }

    #[test]
    fn a_panic_becomes_an_error_and_few_results_are_kept() {
        let background = Arc::default();
        assert!(result_of(&background, "a", |_| panic!("on purpose")).is_err());
        for name in 0..2 * MOST_KEPT {
            assert_eq!(result_of(&background, &name.to_string(), |_| Ok(1)), Ok(1));
        }
        assert_eq!(lock(&background.entries).len(), MOST_KEPT);
    }
}
