//! Judges one experiment from its counts.

use super::sequential::Proportion;
use reco_protocol::reports::{ArmStats, ExperimentStats};
use serde::Serialize;

/// The chance that an interval ever misses its true rate.
const ERROR_RATE: f64 = 0.05;
/// The chance that an experiment with equal arms ever gets a winner. The promise is 5%, and the rest is a margin, since
/// the test takes the difference of two rates for normally distributed.
const ERROR_RATE_OF_WINNERS: f64 = 0.04;
/// The chance of a false warning about the arms' sizes.
const ERROR_RATE_OF_SIZES: f64 = 0.001;

/// An experiment with its verdict.
#[derive(Debug, Serialize)]
pub struct ExperimentReport {
    pub name: String,
    pub page: String,
    pub goal: String,
    pub running: bool,
    /// When it began, in Unix milliseconds.
    pub started_at: i64,
    /// The arm that has beaten every other, if one has.
    pub winner: Option<String>,
    /// True if the arms' sizes are too far from their shares for chance. Something then loses one arm's impressions,
    /// and the verdict cannot be trusted.
    pub sizes_contradict_shares: bool,
    pub arms: Vec<ArmReport>,
}

/// One arm's counts, with the rate at which its shoppers convert.
#[derive(Debug, Serialize)]
pub struct ArmReport {
    #[serde(flatten)]
    pub counts: ArmStats,
    /// From 0 to 1, or `None` if the arm has no shoppers.
    pub rate: Option<f64>,
    /// The least and the greatest rate that the counts allow, with 95% confidence over all looks.
    pub interval: [f64; 2],
}

/// The position of the arm that beats every other. A false winner takes a false result for some pair, so the pairs
/// share the error rate.
fn winner_among(arms: &[Proportion]) -> Option<usize> {
    let pairs = arms.len() * arms.len().saturating_sub(1) / 2;
    let beats = |arm: usize, other: usize| {
        arm == other || arms[arm].beats(arms[other], ERROR_RATE_OF_WINNERS / pairs as f64)
    };
    (0..arms.len()).find(|&arm| (0..arms.len()).all(|other| beats(arm, other)))
}

fn sizes_contradict_shares(arms: &[ArmStats]) -> bool {
    let shoppers = arms.iter().fold(0, |sum: u64, arm| sum.saturating_add(arm.shoppers));
    let (shares, error_rate) =
        (arms.iter().map(|arm| arm.share).sum::<f64>(), ERROR_RATE_OF_SIZES / arms.len() as f64);
    arms.iter().any(|arm| Proportion::new(arm.shoppers, shoppers).contradicts(arm.share / shares, error_rate))
}

impl ExperimentReport {
    /// The verdict in a few words, as in `personal wins`.
    pub fn verdict(&self) -> String {
        match &self.winner {
            Some(arm) => format!("{arm} wins"),
            None if self.running => "no winner yet".into(),
            None => "no winner".into(),
        }
    }

    /// A sentence on why the verdict cannot be trusted, if it cannot.
    pub fn warning(&self) -> Option<&str> {
        self.sizes_contradict_shares.then_some(
            "the arms' sizes contradict their shares, so do not trust the verdict; check that every page is \
             tracked as shown, also an empty one",
        )
    }

    /// The fraction of the shoppers that an arm is meant to get.
    pub fn share_of(&self, arm: &ArmReport) -> f64 {
        arm.counts.share / self.arms.iter().map(|arm| arm.counts.share).sum::<f64>()
    }

