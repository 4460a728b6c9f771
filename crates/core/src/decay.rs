//! Half-life arithmetic.
//!
//! An amount written at time t is kept as amount × 2^(t / half-life), so stored values never change
//! and keep their order. The exponent is an integer of its own: a double would overflow within
//! 1,024 half-lives, and a logarithm would lose digits as the years pass.

/// An amount × 2^(t / half-life). It is `mantissa` × 2^`exponent`, with the mantissa from 1 to below 2.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeScaled {
    pub exponent: i64,
    pub mantissa: f64,
}

/// 2^(time / half-life), as whole doublings and the factor for the rest.
#[derive(Clone, Copy)]
pub struct Moment {
    doublings: i64,
    factor: f64,
}

impl Moment {
    /// For what does not fade.
    pub const TIMELESS: Self = Self { doublings: 0, factor: 1.0 };

    #[inline]
    pub fn new(unix_millis: i64, half_life_millis: i64) -> Self {
        Self::with(f64::exp2, unix_millis, half_life_millis)
    }

    /// The same to the last bit on every platform, for a write that a replica works out again.
    #[inline]
    pub fn reproducible(unix_millis: i64, half_life_millis: i64) -> Self {
        Self::with(libm::exp2, unix_millis, half_life_millis)
    }

    #[inline]
    fn with(exp2: impl Fn(f64) -> f64, unix_millis: i64, half_life_millis: i64) -> Self {
        let rest = unix_millis.rem_euclid(half_life_millis) as f64 / half_life_millis as f64;
        Self { doublings: unix_millis.div_euclid(half_life_millis), factor: exp2(rest) }
    }

    #[inline]
    pub fn doublings(self) -> i64 {
        self.doublings
    }

    /// 2^(time / half-life - `doublings`).
    #[inline]
    pub fn growth_since(self, doublings: i64) -> f64 {
        times_power_of_two(self.factor, self.doublings - doublings)
    }

    #[inline]
    pub fn factor(self) -> f64 {
        self.factor
    }
}

/// In two steps, since 2^exponent alone can be out of range where the product is not.
#[inline]
fn times_power_of_two(value: f64, exponent: i64) -> f64 {
    let exponent = exponent.clamp(-2000, 2000);
    let power = |exponent: i64| f64::from_bits(((exponent + 1023) as u64) << 52);
    value * power(exponent / 2) * power(exponent - exponent / 2)
}

impl TimeScaled {
    /// `value` is positive and finite.
    #[inline]
    fn normalized(value: f64, exponent: i64) -> Self {
        const FRACTION: u64 = (1 << 52) - 1;
        let (value, exponent) = if value.is_normal() {
            (value, exponent)
        } else {
            (times_power_of_two(value, 64), exponent - 64)
        };
        let own = (value.to_bits() >> 52) as i64 - 1023;
        Self {
            exponent: exponent + own,
            mantissa: f64::from_bits(value.to_bits() & FRACTION | 1.0_f64.to_bits()),
        }
    }

    /// `amount` is positive and finite.
    #[inline]
    pub fn new(amount: f64, written: Moment) -> Self {
        let amount = Self::normalized(amount, written.doublings);
        Self::normalized(amount.mantissa * written.factor, amount.exponent)
    }

    pub fn is_valid(self) -> bool {
        (1.0..2.0).contains(&self.mantissa) && self.exponent.unsigned_abs() < 1 << 60
    }

    /// `factor` is positive and finite.
    pub fn times(self, factor: f64) -> Self {
        let factor = Self::normalized(factor, self.exponent);
        Self::normalized(self.mantissa * factor.mantissa, factor.exponent)
    }

    pub fn plus(self, other: Self) -> Self {
        let exponent = self.exponent.max(other.exponent);
        let aligned = |value: Self| times_power_of_two(value.mantissa, value.exponent - exponent);
        Self::normalized(aligned(self) + aligned(other), exponent)
    }

    #[inline]
    pub fn value_at(self, moment: Moment) -> f64 {
        times_power_of_two(self.mantissa / moment.factor, self.exponent - moment.doublings)
    }
}
