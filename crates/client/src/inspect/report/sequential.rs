//! Tests and intervals that stay valid when the counts are looked at again and again.
//!
//! A usual test calls a difference real at 1.96 standard errors. That holds for one look: looked at daily for a year,
//! about half of experiments with equal arms pass it at some point. The *mixture sequential probability ratio test*
//! (Robbins, 1970) widens the threshold so that the chance of ever passing it stays below the error rate. The threshold
//! depends on how much the counts can tell. It is about 3 standard errors once each arm has some hundred conversions.

/// The size of difference, in the logarithm of the odds, that the test is quickest to find. It does not affect
/// validity.
const USUAL_EFFECT: f64 = 0.3;

/// How many of some trials were successes, such as the shoppers of an arm who have converted.
#[derive(Clone, Copy)]
pub struct Proportion {
    trials: f64,
    successes: f64,
}

/// The number of standard errors that an estimate exceeds by chance, at any look, with at most this probability.
/// `information` is the reciprocal of the variance of the estimated log odds, and must be above 0.
fn threshold(information: f64, error_rate: f64) -> f64 {
    let scaled = information * USUAL_EFFECT * USUAL_EFFECT;
    ((1.0 + 1.0 / scaled) * (scaled.ln_1p() - 2.0 * error_rate.ln())).sqrt()
}

impl Proportion {
    pub fn new(successes: u64, trials: u64) -> Self {
        Self { trials: trials as f64, successes: successes.min(trials) as f64 }
    }

    /// The share of successes, or `None` without trials.
    pub fn rate(self) -> Option<f64> {
        (self.trials > 0.0).then(|| self.successes / self.trials)
    }

    /// An interval that holds the true rate at every look, except with the probability `error_rate`. It has the rates
    /// that a mixture of likelihood ratios, with a uniform prior, does not yet rule out. That holds exactly, even for
    /// few trials.
    pub fn interval(self, error_rate: f64) -> [f64; 2] {
        const HALVINGS: usize = 50;
        let Some(rate) = self.rate() else { return [0.0, 1.0] };
        let (successes, failures) = (self.successes, self.trials - self.successes);
        let log_of_mixture =
            libm::lgamma(successes + 1.0) + libm::lgamma(failures + 1.0) - libm::lgamma(self.trials + 2.0);
        let is_plausible = |rate: f64| {
            let log_likelihood = successes * rate.ln() + failures * (-rate).ln_1p();
            log_likelihood > log_of_mixture + error_rate.ln()
        };
        [0.0, 1.0].map(|end| {
            let (mut inside, mut outside) = (rate, end);
            for _ in 0..HALVINGS {
                let middle = f64::midpoint(inside, outside);
                *(if is_plausible(middle) { &mut inside } else { &mut outside }) = middle;
            }
            outside
        })
    }

    /// Whether this rate is above the other by more than chance explains.
    pub fn beats(self, other: Self, error_rate: f64) -> bool {
        let (Some(own_rate), Some(other_rate)) = (self.rate(), other.rate()) else { return false };
        let pooled = (self.successes + other.successes) / (self.trials + other.trials);
        let (variance, size) = (pooled * (1.0 - pooled), 1.0 / (1.0 / self.trials + 1.0 / other.trials));
        variance > 0.0
            && own_rate - other_rate > threshold(size * variance, error_rate) * (variance / size).sqrt()
    }

    /// Whether the rate is further from `expected`, which must be between 0 and 1, than chance explains.
    pub fn contradicts(self, expected: f64, error_rate: f64) -> bool {
        let [low, high] = self.interval(error_rate);
        !(low..=high).contains(&expected)
    }
}
