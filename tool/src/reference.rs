//! What a transform of the command line should give. Arrays are packed, with the first axis contiguous.

use std::f64::consts::SQRT_2;

use clfftx::reference::{period, transform_axis};
use clfftx::{Direction, Taper};

use crate::library::End;
use crate::side::strides;
use crate::stages::Measure;
use crate::transform::{Extra, Kind, Transform};

pub type Complex = clfftx::Complex<f64>;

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

/// What `transform` makes of one input of the given shape, before any sum and with power in place of decibels.
/// `filter` is a convolution's spectrum or a filter's taps.
pub fn expected(
    transform: &Transform,
    shape: &[usize],
    mut values: Vec<Complex>,
    filter: &[Complex],
) -> Vec<Complex> {
    if transform.stages.element_function {
        weigh(&mut values, shape, 0, |index| if index % 2 == 0 { 2.0 } else { 1.0 });
    }
    match transform.extra {
        Some(Extra::ZeroPadding) => values = zero_padded(&values, shape, transform.lengths()),
        Some(Extra::Callbacks) => values.iter_mut().for_each(|value| *value = 3.0 * value.conj()),
        _ => {}
    }
    taper(transform, End::Input, &mut values);
    let mut values = transformed(transform, values, filter);
    taper(transform, End::Output, &mut values);
    if transform.kind == Kind::C2r {
        values.iter_mut().for_each(|value| value.im = 0.0);
    }
    match transform.stages.measure {
        Some(Measure::Magnitude) => values.iter().map(|value| value.norm().into()).collect(),
        Some(_) => values.iter().map(|value| value.norm_sqr().into()).collect(),
        None => values,
    }
}

fn transformed(transform: &Transform, mut values: Vec<Complex>, filter: &[Complex]) -> Vec<Complex> {
    if let Some(taps) = &transform.taps {
        return filtered(transform, &values, &taps.0, filter);
    }
    if transform.is_backward() {
        centre(transform, &mut values, Direction::Backward);
        return backward(transform, values);
    }
    let mut values = forward(transform, values);
    if transform.convolve {
        values.iter_mut().zip(filter).for_each(|(value, factor)| *value *= factor);
    } else if transform.extra == Some(Extra::SpectrumFunction) {
        weigh(&mut values, transform.lengths(), 0, |bin| (bin % 3) as f64);
    } else {
        centre(transform, &mut values, Direction::Forward);
        return values;
    }
    backward(transform, values)
}

/// Of a convolution with `spectrum`.
pub fn energy(transform: &Transform, values: Vec<Complex>, spectrum: &[Complex]) -> f64 {
    let (mut bins, width) = (forward(transform, values), transform.lengths()[0]);
    bins.iter_mut().zip(spectrum).for_each(|(bin, factor)| *bin = bin.norm_sqr() * factor);
    let has_mirror_image = |bin: usize| transform.is_halved() && !(2 * bin).is_multiple_of(width);
    weigh(&mut bins, &spectrum_shape(transform), 0, |bin| if has_mirror_image(bin) { 2.0 } else { 1.0 });
    // The library's is without the forward scale.
    let periods = transform
        .lengths()
        .iter()
        .enumerate()
        .map(|(axis, &length)| period(transform.kind_of(axis).of_axis(), length));
    bins.iter().sum::<Complex>().re
        * if transform.stages.ortho { periods.product::<usize>() as f64 } else { 1.0 }
}

fn weigh(values: &mut [Complex], shape: &[usize], axis: usize, weight: impl Fn(usize) -> f64) {
    let runs = values.chunks_mut(shape[..axis].iter().product()).zip((0..shape[axis]).cycle());
    runs.for_each(|(run, index)| run.iter_mut().for_each(|value| *value *= weight(index)));
}

fn taper(transform: &Transform, end: End, values: &mut [Complex]) {
    let is_tapered = transform.stages.taper && end == transform.signal_end();
    for (axis, &length) in transform.lengths().iter().enumerate().filter(|_| is_tapered) {
        let weights = Taper::Hann.periodic(length);
        weigh(values, transform.lengths(), axis, |index| transform.precision().round(weights[index]));
    }
}

fn spectrum_shape(transform: &Transform) -> Vec<usize> {
    let mut shape = transform.lengths().to_vec();
    shape[0] = if transform.is_halved() { shape[0] / 2 + 1 } else { shape[0] };
    shape
}

fn centre(transform: &Transform, values: &mut [Complex], direction: Direction) {
    let shape = spectrum_shape(transform);
    for axis in transform.centred_axes() {
        let (pitch, length) = (shape[..axis].iter().product::<usize>(), shape[axis]);
        let shift = if direction == Direction::Forward { length / 2 } else { length.div_ceil(2) };
        values.chunks_mut(pitch * length).for_each(|slab| slab.rotate_right(pitch * shift));
    }
}

