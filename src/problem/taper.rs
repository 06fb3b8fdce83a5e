//! The weights of the usual tapers.

use std::f64::consts::PI;

/// A taper's shape, for [`Plan::upload_taper`](crate::Plan::upload_taper). SciPy calls these windows.
///
/// ```
/// let weights = clfftx::Taper::Hann.periodic(4);
/// assert_eq!(weights.iter().map(|&weight| weight as f32).collect::<Vec<_>>(), [0.0, 0.5, 1.0, 0.5]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Taper {
    /// A raised cosine.
    Hann,
    /// A raised cosine that ends at 0.08.
    Hamming,
    /// Three cosines, with side lobes at -58 dB.
    Blackman,
    /// Four cosines, with side lobes at -92 dB.
    BlackmanHarris,
    /// The square root of `Hann`, for use on both sides of a short-time transform.
    Sine,
    /// With this beta, up to 700. A larger one lowers the side lobes and widens the peak.
    Kaiser(f64),
    /// Flat, with cosine flanks over this part of the length: 0 is no taper, and 1 is `Hann`.
    Tukey(f64),
}

impl Taper {
    /// One period, as spectral analysis and overlap-add want it.
    pub fn periodic(self, length: usize) -> Vec<f64> {
        self.weights(length, length).collect()
    }

    /// The last weight equals the first, as the design of filters wants it.
    pub fn symmetric(self, length: usize) -> Vec<f64> {
        self.weights(length, length.saturating_sub(1)).collect()
    }

    pub(crate) fn weights(self, length: usize, period: usize) -> impl Iterator<Item = f64> {
        // Measuring from the nearer end makes both halves equal to the bit.
        let place = move |index: usize| index.min(period - index) as f64 / period as f64;
        (0..length).map(move |index| if length == 1 { 1.0 } else { self.at(place(index)) })
    }

    /// `x` goes from 0 at an end to 1/2 in the middle.
    fn at(self, x: f64) -> f64 {
        let cosines = |terms: &[f64]| {
            terms.iter().zip(0..).map(|(term, k)| term * (2.0 * PI * f64::from(k) * x).cos()).sum()
        };
        match self {
            Self::Hann => cosines(&[0.5, -0.5]),
            Self::Hamming => cosines(&[0.54, -0.46]),
            Self::Blackman => cosines(&[0.42, -0.5, 0.08]),
            Self::BlackmanHarris => cosines(&[0.35875, -0.48829, 0.14128, -0.01168]),
            Self::Sine => (PI * x).sin(),
            Self::Kaiser(beta) => bessel_i0(2.0 * beta * (x * (1.0 - x)).sqrt()) / bessel_i0(beta),
            Self::Tukey(part) if 2.0 * x >= part => 1.0,
            Self::Tukey(part) => Self::Hann.at(x / part.min(1.0)),
        }
    }
}

/// Σ ((x/2)^k / k!)². All terms are positive, so the series loses no digits.
fn bessel_i0(x: f64) -> f64 {
    let (mut sum, mut term, mut k) = (1.0, 1.0, 0.0);
    while term > sum * f64::EPSILON {
        k += 1.0;
        term *= (x / (2.0 * k)).powi(2);
        sum += term;
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::Taper::*;

    #[test]
    fn shapes_have_their_textbook_values() {
        // I0(1) and I0(2), from tables.
        let (one, two) = (1.266_065_877_752_008, 2.279_585_302_336_067);
        for (weights, expected) in [
            (Hann.symmetric(5), vec![0.0, 0.5, 1.0, 0.5, 0.0]),
            (Hamming.periodic(4), vec![0.08, 0.54, 1.0, 0.54]),
            (Blackman.periodic(4), vec![0.0, 0.34, 1.0, 0.34]),
            (BlackmanHarris.periodic(4), vec![0.00006, 0.21747, 1.0, 0.21747]),
            (Sine.periodic(6)[..2].to_vec(), vec![0.0, 0.5]),
            (Kaiser(1.0).symmetric(3), vec![1.0 / one, 1.0, 1.0 / one]),
            (Kaiser(2.0).periodic(2), vec![1.0 / two, 1.0]),
            (Tukey(0.5).periodic(8), vec![0.0, 0.5, 1.0, 1.0, 1.0, 1.0, 1.0, 0.5]),
            (Tukey(0.0).periodic(2), vec![1.0, 1.0]),
            (Tukey(3.0).periodic(5), Hann.periodic(5)),
            (Hann.symmetric(1), vec![1.0]),
            (Hann.symmetric(0), vec![]),
        ] {
            let is_close = weights.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-14);
            assert!(is_close && weights.len() == expected.len(), "{weights:?} for {expected:?}");
        }
    }
}
