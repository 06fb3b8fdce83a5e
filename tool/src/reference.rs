//! Transforms on the host, in f64. Arrays are packed, with the first axis contiguous.

use rustfft::{FftDirection, FftPlanner};

use crate::side::strides;
use crate::transform::{Extra, Kind, Transform};

pub type Complex = rustfft::num_complex::Complex<f64>;

/// Where the elements of an array lie, in packed order.
pub fn positions<'a>(shape: &'a [usize], strides: &'a [usize]) -> impl Iterator<Item = usize> + 'a {
    (0..shape[1..].iter().product()).flat_map(move |mut row: usize| {
        let mut start = 0;
        for (length, stride) in shape.iter().zip(strides).skip(1) {
            start += row % length * stride;
            row /= length;
        }
        (0..shape[0]).map(move |index| start + index * strides[0])
    })
}

/// What `transform` makes of one input of the given shape. A convolution needs its `spectrum`.
pub fn expected(
    transform: &Transform,
    shape: &[usize],
    mut values: Vec<Complex>,
    spectrum: &[Complex],
) -> Vec<Complex> {
    let (kind, lengths) = (transform.kind, transform.lengths());
    match transform.extra {
        Some(Extra::ZeroPadding) => values = zero_padded(&values, shape, lengths),
        Some(Extra::Callbacks) => values.iter_mut().for_each(|value| *value = 3.0 * value.conj()),
        _ => {}
    }
    if transform.backward || kind == Kind::C2r {
        return backward(kind, lengths, values);
    }
    let mut values = forward(kind, lengths, values);
    if transform.convolve {
        values.iter_mut().zip(spectrum).for_each(|(value, factor)| *value *= factor);
    } else if transform.extra == Some(Extra::SpectrumFunction) {
        values.iter_mut().enumerate().for_each(|(index, value)| *value *= (index % lengths[0] % 3) as f64);
    } else {
        return values;
    }
    backward(kind, lengths, values)
}

fn zero_padded(values: &[Complex], shape: &[usize], lengths: &[usize]) -> Vec<Complex> {
    let (strides, points) = strides(lengths, 1);
    let mut padded = vec![Complex::ZERO; points];
    positions(shape, &strides).zip(values).for_each(|(position, &value)| padded[position] = value);
    padded
}

/// Unscaled. The real kinds keep the first half of each row's bins.
pub fn forward(kind: Kind, lengths: &[usize], mut values: Vec<Complex>) -> Vec<Complex> {
    for axis in 0..lengths.len() {
        match Sinusoid::of(kind) {
            Some(sinusoid) => sinusoid.transform_axis(&mut values, lengths, axis),
            None => fourier_axis(&mut values, lengths, axis, FftDirection::Forward),
        }
    }
    if matches!(kind, Kind::R2c | Kind::C2r) {
        return values.chunks(lengths[0]).flat_map(|row| &row[..=lengths[0] / 2]).copied().collect();
    }
    values
}

/// The exact inverse of `forward`.
fn backward(kind: Kind, lengths: &[usize], mut values: Vec<Complex>) -> Vec<Complex> {
    let halved = matches!(kind, Kind::R2c | Kind::C2r);
    let (width, bins) = (lengths[0], lengths[0] / 2 + 1);
    let mut shape = lengths.to_vec();
    shape[0] = if halved { bins } else { width };
    let mut period = 1;
    for axis in (0..lengths.len()).rev() {
        if halved && axis == 0 {
            let bin = |row: &[Complex], k: usize| if k < bins { row[k] } else { row[width - k].conj() };
            values = values.chunks(bins).flat_map(|row| (0..width).map(move |k| bin(row, k))).collect();
            shape[0] = width;
        }
        if let Some(sinusoid) = Sinusoid::of(kind) {
            sinusoid.transposed().transform_axis(&mut values, &shape, axis);
            period *= sinusoid.period(shape[axis]);
        } else {
            fourier_axis(&mut values, &shape, axis, FftDirection::Inverse);
            period *= shape[axis];
        }
    }
    values.iter_mut().for_each(|value| *value /= period as f64);
    values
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
}

