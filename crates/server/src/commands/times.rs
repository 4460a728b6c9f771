//! Lets a call judge the times in its arguments by the server's clock.

use crate::api::{Context, unix_millis};
use reco_base::time::Clock;

impl Clock for Context {
    #[inline]
    fn now(&self) -> i64 {
        unix_millis()
    }

    fn has_judged_before(&self) -> bool {
        self.is_replayed()
    }
}
