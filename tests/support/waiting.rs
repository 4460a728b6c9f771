//! Tests wait for a condition, and never for a fixed time.

use std::time::{Duration, Instant};

/// Waits for a condition. The limit only turns a hang into a failure.
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let limit = Duration::from_secs(if std::env::var_os("RECO_VALGRIND").is_some() { 900 } else { 120 });
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < limit, "timed out waiting until {what}");
        std::thread::sleep(Duration::from_millis(3));
    }
}
