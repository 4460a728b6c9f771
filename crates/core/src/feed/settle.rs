//! Has a log catch up with the backlog: cuts off what it no longer holds, and makes its bounds anew.

use super::network::Network;
use super::summary::Summary;
use crate::collections::Sorted;

impl Network {
    #[inline]
    pub(super) fn settle(&mut self, holder: u32) {
        if self.entities.summary(holder).settled < self.backlog.swept_for.max(self.backlog.forgotten_at) {
            self.rewrite_log(holder);
        }
    }

    fn rewrite_log(&mut self, holder: u32) {
        let cutoff = self.cutoff(holder);
        let mut runs = std::mem::take(&mut self.entities[holder].log).into_runs();
        let is_cut_whole = |run: &Vec<u32>| {
            run.last().is_some_and(|&newest| cutoff.keeps_none_from(&self.activities[newest]))
        };
        let mut offcuts: Vec<_> = runs.drain(..runs.partition_point(is_cut_whole)).collect();

        let mut summary = Summary::settled_at(self.backlog.epoch);
        let mut own_logged = 0;
        for run in &mut runs {
            self.activities.prefetch_all(run);
            let mut is_kept = |number: u32| {
                let activity = &self.activities[number];
                let is_kept = cutoff.keeps(holder, activity) && !self.has_ended(activity);
                if is_kept {
                    summary.include(activity, &self.verbs);
                    own_logged += u32::from(activity.subject == holder);
                }
                is_kept
            };
            let offcut: Vec<_> = run.extract_if(.., |&mut number| !is_kept(number)).collect();
            if !offcut.is_empty() {
                run.shrink_to_fit();
                offcuts.push(offcut);
            }
        }

        *self.entities.summary_mut(holder) = summary;
        let entity = &mut self.entities[holder];
        entity.log = Sorted::from_runs(runs);
        if let Some(links) = &mut entity.links {
            links.own_logged = own_logged;
        }
        if !offcuts.is_empty() {
            self.counters.listed_bytes -= 4 * offcuts.iter().map(Vec::len).sum::<usize>();
            self.backlog.offcuts.entry(holder).or_default().extend(offcuts);
        }
    }
}