    pub(super) fn of(
        ExperimentStats { name, page, goal, running, started_at, arms }: ExperimentStats,
    ) -> Self {
        let proportions: Vec<_> =
            arms.iter().map(|arm| Proportion::new(arm.converted, arm.shoppers)).collect();
        let report = |(counts, proportion): (ArmStats, &Proportion)| ArmReport {
            counts,
            rate: proportion.rate(),
            interval: proportion.interval(ERROR_RATE),
        };
        Self {
            name,
            page,
            goal,
            running: running != 0,
            started_at,
            winner: winner_among(&proportions).map(|arm| arms[arm].name.clone()),
            sizes_contradict_shares: sizes_contradict_shares(&arms),
            arms: arms.into_iter().zip(&proportions).map(report).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An experiment whose shoppers arrive day by day. Some of those who convert do so a few days after they entered.
    struct Simulation {
        shares: &'static [f64],
        rates: &'static [f64],
        shoppers_a_day: usize,
        days: usize,
    }

    impl Simulation {
        /// The counts at the end of each day.
        fn days(&self, seed: u64) -> impl Iterator<Item = Vec<ArmStats>> {
            let mut rng = fastrand::Rng::with_seed(seed);
            let new_arm = |&share| ArmStats { name: String::new(), share, shoppers: 0, converted: 0 };
            let mut arms: Vec<_> = self.shares.iter().map(new_arm).collect();
            let mut undecided: Vec<usize> = Vec::new();
            (0..self.days).map(move |_| {
                for _ in 0..self.shoppers_a_day {
                    let mut point = rng.f64();
                    let arm = self
                        .shares
                        .iter()
                        .position(|share| {
                            point -= share;
                            point < 0.0
                        })
                        .unwrap_or(0);
                    arms[arm].shoppers += 1;
                    if rng.f64() < self.rates[arm] {
                        undecided.push(arm);
                    }
                }
                undecided.extract_if(.., |_| rng.bool()).for_each(|arm| arms[arm].converted += 1);
                arms.clone()
            })
        }

        /// The percentage of `runs` experiments in which `happens` holds on at least one day.
        fn percent_in_which(&self, runs: u64, happens: impl Fn(&[ArmStats]) -> bool) -> f64 {
            let count = (0..runs).filter(|&seed| self.days(seed).any(|arms| happens(&arms))).count();
            100.0 * count as f64 / runs as f64
        }
    }

    fn winner(arms: &[ArmStats]) -> Option<usize> {
        winner_among(&arms.iter().map(|arm| Proportion::new(arm.converted, arm.shoppers)).collect::<Vec<_>>())
    }

    #[test]
    fn at_most_five_percent_of_experiments_with_equal_arms_ever_get_a_winner() {
        let simulations = [
            Simulation { shares: &[0.5, 0.5], rates: &[0.03; 2], shoppers_a_day: 300, days: 365 },
            Simulation { shares: &[0.5, 0.5], rates: &[0.4; 2], shoppers_a_day: 10, days: 2000 },
            Simulation { shares: &[0.95, 0.05], rates: &[0.01; 2], shoppers_a_day: 300, days: 365 },
            Simulation { shares: &[0.25; 4], rates: &[0.1; 4], shoppers_a_day: 100, days: 365 },
        ];
        for simulation in simulations {
            let percent = simulation.percent_in_which(1000, |arms| winner(arms).is_some());
            println!("{:?} at {}: {percent}% get a winner", simulation.shares, simulation.rates[0]);
            assert!(percent <= 5.0);
        }
    }

    #[test]
    fn a_usual_test_would_give_far_more_of_them_a_winner() {
        let passes_once = |arms: &[ArmStats]| {
            let [a, b] = [0, 1].map(|arm| arms[arm].converted as f64);
            (a - b).abs() > 1.96 * (a + b).sqrt()
        };
        let simulation =
            Simulation { shares: &[0.5, 0.5], rates: &[0.03; 2], shoppers_a_day: 300, days: 365 };
        let percent = simulation.percent_in_which(1000, passes_once);
        println!("{percent}% pass a usual test");
        assert!(percent > 25.0);
    }

    #[test]
    fn a_better_arm_wins_and_the_worse_never_does() {
        let simulation =
            Simulation { shares: &[0.5, 0.5], rates: &[0.03, 0.036], shoppers_a_day: 1000, days: 60 };
        let percent = simulation.percent_in_which(300, |arms| winner(arms) == Some(1));
        println!("{percent}% find the better arm");
        assert!(percent > 80.0);
        assert_eq!(simulation.percent_in_which(300, |arms| winner(arms) == Some(0)), 0.0);
    }

    #[test]
    fn intervals_hold_the_true_rate_at_every_look() {
        let mut misses = 0;
        for seed in 0..300 {
            let (mut rng, mut successes) = (fastrand::Rng::with_seed(seed), 0);
            misses += usize::from((1..=100).any(|look| {
                successes += (0..50).filter(|_| rng.f64() < 0.05).count() as u64;
                Proportion::new(successes, 50 * look).contradicts(0.05, ERROR_RATE)
            }));
        }
        assert!(misses <= 15, "{misses} of 300");
        let [low, high] = Proportion::new(300, 10_000).interval(ERROR_RATE);
        assert!((0.023..0.03).contains(&low) && (0.03..0.038).contains(&high), "{low} to {high}");
        assert_eq!(
            [Proportion::new(0, 9).interval(ERROR_RATE)[0], Proportion::new(9, 9).interval(ERROR_RATE)[1]],
            [0.0, 1.0]
        );
    }

    #[test]
    fn only_sizes_that_chance_cannot_explain_are_warned_of() {
        let simulation = Simulation { shares: &[0.8, 0.2], rates: &[0.0; 2], shoppers_a_day: 100, days: 100 };
        assert!(simulation.percent_in_which(100, sizes_contradict_shares) <= 1.0);
        let arm = |shoppers| ArmStats { name: String::new(), share: 50.0, shoppers, converted: 0 };
        assert!(sizes_contradict_shares(&[arm(5300), arm(4700)]));
        assert!(!sizes_contradict_shares(&[arm(0), arm(0)]) && !sizes_contradict_shares(&[arm(7), arm(1)]));
    }
}
