//! `RECO.TRACK` of a view, against the pipeline that does the same.
//!
//! An application would need two round trips, to learn first whether the view is within the limits. The baseline is told
//! that for nothing, and only the server's CPU time is counted.

use super::market::{Market, SHOPPERS, ids, unix_millis};
use crate::figures::compare;
use crate::measure::{RUNS, Wire, cpu_seconds, median};
use crate::support::{Client, Words};
use std::collections::HashSet;

const ROUNDS: usize = 4 * RUNS;
const VIEWS_IN_FLIGHT: usize = 16;

/// How a baseline keeps a shopper's items, newest first.
#[derive(Clone, Copy)]
enum Keeping {
    Lists,
    SortedSets,
}

impl Keeping {
    fn prefix(self) -> &'static str {
        match self {
            Self::Lists => "l",
            Self::SortedSets => "z",
        }
    }

    fn put_first(self, key: &str, item: &str, time: i64) -> Vec<String> {
        match self {
            Self::Lists => vec![format!("LREM {key} 1 {item}"), format!("LPUSH {key} {item}")],
            Self::SortedSets => vec![format!("ZADD {key} {time} {item}")],
        }
    }

    /// The commands for one view. `teaches` is false if the shopper has viewed the item today.
    fn view(self, shopper: &str, item: &str, time: i64, teaches: bool) -> Vec<String> {
        let [today, visit, viewed, shown] =
            ["today", "visit", "viewed", "shown"].map(|name| format!("{}:{name}:{shopper}", self.prefix()));
        let mut commands = vec![
            format!("SISMEMBER ids {item}"),
            format!("SADD {today} {item}"),
            format!("SCARD {today}"),
            format!("EXPIRE {today} 86400 NX"),
        ];
        commands.extend(
            teaches.then(|| format!("RECO.LIVE.ADD {}:together {item} RECENT {visit} 10", self.prefix())),
        );
        commands.extend(self.put_first(&visit, item, time));
        commands.push(format!("EXPIRE {visit} 1800"));
        commands.extend(self.put_first(&viewed, item, time));
        commands.push(match self {
            Self::Lists => format!("LTRIM {viewed} 0 99"),
            Self::SortedSets => format!("ZREMRANGEBYRANK {viewed} 0 -101"),
        });
        commands.extend([format!("EXPIRE {viewed} 7776000"), format!("HDEL {shown} {item}")]);
        commands
    }

    /// Gives the baseline the index, the histories and as many impressions as the shop has.
    fn copy_the_shop(self, market: &mut Market) {
        let prefix = self.prefix();
        market.client.run(&format!("COPY together {prefix}:together"));
        for shopper in (0..SHOPPERS).map(|number| format!("u:{number}")) {
            let (info, key) = (market.describe(&shopper), format!("{prefix}:viewed:{shopper}"));
            let viewed = ids(&info["history"]["view"]);
            market.client.run_all(
                viewed.iter().rev().zip(0..).flat_map(|(item, time)| self.put_first(&key, item, time)),
            );
            let shown = market.browsing.visit(info["impressions"].as_u64().unwrap() as usize / 2 + 1);
            market.client.run(&format!("HSET {prefix}:shown:{shopper} {} 2", shown.join(" 2 ")));
        }
    }
}

/// The server's CPU time for one of the views, in microseconds. Each view is a list of commands.
fn cpu_of_a_view(views: &[Vec<String>], wire: &mut Wire, client: &mut Client) -> f64 {
    let pack = |batch: &[Vec<String>]| {
        batch.iter().flatten().map(|command| command.command().get_packed_command()).collect()
    };
    let batches: Vec<Vec<_>> = views.chunks(VIEWS_IN_FLIGHT).map(pack).collect();
    let batches: Vec<_> = batches.iter().map(|commands| (commands.concat(), commands.len())).collect();
    let before = cpu_seconds(client);
    batches.iter().for_each(|(request, replies)| wire.exchange(request, *replies));
    (cpu_seconds(client) - before) * 1e6 / views.len() as f64
}

pub fn against_a_pipeline(market: &mut Market) {
    let baselines = [Keeping::Lists, Keeping::SortedSets];
    baselines.iter().for_each(|baseline| baseline.copy_the_shop(market));
    let (mut wire, mut time) = (Wire::to(&market.server), unix_millis());
    let (mut ours, mut theirs, mut viewed_today) = (Vec::new(), [Vec::new(), Vec::new()], HashSet::new());
    for round in 0..ROUNDS {
        // Each round has the visits of a fifth of the shoppers, side by side.
        let mut views = Vec::new();
        for shopper in (round % RUNS..SHOPPERS).step_by(RUNS) {
            let visit = market.browsing.usual_visit().into_iter().enumerate();
            views.extend(visit.map(|(step, item)| (step, format!("u:{shopper}"), item)));
        }
        views.sort_by_key(|&(step, ..)| step);
        let (mut tracks, mut pipelines) = (Vec::new(), [Vec::new(), Vec::new()]);
        for (_, shopper, item) in views {
            time += 1;
            let teaches = viewed_today.insert((shopper.clone(), item.clone()));
            tracks.push(vec![format!("RECO.TRACK shop {shopper} view 1 {item}")]);
            for (baseline, pipelines) in baselines.iter().zip(&mut pipelines) {
                pipelines.push(baseline.view(&shopper, &item, time, teaches));
            }
        }
        ours.push(cpu_of_a_view(&tracks, &mut wire, &mut market.client));
        for (samples, pipelines) in theirs.iter_mut().zip(&pipelines) {
            samples.push(cpu_of_a_view(pipelines, &mut wire, &mut market.client));
        }
    }

    let digests = market.client.run("DEBUG DIGEST-VALUE together l:together z:together");
    assert!(
        digests[0] == digests[1] && digests[0] == digests[2],
        "the indexes differ, as they would across midnight in UTC"
    );
    for shopper in (0..SHOPPERS).step_by(10).map(|number| format!("u:{number}")) {
        let viewed = market.describe(&shopper)["history"]["view"].take();
        assert_eq!(viewed, market.client.run(&format!("LRANGE l:viewed:{shopper} 0 -1")));
        assert_eq!(viewed, market.client.run(&format!("ZREVRANGE z:viewed:{shopper} 0 -1")));
    }
    let [lists, sorted_sets] = theirs;
    let best = if median(lists.clone()) < median(sorted_sets.clone()) { lists } else { sorted_sets };
    compare("`TRACK` of a view, against the quicker of two pipelines", &ours, &best, "µs");
}
