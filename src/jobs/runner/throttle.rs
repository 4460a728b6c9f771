//! Keeps a job to the number of writes a second that its option `RATE` allows.

use std::time::Instant;

/// A token bucket that limits how many row keys, or rows, a job writes in a second. It saves up the tokens of no more
/// than a twentieth of a second, so a pause is not followed by a burst.
pub struct Throttle {
    /// The rate, or `None` for no limit.
    per_second: Option<u64>,
    /// How many writes are allowed at once. It is negative after a write that cost more than there was.
    tokens: f64,
    /// When tokens were last added.
    filled: Instant,
}

impl Throttle {
    /// What `RECO.JOBS` shows that a job is waiting for, while its throttle holds it back.
    pub const WAIT: &str = "RATE";

    pub fn new(per_second: Option<u64>) -> Self {
        Self { per_second, tokens: 1.0, filled: Instant::now() }
    }

    /// Returns true if the job may write now.
    pub fn is_open(&mut self) -> bool {
        let Some(rate) = self.per_second.map(|rate| rate as f64) else { return true };
        if self.tokens < 1.0 {
            let elapsed = std::mem::replace(&mut self.filled, Instant::now()).elapsed();
            self.tokens = (self.tokens + elapsed.as_secs_f64() * rate).min(1.0 + rate / 20.0);
        }
        self.tokens >= 1.0
    }

    /// Counts this many keys, or rows, as written.
    pub fn spend(&mut self, keys: f64) {
        self.tokens -= keys;
    }
}
