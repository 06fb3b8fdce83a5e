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

/// The same roots for a few operations each, where millions are needed. A root is a coarse one times 1 + f for a
/// small f, so only the last addition rounds by much: it is within a hair of half a unit of 1's last place.
pub struct QuickCircle {
    /// The exponent's bits that index `fine`.
    bits: u32,
    coarse: Vec<[Wide; 2]>,
    /// Less 1.
    fine: Vec<Complex64>,
}

impl QuickCircle {
    /// With so many coarse roots, f stays below 1/600.
    const LEAST_COARSE_BITS: u32 = 12;

    pub fn new(order: u64) -> Self {
        let (circle, bits) = (Circle::new(order), order.ilog2().saturating_sub(Self::LEAST_COARSE_BITS));
        let bits = bits.min(order.ilog2() / 2);
        let less_one = |[re, im]: [Wide; 2]| Complex64::new((re - 1.0.into()).high, im.high);
        Self {
            bits,
            coarse: (0..order).step_by(1 << bits).map(|exponent| circle.root(exponent)).collect(),
            fine: (0..1 << bits).map(|exponent| less_one(circle.root(exponent))).collect(),
        }
    }

    /// For an exponent below the order.
    #[inline]
    pub fn root(&self, exponent: u64) -> Complex64 {
        let [re, im] = self.coarse[(exponent >> self.bits) as usize];
        let (high, low) = (Complex64::new(re.high, im.high), Complex64::new(re.low, im.low));
        high + (low + high * self.fine[exponent as usize & (self.fine.len() - 1)])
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
    fn quick_roots_are_rounded_about_once() {
        for order in [1, 7, 8191, 8192, 1_000_003, 5 << 23] {
            let (circle, quick) = (Circle::new(order), QuickCircle::new(order));
            for exponent in (0..order).step_by(order as usize / 5000 + 1) {
                let (root, exact) = (quick.root(exponent), circle.root(exponent));
                for (part, exact) in [root.re, root.im].into_iter().zip(exact) {
                    assert!(
                        (exact - part.into()).high.abs() < 0.51 * f64::EPSILON / 2.0,
                        "{exponent} of {order}"
                    );
                }
            }
        }
    }

    #[test]
    fn known_roots_are_exact() {
        let rounded = |order, exponent| Circle::new(order).root(exponent).map(|part| part.high);
        let half_root = std::f64::consts::FRAC_1_SQRT_2;
        assert_eq!(rounded(12_000, 1000), [3f64.sqrt() / 2.0, -0.5]);
        assert_eq!(rounded(8_000_024, 5_000_015), [-half_root, half_root]);
        assert_eq!(rounded(1 << 20, 1 << 18), [0.0, -1.0]);
    }
}
