//! The arithmetic of amounts that fade with a half-life.
//!
//! An amount that is written at time t is stored as amount × 2^(t / half-life). New amounts are scaled up, in place of
//! old ones being scaled down, so stored values never change and keep their order. A read divides by the same power of
//! two for the time of the read. With a half-life of one hour, 8 written at hour 0 and 1 written at hour 3 are both
//! stored as 8, and both read as 0.5 at hour 4.
//!
//! The exponent is stored as an integer of its own. A double would overflow within 1,024 half-lives, and a logarithm
//! would lose digits as the years pass.

/// A positive amount, multiplied by 2^(t / half-life) for the time t at which it was written. Its value is `mantissa` ×
/// 2^`exponent`, where the mantissa is at least 1 and below 2.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeScaled {
    pub exponent: i64,
    pub mantissa: f64,
}

/// A point in time, in the form of the power 2^(time / half-life) by which amounts are scaled at that time.
#[derive(Clone, Copy)]
pub struct Moment {
    /// The number of whole half-lives since the Unix epoch.
    doublings: i64,
    /// 2 to the power of the fraction of a half-life that is left over, so from 1 to 2.
    factor: f64,
}

impl Moment {
    /// The moment that scales nothing, for amounts that do not fade.
    pub const TIMELESS: Self = Self { doublings: 0, factor: 1.0 };

    #[inline]
    pub fn new(unix_millis: i64, half_life_millis: i64) -> Self {
        Self::with(f64::exp2, unix_millis, half_life_millis)
    }

    /// Makes a moment that is the same to the last bit on every platform, which [`Self::new`] does not promise. A write
    /// needs this if a replica has to work out the same result.
    #[inline]
    pub fn reproducible(unix_millis: i64, half_life_millis: i64) -> Self {
        Self::with(libm::exp2, unix_millis, half_life_millis)
    }

    #[inline]
    fn with(exp2: impl Fn(f64) -> f64, unix_millis: i64, half_life_millis: i64) -> Self {
        let rest = unix_millis.rem_euclid(half_life_millis) as f64 / half_life_millis as f64;
        Self { doublings: unix_millis.div_euclid(half_life_millis), factor: exp2(rest) }
    }

    /// The number of whole half-lives from the Unix epoch to this moment.
    #[inline]
    pub fn doublings(self) -> i64 {
        self.doublings
    }

    /// The factor by which the scale has grown from the start of half-life number `doublings` to this moment, which is
    /// 2^(time / half-life - `doublings`). It is below 1 if this moment is the earlier of the two.
    #[inline]
    pub fn growth_since(self, doublings: i64) -> f64 {
        times_power_of_two(self.factor, self.doublings - doublings)
    }

    /// The factor by which the scale has grown since the last whole half-life, from 1 to 2.
    #[inline]
    pub fn factor(self) -> f64 {
        self.factor
    }
}

/// Computes `value` × 2^`exponent`. It multiplies in two steps, since the power alone can be out of a double's range
/// where the product is not.
#[inline]
fn times_power_of_two(value: f64, exponent: i64) -> f64 {
    let exponent = exponent.clamp(-2000, 2000);
    let power = |exponent: i64| f64::from_bits(((exponent + 1023) as u64) << 52);
    value * power(exponent / 2) * power(exponent - exponent / 2)
}

impl TimeScaled {
    /// Turns `value` × 2^`exponent` into a mantissa from 1 to below 2 and its exponent. `value` must be positive and
    /// finite.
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

    /// Scales an amount for the moment at which it is written. `amount` must be positive and finite.
    #[inline]
    pub fn new(amount: f64, written: Moment) -> Self {
        let amount = Self::normalized(amount, written.doublings);
        Self::normalized(amount.mantissa * written.factor, amount.exponent)
    }

    /// Whether the mantissa and the exponent are within their ranges, which a value from stored bytes may not be.
    pub fn is_valid(self) -> bool {
        (1.0..2.0).contains(&self.mantissa) && self.exponent.unsigned_abs() < 1 << 60
    }

    /// Multiplies the amount by `factor`, which must be positive and finite.
    pub fn times(self, factor: f64) -> Self {
        let factor = Self::normalized(factor, self.exponent);
        Self::normalized(self.mantissa * factor.mantissa, factor.exponent)
    }

    pub fn plus(self, other: Self) -> Self {
        let exponent = self.exponent.max(other.exponent);
        let aligned = |value: Self| times_power_of_two(value.mantissa, value.exponent - exponent);
        Self::normalized(aligned(self) + aligned(other), exponent)
    }

    /// The plain amount that is left at the given moment, after fading.
    #[inline]
    pub fn value_at(self, moment: Moment) -> f64 {
        times_power_of_two(self.mantissa / moment.factor, self.exponent - moment.doublings)
    }
}
