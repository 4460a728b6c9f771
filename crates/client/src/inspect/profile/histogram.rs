//! Counts numbers in a few bins with round edges.

/// The most bins that a histogram has.
const MOST_BINS: usize = 20;
/// Numbers have a long tail if the highest is more than this many times their mean. Bins of one width would then put
/// nearly all of them into the first.
const LONG_TAIL: f64 = 12.0;

/// The numbers from `from` up to, but without, `to`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bin {
    pub from: f64,
    pub to: f64,
    pub count: u64,
}

/// How some numbers are spread.
#[derive(Debug, Default)]
pub struct Histogram {
    /// The bins in rising order, without gaps. There are none if there were no finite numbers.
    pub bins: Vec<Bin>,
    /// Whether the numbers are counts, so that a bin's greatest number is `to - 1`.
    pub is_of_counts: bool,
    /// Whether the bins grow as 1, 2, 5, 10 do. Otherwise all have one width.
    pub has_growing_bins: bool,
}

/// The double that is nearest to `digits × 10^exponent`. A product of doubles can miss it, and a score of 0.3 would
/// then fall into the bin below the one that starts at 0.3.
fn decimal(digits: i64, exponent: i32) -> f64 {
    format!("{digits}e{exponent}").parse().expect("any two integers spell a number")
}

/// The round numbers 1, 2, 5, 10, 20 and so on, as digits and exponents, from the power of ten at or below `start`.
fn round_numbers(start: f64) -> impl Iterator<Item = (i64, i32)> {
    (start.log10().floor() as i32..).flat_map(|exponent| [1, 2, 5].map(|digits| (digits, exponent)))
}

/// Edges of one round distance, which is at least `least_width`.
fn even_edges(lowest: f64, highest: f64, least_width: f64) -> Vec<f64> {
    // Two bins are spare for the rounding at both ends. The halves keep the range of the largest doubles finite.
    let even_width = (highest / 2.0 - lowest / 2.0) / ((MOST_BINS - 2) as f64 / 2.0);
    let precision = lowest.abs().max(highest.abs()) * 1e-9;
    let wanted = even_width.max(least_width).max(precision).max(f64::MIN_POSITIVE);
    let is_wide_enough = |&(digits, exponent): &(i64, i32)| decimal(digits, exponent) >= wanted;
    let (digits, exponent) = round_numbers(wanted).find(is_wide_enough).expect("the numbers have no end");
    let edge = |multiple: i64| decimal(multiple * digits, exponent);

    let mut multiple = (lowest / edge(1)) as i64 + 1;
    while edge(multiple) > lowest {
        multiple -= 1;
    }
    edges_past(highest, (multiple..).map(edge))
}

/// Edges that grow as the round numbers do. The first bin takes all from `lowest` to the least edge that there is room
/// for, which is at least `least_width`.
fn growing_edges(lowest: f64, highest: f64, least_width: f64) -> Vec<f64> {
    let start = (highest / 1e5).max(least_width).max(lowest).max(f64::MIN_POSITIVE);
    let mut edges =
        edges_past(highest, round_numbers(start).map(|(digits, exponent)| decimal(digits, exponent)));
    match edges.iter().rposition(|&edge| edge <= lowest) {
        Some(first) => _ = edges.drain(..first),
        None => edges.insert(0, 0.0),
    }
    edges
}

/// Takes rising edges up to the first that is above `highest`.
fn edges_past(highest: f64, edges: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut taken = Vec::new();
    for edge in edges {
        taken.push(edge);
        if edge > highest {
            break;
        }
    }
    taken
}

impl Histogram {
    pub(super) fn of_counts(counts: impl Iterator<Item = usize> + Clone) -> Self {
        Self::of(|| counts.clone().map(|count| count as f64), true)
    }

    /// `scores` is called twice, and must give the same numbers both times.
    pub(super) fn of_scores<I: Iterator<Item = f64>>(scores: impl Fn() -> I) -> Self {
        Self::of(scores, false)
    }

    fn of<I: Iterator<Item = f64>>(numbers: impl Fn() -> I, is_of_counts: bool) -> Self {
        let finite = || numbers().filter(|number| number.is_finite());
        let (mut lowest, mut highest, mut sum, mut count) = (f64::MAX, f64::MIN, 0.0, 0_u64);
        finite().for_each(|number| {
            (lowest, highest) = (lowest.min(number), highest.max(number));
            sum += number;
            count += 1;
        });
        if count == 0 {
            return Self::default();
        }
        let has_growing_bins = lowest >= 0.0 && highest > LONG_TAIL * sum / count as f64;
        let least_width = match is_of_counts {
            true => 1.0,
            false if lowest == highest => (highest.abs() / 100.0).max(f64::from(highest == 0.0)),
            false => 0.0,
        };
        let edges = match has_growing_bins {
            true => growing_edges(lowest, highest, least_width),
            false => even_edges(lowest, highest, least_width),
        };
        let mut bins: Vec<_> =
            edges.windows(2).map(|ends| Bin { from: ends[0], to: ends[1], count: 0 }).collect();
        finite().for_each(|number| bins[edges.partition_point(|&edge| edge <= number) - 1].count += 1);
        Self { bins, is_of_counts, has_growing_bins }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_agrees_with_counting(numbers: &[f64], histogram: &Histogram) {
        let bins = &histogram.bins;
        assert!((1..=MOST_BINS).contains(&bins.len()), "{bins:?}");
        assert!(bins.windows(2).all(|pair| pair[0].to == pair[1].from), "{bins:?}");
        assert_eq!(bins.iter().map(|bin| bin.count).sum::<u64>(), numbers.len() as u64);
        for bin in bins {
            let inside = numbers.iter().filter(|number| (bin.from..bin.to).contains(number)).count();
            assert_eq!(bin.count, inside as u64, "{bin:?}");
        }
    }

    #[test]
    fn random_numbers_of_any_scale_are_each_in_their_bin() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let (scale, power) = (10_f64.powi(rng.i32(-320..308)), [0, 1, 40][rng.usize(..3)]);
            let shift = [0.0, 0.0, -0.5, 1e12][rng.usize(..4)];
            let scores: Vec<_> =
                (0..rng.usize(1..60)).map(|_| rng.f64().powi(power) * scale + shift).collect();
            assert_agrees_with_counting(&scores, &Histogram::of_scores(|| scores.iter().copied()));

            let most = 10_f64.powi(rng.i32(0..9));
            let counts: Vec<_> =
                (0..rng.usize(1..60)).map(|_| (rng.f64().powi(power) * most).floor()).collect();
            let histogram = Histogram::of_counts(counts.iter().map(|&count| count as usize));
            assert_agrees_with_counting(&counts, &histogram);
            assert!(histogram.bins.iter().all(|bin| bin.from.fract() == 0.0), "{histogram:?}");
        }
        for scores in [[f64::MIN, f64::MAX], [0.0, 0.0], [f64::MAX, f64::MAX], [0.0, 5e-324]] {
            assert_agrees_with_counting(&scores, &Histogram::of_scores(|| scores.into_iter()));
        }
    }

    #[test]
    fn a_long_tail_gets_growing_bins_and_a_round_score_starts_its_bin() {
        let starts = |histogram: Histogram| histogram.bins.iter().map(|bin| bin.from).collect::<Vec<_>>();
        let tail = Histogram::of_counts([0; 99].into_iter().chain([30]));
        assert_eq!(starts(tail), [0.0, 1.0, 2.0, 5.0, 10.0, 20.0]);
        assert_eq!(starts(Histogram::of_scores(|| [0.3, 1.3].into_iter()))[..2], [0.3, 0.4]);
    }
}
