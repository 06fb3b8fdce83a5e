//! What a transform of the command line should give. Arrays are packed, with the first axis contiguous.

use clfftx::reference::{period, transform_axis};
use clfftx::Direction;

use crate::side::strides;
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
        transform_axis(&mut values, lengths, axis, kind.of_axis(), Direction::Forward);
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
    let mut gain = 1;
    for axis in (0..lengths.len()).rev() {
        if halved && axis == 0 {
            let bin = |row: &[Complex], k: usize| if k < bins { row[k] } else { row[width - k].conj() };
            values = values.chunks(bins).flat_map(|row| (0..width).map(move |k| bin(row, k))).collect();
            shape[0] = width;
        }
        transform_axis(&mut values, &shape, axis, kind.of_axis(), Direction::Backward);
        gain *= period(kind.of_axis(), shape[axis]);
    }
    values.iter_mut().for_each(|value| *value /= gain as f64);
    values
}

#[cfg(test)]
mod tests {
    use clap::ValueEnum;

    use super::*;

    #[test]
    fn backward_undoes_forward() {
        let ramp: Vec<Complex> = (0..24).map(|index| (f64::from(index * index % 7) - 2.5).into()).collect();
        for &kind in Kind::value_variants() {
            for lengths in [[4, 3, 2], [3, 2, 4]] {
                let back = backward(kind, &lengths, forward(kind, &lengths, ramp.clone()));
                assert_eq!(back.len(), ramp.len());
                assert!(back.iter().zip(&ramp).all(|(a, b)| (a - b).norm() < 1e-12), "{kind:?}: {back:?}");
            }
        }
    }
}
