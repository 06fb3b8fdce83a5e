//! The transforms on the host, in f64, from rustfft and the definitions alone. Verification, the tests and the tool judge by it.
#![forbid(unsafe_code)]

use num_complex::Complex64 as Complex;
use rustfft::{FftDirection, FftPlanner};

use crate::problem::{round_trip_gain, Direction, Kind};

/// Transforms one axis of a packed array whose first axis is contiguous. It does not scale.
pub fn transform_axis(
    values: &mut [Complex],
    shape: &[usize],
    axis: usize,
    kind: Kind,
    direction: Direction,
) {
    match (Sinusoid::of(kind, shape[axis]), direction) {
        (None, Direction::Forward) => fourier_axis(values, shape, axis, FftDirection::Forward),
        (None, Direction::Backward) => fourier_axis(values, shape, axis, FftDirection::Inverse),
        (Some(sinusoid), Direction::Forward) => sinusoid.transform_axis(values, shape, axis),
        (Some(sinusoid), Direction::Backward) => sinusoid.transposed().transform_axis(values, shape, axis),
    }
}

/// The factor by which both directions together multiply an axis.
pub fn period(kind: Kind, length: usize) -> usize {
    round_trip_gain(&[length as u64], &[kind]) as usize
}

fn for_each_line(values: &mut [Complex], shape: &[usize], axis: usize, mut work: impl FnMut(&mut [Complex])) {
    let stride: usize = shape[..axis].iter().product();
    let mut line = Vec::with_capacity(shape[axis]);
    for slab in values.chunks_mut(stride * shape[axis]) {
        for start in 0..stride {
            line.clear();
            line.extend(slab[start..].iter().step_by(stride));
            work(&mut line);
            slab[start..].iter_mut().step_by(stride).zip(&line).for_each(|(value, result)| *value = *result);
        }
    }
}

fn fourier_axis(values: &mut [Complex], shape: &[usize], axis: usize, direction: FftDirection) {
    let fft = FftPlanner::new().plan_fft(shape[axis], direction);
    let mut scratch = vec![Complex::ZERO; fft.get_inplace_scratch_len()];
    for_each_line(values, shape, axis, |line| fft.process_with_scratch(line, &mut scratch));
}

/// A cosine or sine kind: y[k] is the sum of w[j] x[j] cos or sin of 2 pi (j + a/2) (k + b/2) / period.
/// The weight w is 1 for a sample on a mirror line of the period, and 2 for the others.
#[derive(Clone, Copy)]
struct Sinusoid {
    sine: bool,
    a: usize,
    b: usize,
    period: usize,
}

impl Sinusoid {
    fn of(kind: Kind, length: usize) -> Option<Self> {
        let (sine, a, b) = match kind {
            Kind::Dft => return None,
            Kind::Dct1 => (false, 0, 0),
            Kind::Dct2 => (false, 1, 0),
            Kind::Dct3 => (false, 0, 1),
            Kind::Dct4 => (false, 1, 1),
            Kind::Dst1 => (true, 2, 2),
            Kind::Dst2 => (true, 1, 2),
            Kind::Dst3 => (true, 2, 1),
            Kind::Dst4 => (true, 1, 1),
        };
        Some(Self { sine, a, b, period: period(kind, length) })
    }

    fn transposed(self) -> Self {
        Self { a: self.b, b: self.a, ..self }
    }

    /// In half steps the sum is a DFT of four periods.
    fn transform_axis(self, values: &mut [Complex], shape: &[usize], axis: usize) {
        let period = self.period;
        let fft = FftPlanner::new().plan_fft_forward(4 * period);
        let mut wide = vec![Complex::ZERO; 4 * period];
        for_each_line(values, shape, axis, |line| {
            wide.fill(Complex::ZERO);
            for (position, value) in (self.a..).step_by(2).zip(&*line) {
                wide[position] = value * if position % period == 0 { 1.0 } else { 2.0 };
            }
            fft.process(&mut wide);
            for (value, bin) in line.iter_mut().zip((self.b..).step_by(2)) {
                let (own, mirrored) = (wide[bin], wide[(4 * period - bin) % (4 * period)]);
                *value = if self.sine { (own - mirrored) * Complex::I } else { own + mirrored } / 2.0;
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::Kind::*;
    use super::*;

    /// The textbook matrices.
    fn coefficient(kind: Kind, n: f64, j: f64, k: f64) -> Complex {
        let weight = |single: bool| if single { 1.0 } else { 2.0 };
        match kind {
            Dft => return Complex::cis(-2.0 * PI * j * k / n),
            Dct1 => weight(j == 0.0 || j == n - 1.0) * (PI * j * k / (n - 1.0)).cos(),
            Dct2 => 2.0 * (PI * (j + 0.5) * k / n).cos(),
            Dct3 => weight(j == 0.0) * (PI * j * (k + 0.5) / n).cos(),
            Dct4 => 2.0 * (PI * (j + 0.5) * (k + 0.5) / n).cos(),
            Dst1 => 2.0 * (PI * (j + 1.0) * (k + 1.0) / (n + 1.0)).sin(),
            Dst2 => 2.0 * (PI * (j + 0.5) * (k + 1.0) / n).sin(),
            Dst3 => weight(j == n - 1.0) * (PI * (j + 1.0) * (k + 0.5) / n).sin(),
            Dst4 => 2.0 * (PI * (j + 0.5) * (k + 0.5) / n).sin(),
        }
        .into()
    }

    #[test]
    fn every_kind_equals_its_direct_sum_and_inverts() {
        for kind in [Dft, Dct1, Dct2, Dct3, Dct4, Dst1, Dst2, Dst3, Dst4] {
            for length in (1 + usize::from(kind == Dct1))..10 {
                let input: Vec<Complex> = (0..length).map(|j| ((j * j % 7) as f64 - 2.5).into()).collect();
                let mut values = input.clone();
                transform_axis(&mut values, &[length], 0, kind, Direction::Forward);
                for (k, value) in values.iter().enumerate() {
                    let term = |(j, x)| x * coefficient(kind, length as f64, j as f64, k as f64);
                    let sum: Complex = input.iter().enumerate().map(term).sum();
                    assert!((value - sum).norm() < 1e-12, "{kind:?} of {length}, bin {k}");
                }
                transform_axis(&mut values, &[length], 0, kind, Direction::Backward);
                let is_back = |(value, x): (&Complex, &Complex)| {
                    (value / period(kind, length) as f64 - x).norm() < 1e-12
                };
                assert!(values.iter().zip(&input).all(is_back), "{kind:?} of {length}");
            }
        }
    }
}