/// The middle of a circular convolution that is just long enough not to wrap around.
fn filtered(transform: &Transform, values: &[Complex], counts: &[usize], taps: &[Complex]) -> Vec<Complex> {
    let pairs = || transform.lengths().iter().zip(counts);
    let full: Vec<usize> = pairs().map(|(length, taps)| length + taps - 1).collect();
    let kept: Vec<usize> = pairs().map(|(&length, &taps)| transform.mode().count(length, taps)).collect();
    let fourier = |mut values: Vec<Complex>, direction| {
        (0..full.len())
            .for_each(|axis| transform_axis(&mut values, &full, axis, clfftx::Kind::Dft, direction));
        values
    };
    let [mut product, filter] = [(values, transform.lengths()), (taps, counts)]
        .map(|(own, shape)| fourier(zero_padded(own, shape, &full), Direction::Forward));
    let (strides, points) = strides(&full, 1);
    product.iter_mut().zip(filter).for_each(|(value, factor)| *value *= factor / points as f64);
    let all = fourier(product, Direction::Backward);
    let start: usize = (0..full.len()).map(|axis| (full[axis] - kept[axis]) / 2 * strides[axis]).sum();
    positions(&kept, &strides).map(|position| all[start + position]).collect()
}

fn zero_padded(values: &[Complex], shape: &[usize], lengths: &[usize]) -> Vec<Complex> {
    let (strides, points) = strides(lengths, 1);
    let mut padded = vec![Complex::ZERO; points];
    positions(shape, &strides).zip(values).for_each(|(position, &value)| padded[position] = value);
    padded
}

/// With the default scale.
fn along(transform: &Transform, values: &mut [Complex], shape: &[usize], axis: usize, direction: Direction) {
    let (kind, length) = (transform.kind_of(axis), shape[axis]);
    let gain = period(kind.of_axis(), length) as f64;
    // Orthonormal kinds weigh these end points of the signal, and these of the spectrum.
    let mut ends = match kind {
        Kind::Dct1 => [vec![0, length - 1], vec![0, length - 1]],
        Kind::Dct2 => [vec![], vec![0]],
        Kind::Dct3 => [vec![0], vec![]],
        Kind::Dst2 => [vec![], vec![length - 1]],
        Kind::Dst3 => [vec![length - 1], vec![]],
        _ => [vec![], vec![]],
    };
    ends.rotate_left(usize::from(direction == Direction::Backward));
    let weight = |ends: &[usize], index| if ends.contains(&index) { SQRT_2 } else { 1.0 };
    if transform.stages.ortho {
        weigh(values, shape, axis, |index| weight(&ends[0], index));
    }
    transform_axis(values, shape, axis, kind.of_axis(), direction);
    if transform.stages.ortho {
        weigh(values, shape, axis, |index| 1.0 / (weight(&ends[1], index) * gain.sqrt()));
    } else if direction == Direction::Backward {
        values.iter_mut().for_each(|value| *value /= gain);
    }
}

/// The halved kinds keep the first half of each row's bins.
pub fn forward(transform: &Transform, mut values: Vec<Complex>) -> Vec<Complex> {
    let (lengths, bins) = (transform.lengths(), spectrum_shape(transform)[0]);
    (0..lengths.len()).for_each(|axis| along(transform, &mut values, lengths, axis, Direction::Forward));
    values.chunks(lengths[0]).flat_map(|row| &row[..bins]).copied().collect()
}

/// The exact inverse of `forward`.
fn backward(transform: &Transform, mut values: Vec<Complex>) -> Vec<Complex> {
    let (shape, width) = (spectrum_shape(transform), transform.lengths()[0]);
    (1..shape.len()).for_each(|axis| along(transform, &mut values, &shape, axis, Direction::Backward));
    let bin = |row: &[Complex], k: usize| if k < shape[0] { row[k] } else { row[width - k].conj() };
    values = values.chunks(shape[0]).flat_map(|row| (0..width).map(move |k| bin(row, k))).collect();
    along(transform, &mut values, transform.lengths(), 0, Direction::Backward);
    values
}

#[cfg(test)]
mod tests {
    use clap::ValueEnum;

    use super::*;

    #[test]
    fn backward_undoes_forward_and_orthonormal_kinds_keep_the_norm() {
        let ramp: Vec<Complex> = (0..24).map(|index| (f64::from(index * index % 7) - 2.5).into()).collect();
        let norm = |values: &[Complex]| values.iter().map(Complex::norm_sqr).sum::<f64>();
        for kind in Kind::value_variants() {
            for arguments in ["4x3x2", "3x2x4", "4x3x2 --ortho --whole"] {
                let transform = Transform::parse(&format!("{arguments} --kind {kind:?}").to_lowercase());
                let spectrum = forward(&transform, ramp.clone());
                assert!(!transform.stages.ortho || (norm(&spectrum) - norm(&ramp)).abs() < 1e-12, "{kind:?}");
                let back = backward(&transform, spectrum);
                assert_eq!(back.len(), ramp.len());
                assert!(back.iter().zip(&ramp).all(|(a, b)| (a - b).norm() < 1e-12), "{kind:?}: {back:?}");
            }
        }
    }
}
