//! `RECO.TRACK` of a view, against the pipeline that does the same.
//!
//! An application needs two round trips, to learn first whether the view is within the limits. For the server's CPU
//! time, the baseline is told that for nothing.

use super::market::{Market, SHOPPERS, ids, unix_millis};
use crate::figures::compare;
use crate::measure::{RUNS, Wire, cpu_seconds, median, seconds};
use crate::support::{Client, Words};
use std::collections::HashSet;

const ROUNDS: usize = 4 * RUNS;
const VIEWS_IN_FLIGHT: usize = 16;
/// How many commands at the start of a baseline's view tell whether it teaches.
const QUESTIONS: usize = 3;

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

/// Packs commands into one request, and gives it with the number of its replies.
fn request<'a>(commands: impl Iterator<Item = &'a String>) -> (Vec<u8>, usize) {
    let packed: Vec<_> = commands.map(|command| command.command().get_packed_command()).collect();
    (packed.concat(), packed.len())
}

/// The server's CPU time for one of the views, in microseconds. Each view is a list of commands.
fn cpu_of_a_view(views: &[Vec<String>], wire: &mut Wire, client: &mut Client) -> f64 {
    let requests: Vec<_> =
        views.chunks(VIEWS_IN_FLIGHT).map(|batch| request(batch.iter().flatten())).collect();
    let before = cpu_seconds(client);
    requests.iter().for_each(|(request, replies)| wire.exchange(request, *replies));
    (cpu_seconds(client) - before) * 1e6 / views.len() as f64
}

/// How long a client waits for one of the views, in microseconds, if it sends them one after another.
fn wait_for_a_view(views: &[Vec<String>], wire: &mut Wire, _: &mut Client) -> f64 {
    let trips = views.iter().flat_map(|view| <[_; 2]>::from(view.split_at(QUESTIONS.min(view.len()))));
    let requests: Vec<_> = trips.filter(|trip| !trip.is_empty()).map(|trip| request(trip.iter())).collect();
    1e6 * seconds(|| requests.iter().for_each(|(request, replies)| wire.exchange(request, *replies)))
        / views.len() as f64
}

/// The views that have been sent to the shop and to both baselines.
struct Race {
    time: i64,
    viewed_today: HashSet<(String, String)>,
}

impl Race {
    /// Gives the commands of each side for a visit by every `RUNS`th shopper. The visits run side by side.
    fn visits(&mut self, round: usize, market: &mut Market) -> [Vec<Vec<String>>; 3] {
        let mut views = Vec::new();
        for shopper in (round % RUNS..SHOPPERS).step_by(RUNS) {
            let visit = market.browsing.usual_visit().into_iter().enumerate();
            views.extend(visit.map(|(step, item)| (step, format!("u:{shopper}"), item)));
        }
        views.sort_by_key(|&(step, ..)| step);
        let mut sides = [Vec::new(), Vec::new(), Vec::new()];
        for (_, shopper, item) in views {
            self.time += 1;
            let teaches = self.viewed_today.insert((shopper.clone(), item.clone()));
            sides[0].push(vec![format!("RECO.TRACK shop {shopper} view 1 {item}")]);
            sides[1].push(Keeping::Lists.view(&shopper, &item, self.time, teaches));
            sides[2].push(Keeping::SortedSets.view(&shopper, &item, self.time, teaches));
        }
        sides
    }

    fn run(
        &mut self,
        what: &str,
        rounds: usize,
        measure: fn(&[Vec<String>], &mut Wire, &mut Client) -> f64,
        market: &mut Market,
    ) {
        let (mut wire, mut samples) = (Wire::to(&market.server), [Vec::new(), Vec::new(), Vec::new()]);
        for round in 0..rounds {
            for (views, samples) in self.visits(round, market).iter().zip(&mut samples) {
                samples.push(measure(views, &mut wire, &mut market.client));
            }
        }
        let [ours, lists, sorted_sets] = samples;
        let best = if median(lists.clone()) < median(sorted_sets.clone()) { lists } else { sorted_sets };
        compare(what, &ours, &best, "µs");
    }
}

pub fn against_a_pipeline(market: &mut Market) {
    Keeping::Lists.copy_the_shop(market);
    Keeping::SortedSets.copy_the_shop(market);
    let mut race = Race { time: unix_millis(), viewed_today: HashSet::new() };
    race.run("`TRACK` of a view, against the quicker of two pipelines", ROUNDS, cpu_of_a_view, market);
    race.run("the same by the clock, one view after another", RUNS, wait_for_a_view, market);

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
}
