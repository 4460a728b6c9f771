//! Decides whether a load with `STREAM` may start. Until its file is complete, such a load is called an *upload*. Its
//! sender may be slow or gone, so uploads have limits of their own.

use super::job::Job;
use super::memory::unclaimed_memory;
use super::queue::with_unfinished;
use reco_base::error::{Result, fail};
use reco_protocol::reports::Status;
use reco_server::Context;

/// The most uploads that may be open at once. Each can have a thread, and this many leave half of the queue to other
/// jobs.
const MOST_UPLOADS: usize = 512;
/// The memory that must be free for an upload to start, which is room for a piece of the usual size. The server takes a
/// piece into its own buffer before the module can refuse it.
const LEAST_FREE_BYTES: usize = 1 << 20;

/// Makes room for a new upload, or fails with `OOM` if too little memory is free. If too many uploads are open, it
/// cancels the one whose sender has been silent longest.
pub fn admit_upload(context: &Context) -> Result<()> {
    let free = unclaimed_memory(context);
    if free < LEAST_FREE_BYTES {
        fail!(Oom, "an upload needs at least {LEAST_FREE_BYTES} bytes, and {free} are free under maxmemory");
    }
    with_unfinished(context, |jobs| {
        let uploads = || jobs.iter().filter(|job| job.awaits_its_file() && job.stop.get().is_none());
        let silence = |job: &Job| job.inbox.as_ref().map(|inbox| inbox.borrow().silence());
        if uploads().count() >= MOST_UPLOADS
            && let Some(quietest) = uploads().max_by_key(|job| silence(job))
        {
            quietest
                .stop
                .set(Some((Status::Cancelled, "too many uploads were open, and it had been silent longest")));
        }
    });
    Ok(())
}
