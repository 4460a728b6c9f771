//! The `reco.*` settings. `redis.conf` explains each.

use reco_base::error::Result;
use reco_server::{Context, NumberSetting, PathSetting};

pub static DATA_DIR: PathSetting = PathSetting::new(c"data-dir");
pub static KEEP_VERSIONS: NumberSetting = NumberSetting::new(c"keep-versions", 2, 1..=100);
pub static MAX_FILE_BYTES: NumberSetting =
    NumberSetting::new(c"max-file-bytes", 16 << 30, 1..=i64::MAX).in_bytes();
pub static THREADS: NumberSetting = NumberSetting::new(c"threads", 0, 0..=64).immutable();
pub static SLICE_MICROS: NumberSetting = NumberSetting::new(c"slice-micros", 250, 50..=100_000);
pub static MAX_WAIT_SECONDS: NumberSetting = NumberSetting::new(c"max-wait-seconds", 300, 1..=86_400);
pub static REPLICA_BUFFER_BYTES: NumberSetting =
    NumberSetting::new(c"replica-buffer-bytes", 16 << 20, 1024..=i64::MAX).in_bytes();

pub static MAX_FILTER_STEPS: NumberSetting = NumberSetting::new(c"max-filter-steps", 2_500_000, 1..=i64::MAX);
pub static FEED_CACHE_BYTES: NumberSetting =
    NumberSetting::new(c"feed-cache-bytes", 64 << 20, 0..=i64::MAX).in_bytes();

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
