//! `RATE`: how many row keys a job may write a second.

use std::time::Instant;

/// A token bucket that holds a twentieth of a second, so a pause is not followed by a burst.
pub struct Throttle {
    per_second: Option<u64>,
    tokens: f64,
    filled: Instant,
}

impl Throttle {
    pub const WAIT: &str = "RATE";

    pub fn new(per_second: Option<u64>) -> Self {
        Self { per_second, tokens: 1.0, filled: Instant::now() }
    }

    pub fn is_open(&mut self) -> bool {
        let Some(rate) = self.per_second.map(|rate| rate as f64) else { return true };
        if self.tokens < 1.0 {
            let elapsed = std::mem::replace(&mut self.filled, Instant::now()).elapsed();
            self.tokens = (self.tokens + elapsed.as_secs_f64() * rate).min(1.0 + rate / 20.0);
        }
        self.tokens >= 1.0
    }

    pub fn spend(&mut self, keys: f64) {
        self.tokens -= keys;
    }
}
