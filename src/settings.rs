//! The `reco.*` settings, each with its default and its range. `redis.conf` explains them for operators.

use reco_base::error::Result;
use reco_server::{Context, NumberSetting, PathSetting};

/// The only directory from which the server may read files to load.
pub static DATA_DIR: PathSetting = PathSetting::new(c"data-dir");
/// How many versions of each index are kept, including the current one.
pub static KEEP_VERSIONS: NumberSetting = NumberSetting::new(c"keep-versions", 2, 1..=100);
/// The size of the largest file that a load accepts, after decompression.
pub static MAX_FILE_BYTES: NumberSetting =
    NumberSetting::new(c"max-file-bytes", 16 << 30, 1..=i64::MAX).in_bytes();
/// How many threads parse files. With 0, the number follows from the number of cores.
pub static THREADS: NumberSetting = NumberSetting::new(c"threads", 0, 0..=64).immutable();
/// The most time that background work may take on the main thread before clients are served again.
pub static SLICE_MICROS: NumberSetting = NumberSetting::new(c"slice-micros", 250, 50..=100_000);
/// How long a job may wait without making progress before it is given up.
pub static MAX_WAIT_SECONDS: NumberSetting = NumberSetting::new(c"max-wait-seconds", 300, 1..=86_400);
/// How much may be waiting to be sent to a replica before jobs pause their writes.
pub static REPLICA_BUFFER_BYTES: NumberSetting =
    NumberSetting::new(c"replica-buffer-bytes", 16 << 20, 1024..=i64::MAX).in_bytes();

/// The most work that one filtered read may do, in the steps of [`reco_core::work`].
pub static MAX_FILTER_STEPS: NumberSetting = NumberSetting::new(c"max-filter-steps", 1_000_000, 1..=i64::MAX);
/// The most memory that the stored newsfeeds of all networks may take together.
pub static FEED_CACHE_BYTES: NumberSetting =
    NumberSetting::new(c"feed-cache-bytes", 64 << 20, 0..=i64::MAX).in_bytes();

/// Registers every setting with the server, and gives each its configured value.
pub fn register(context: &Context) -> Result<()> {
    DATA_DIR.register(context)?;
    for setting in [
        &KEEP_VERSIONS,
        &MAX_FILE_BYTES,
        &THREADS,
        &SLICE_MICROS,
        &MAX_WAIT_SECONDS,
        &REPLICA_BUFFER_BYTES,
        &MAX_FILTER_STEPS,
        &FEED_CACHE_BYTES,
    ] {
        setting.register(context)?;
    }
    context.load_settings()
}