impl Sinusoid {
    fn of(kind: Kind) -> Option<Self> {
        let index = kind.trigonometric_code()? as usize - 1;
        let (a, b) = [(0, 0), (1, 0), (0, 1), (1, 1), (2, 2), (1, 2), (2, 1), (1, 1)][index];
        Some(Self { sine: index >= 4, a, b })
    }

    fn transposed(self) -> Self {
        Self { a: self.b, b: self.a, ..self }
    }

    fn period(self, length: usize) -> usize {
        match (self.a, self.b) {
            (0, 0) => 2 * length - 2,
            (2, 2) => 2 * length + 2,
            _ => 2 * length,
        }
    }

    /// In half steps the sum is a DFT of four periods.
    fn transform_axis(self, values: &mut [Complex], shape: &[usize], axis: usize) {
        let period = self.period(shape[axis]);
        let fft = FftPlanner::new().plan_fft_forward(4 * period);
        let mut wide = vec![Complex::ZERO; 4 * period];
        for_each_line(values, shape, axis, |line| {
            wide.fill(Complex::ZERO);
            for (position, value) in (self.a..).step_by(2).zip(&*line) {
                wide[position] = value * if position % period == 0 { 1.0 } else { 2.0 };
            }
            fft.process(&mut wide);
            for (value, bin) in line.iter_mut().zip(wide[self.b..].iter().step_by(2)) {
                *value = if self.sine { -bin.im } else { bin.re }.into();
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use clap::ValueEnum;

    use super::*;

    fn ramp(count: usize) -> Vec<Complex> {
        (0..count).map(|index| ((index * index % 7) as f64 - 2.5).into()).collect()
    }

    fn assert_close(actual: &[Complex], expected: &[Complex], kind: Kind) {
        assert_eq!(actual.len(), expected.len());
        assert!(actual.iter().zip(expected).all(|(a, e)| (a - e).norm() < 1e-12), "{kind:?}: {actual:?}");
    }

    /// The textbook matrices at length 5.
    fn coefficient(kind: Kind, j: f64, k: f64) -> Complex {
        let weight = |single: bool| if single { 1.0 } else { 2.0 };
        match kind {
            Kind::C2c | Kind::R2c | Kind::C2r => return Complex::cis(-2.0 * PI * j * k / 5.0),
            Kind::Dct1 => weight(j == 0.0 || j == 4.0) * (PI * j * k / 4.0).cos(),
            Kind::Dct2 => 2.0 * (PI * (j + 0.5) * k / 5.0).cos(),
            Kind::Dct3 => weight(j == 0.0) * (PI * j * (k + 0.5) / 5.0).cos(),
            Kind::Dct4 => 2.0 * (PI * (j + 0.5) * (k + 0.5) / 5.0).cos(),
            Kind::Dst1 => 2.0 * (PI * (j + 1.0) * (k + 1.0) / 6.0).sin(),
            Kind::Dst2 => 2.0 * (PI * (j + 0.5) * (k + 1.0) / 5.0).sin(),
            Kind::Dst3 => weight(j == 4.0) * (PI * (j + 1.0) * (k + 0.5) / 5.0).sin(),
            Kind::Dst4 => 2.0 * (PI * (j + 0.5) * (k + 0.5) / 5.0).sin(),
        }
        .into()
    }

    #[test]
    fn every_kind_equals_its_direct_sum_and_inverts() {
        for &kind in Kind::value_variants() {
            let bins = if matches!(kind, Kind::R2c | Kind::C2r) { 3 } else { 5 };
            let sum = |k| ramp(5).iter().zip(0..).map(|(x, j)| x * coefficient(kind, j.into(), k)).sum();
            let direct: Vec<Complex> = (0..bins).map(|k| sum(k.into())).collect();
            assert_close(&forward(kind, &[5], ramp(5)), &direct, kind);
            for lengths in [[4, 3, 2], [3, 2, 4]] {
                assert_close(&backward(kind, &lengths, forward(kind, &lengths, ramp(24))), &ramp(24), kind);
            }
        }
    }
}
