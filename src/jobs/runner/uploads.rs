//! Whether a load with `STREAM` may start. Its sender may be slow or gone, so it has limits of its own.

use super::job::Job;
use super::memory::unclaimed_memory;
use super::queue::with_unfinished;
use reco_base::error::{Result, fail};
use reco_protocol::reports::Status;
use reco_server::Context;

/// Each can have a thread. They leave half of the queue to other jobs.
const MOST_UPLOADS: usize = 512;
/// The server takes a piece into its own buffer before the module can refuse it. This is room for a usual one.
const LEAST_FREE_BYTES: usize = 1 << 20;

/// If there are too many uploads, the one that has been silent longest gives way to the new one.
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
