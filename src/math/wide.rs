//! Double-double arithmetic, so that constants of double plans are rounded only once.

use std::ops::{Add, Div, Mul, Neg, Sub};

/// The unevaluated sum of two doubles; `high` is the nearest double to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wide {
    pub high: f64,
    pub low: f64,
}

impl Wide {
    pub const QUARTER_PI: Self = Self { high: std::f64::consts::FRAC_PI_4, low: 3.061_616_997_868_383e-17 };

    fn normalised(large: f64, small: f64) -> Self {
        let high = large + small;
        Self { high, low: small - (high - large) }
    }
}

impl From<f64> for Wide {
    fn from(high: f64) -> Self {
        Self { high, low: 0.0 }
    }
}

impl Neg for Wide {
    type Output = Self;
    fn neg(self) -> Self {
        Self { high: -self.high, low: -self.low }
    }
}

impl Add for Wide {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        let sum = self.high + other.high;
        let taken = sum - self.high;
        let error = (self.high - (sum - taken)) + (other.high - taken);
        Self::normalised(sum, error + self.low + other.low)
    }
}

impl Sub for Wide {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

/// Two parts of 26 bits, whose products are exact. `mul_add` would not do: on 32-bit Windows it is x87 code, and
/// has only the precision that the caller has set.
fn halves(value: f64) -> (f64, f64) {
    let scaled = value * f64::from((1 << 27) + 1);
    let upper = scaled - (scaled - value);
    (upper, value - upper)
}

impl Mul for Wide {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        let product = self.high * other.high;
        let ((a, b), (c, d)) = (halves(self.high), halves(other.high));
        let error = ((a * c - product) + a * d + b * c) + b * d;
        Self::normalised(product, error + self.high * other.low + self.low * other.high)
    }
}

impl Div for Wide {
    type Output = Self;
    fn div(self, other: Self) -> Self {
        let quotient = self.high / other.high;
        let remainder = self - other * quotient.into();
        Self::normalised(quotient, remainder.high / other.high)
    }
}
