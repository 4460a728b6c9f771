//! Has a log catch up with the backlog: cuts off what it no longer holds, and makes its bounds anew.

use super::entity::Logged;
use super::network::Network;
use super::summary::Summary;
use crate::collections::Sorted;

/// Reading more activities than this would hold the server up.
const LONGEST_SUMMED_UP: usize = if cfg!(test) { 8 } else { 20_000 };

type Runs = Vec<Vec<Logged>>;

/// Moves what is not kept from a run to the offcuts.
fn cut(run: &mut Vec<Logged>, offcuts: &mut Runs, mut is_kept: impl FnMut(Logged) -> bool) {
    let offcut: Vec<_> = run.extract_if(.., |&mut entry| !is_kept(entry)).collect();
    if !offcut.is_empty() {
        run.shrink_to_fit();
        offcuts.push(offcut);
    }
}

impl Network {
    /// Before any change to the log, which would shift the places that a trim counts.
    #[inline]
    pub(super) fn settle(&mut self, holder: u32) {
        if self.entities.summary(holder).settled < self.backlog.swept_for {
            self.rewrite_log(holder);
        }
    }

    /// Before a post counts the log's places. The activities of forgotten entities take up none.
    #[inline]
    pub(super) fn settle_if_longer(&mut self, holder: u32, len: usize) {
        let is_behind =
            self.entities.summary(holder).settled < self.backlog.swept_for.max(self.backlog.forgotten_at);
        if is_behind && self.entities[holder].log.len() > len {
            self.rewrite_log(holder);
        }
    }

    fn rewrite_log(&mut self, holder: u32) {
        let depths = self.depths(holder);
        let log = std::mem::take(&mut self.entities[holder].log);
        let mut depth = log.len();
        let (mut runs, mut offcuts) = (log.into_runs(), Runs::new());
        for run in &mut runs {
            if depth <= depths.others {
                break;
            }
            if depth - run.len() >= depths.own {
                depth -= run.len();
                offcuts.push(std::mem::take(run));
                continue;
            }
            cut(run, &mut offcuts, |entry| {
                depth -= 1;
                depths.keep(depth, entry)
            });
        }
        if self.backlog.has_ended_some_anywhere() {
            for run in &mut runs {
                self.activities.prefetch_all(run.iter().map(|entry| entry.number()));
                cut(run, &mut offcuts, |entry| !self.has_ended(&self.activities[entry.number()]));
            }
        }

        let log = Sorted::from_runs(runs);
        *self.entities.summary_mut(holder) = self.sum_up(&log, self.entities.summary(holder));
        let entity = &mut self.entities[holder];
        if let Some(links) = &mut entity.links {
            links.own_logged = log.iter().filter(|entry| entry.is_own()).count() as u32;
        }
        entity.log = log;
        if !offcuts.is_empty() {
            self.counters.listed_bytes -= 4 * offcuts.iter().map(Vec::len).sum::<usize>();
            self.backlog.offcuts.entry(holder).or_default().extend(offcuts);
        }
    }

    /// A long log is taken to have the heaviest verb as its newest.
    fn sum_up(&self, log: &Sorted<Logged>, before: &Summary) -> Summary {
        let mut summary = Summary::settled_at(self.backlog.epoch);
        if log.len() > LONGEST_SUMMED_UP
            && let Some(newest) = log.last()
        {
            summary.include(&self.activities[newest.number()], self.weights.greatest_of_verbs);
            summary.last_post = before.last_post;
            return summary;
        }
        for entry in log.iter() {
            let activity = &self.activities[entry.number()];
            summary.include(activity, self.verbs[activity.verb].head_start);
        }
        summary
    }
}
