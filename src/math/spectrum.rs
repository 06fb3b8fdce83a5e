//! A host DFT of a smooth length that is as accurate as the kernels' own.
//!
//! rustfft takes sines of unreduced angles, which would make a filter's spectrum the largest error of a double
//! plan. Here it only does the butterflies, between twiddles that are correct to the last bit.

use super::circle::Circle;
use super::integers::divisors;
use rustfft::num_complex::Complex64;
use rustfft::FftPlanner;

pub fn precise_dft(values: &mut [Complex64]) {
    let (order, mut spare) = (values.len(), values.to_vec());
    transform(values, &mut spare, &Circle::new(order as u64), order, &mut FftPlanner::new());
}

/// Decimation in frequency. `circle` has the roots of `order`, a multiple of the length.
fn transform(
    values: &mut [Complex64],
    spare: &mut [Complex64],
    circle: &Circle,
    order: usize,
    planner: &mut FftPlanner<f64>,
) {
    let length = values.len();
    let Some(radix) =
        divisors(length as u64, 16).pop().map(|radix| radix as usize).filter(|&radix| radix < length)
    else {
        return planner.plan_fft_forward(length).process(values);
    };
    let (rest, butterfly) = (length / radix, planner.plan_fft_forward(radix));
    for (j, column) in spare.chunks_mut(radix).enumerate() {
        column.iter_mut().enumerate().for_each(|(k, value)| *value = values[j + k * rest]);
    }
    butterfly.process(spare);
    for (j, column) in spare.chunks(radix).enumerate() {
        for (k, value) in column.iter().enumerate() {
            values[j + k * rest] = value * circle.rounded_root((j * k * (order / length)) as u64);
        }
    }
    for (row, spare) in values.chunks_mut(rest).zip(spare.chunks_mut(rest)) {
        transform(row, spare, circle, order, planner);
    }
    spare.copy_from_slice(values);
    for (j, column) in values.chunks_mut(radix).enumerate() {
        column.iter_mut().enumerate().for_each(|(k, value)| *value = spare[j + k * rest]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tone_leaks_less_than_a_few_roundings() {
        for length in [1008, 31 * 64, 11 << 13] {
            let circle = Circle::new(length);
            let mut values: Vec<_> = (0..length).map(|j| circle.rounded_root(j * 401).conj()).collect();
            precise_dft(&mut values);
            values[401] -= length as f64;
            let error = values.iter().map(Complex64::norm_sqr).sum::<f64>().sqrt() / length as f64;
            assert!(error < 3e-16, "{length}: {error}");
        }
    }
}
