//! Roots of unity, correct to the last bit of a double.
//!
//! The exponent is reduced to the first octant in integers, which makes the symmetries and the zeros exact.
//! Within the octant a root is the product of two entries from tables of √n double-doubles.

use super::wide::Wide;
use rustfft::num_complex::Complex64;

/// The powers of exp(-2πi / order).
pub struct Circle {
    order: u64,
    coarse: Vec<[Wide; 2]>,
    fine: Vec<[Wide; 2]>,
}

impl Circle {
    pub fn new(order: u64) -> Self {
        let step = order.isqrt() + 1;
        let at = |part: u64| cosine_and_sine(Wide::QUARTER_PI * (part as f64).into() / (order as f64).into());
        Self {
            order,
            coarse: (0..=order / step).map(|i| at(i * step)).collect(),
            fine: (0..step).map(at).collect(),
        }
    }

    pub fn rounded_root(&self, exponent: u64) -> Complex64 {
        let [re, im] = self.root(exponent);
        Complex64::new(re.high, im.high)
    }

    /// The real and the imaginary part.
    pub fn root(&self, exponent: u64) -> [Wide; 2] {
        let eighths = exponent % self.order * 8;
        let (octant, within) = (eighths / self.order, eighths % self.order);
        let part = if octant % 2 == 0 { within } else { self.order - within } as usize;
        let ([a, b], [c, d]) = (self.coarse[part / self.fine.len()], self.fine[part % self.fine.len()]);
        let (cosine, sine) = (a * c - b * d, a * d + b * c);
        match octant {
            0 => [cosine, -sine],
            1 => [sine, -cosine],
            2 => [-sine, -cosine],
            3 => [-cosine, -sine],
            4 => [-cosine, sine],
            5 => [-sine, cosine],
            6 => [sine, cosine],
            _ => [cosine, sine],
        }
    }
}

/// Taylor series, for angles up to π/4.
fn cosine_and_sine(angle: Wide) -> [Wide; 2] {
    let mut sums = [Wide::from(0.0); 2];
    let mut term = Wide::from(1.0);
    for power in 0..26 {
        sums[power % 2] = sums[power % 2] + if power % 4 < 2 { term } else { -term };
        term = term * angle / ((power + 1) as f64).into();
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_roots_are_exact() {
        let rounded = |order, exponent| Circle::new(order).root(exponent).map(|part| part.high);
        let half_root = std::f64::consts::FRAC_1_SQRT_2;
        assert_eq!(rounded(12_000, 1000), [3f64.sqrt() / 2.0, -0.5]);
        assert_eq!(rounded(8_000_024, 5_000_015), [-half_root, half_root]);
        assert_eq!(rounded(1 << 20, 1 << 18), [0.0, -1.0]);
    }
}
