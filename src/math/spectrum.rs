//! A host DFT of a smooth length, for the spectra of Bluestein's and Rader's filters.
//!
//! It works in place and in passes, by decimation in frequency as the kernels do. So it needs no second array,
//! and leaves the bins in the order in which the kernels meet them.

use std::sync::Arc;

use num_complex::Complex64;
use rustfft::{Fft, FftPlanner};

use super::circle::QuickCircle;
use super::integers::divisors;
use super::threads::Threads;

/// Up to this length, rustfft's own twiddles are as good as correct ones.
const LARGEST_BUTTERFLY: u64 = 16;
/// Columns that are gathered at a time, so that whole cache lines are used.
const COLUMNS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Care {
    /// For results that are rounded to single precision.
    Ordinary,
    /// rustfft takes sines of unreduced angles, which would make a filter's spectrum the largest error of a double
    /// plan. With this it only does the butterflies, between twiddles that are correct to the last bit.
    Precise,
}

/// The DFT over the product of `passes`, divided by that length. The index of the result is in digits of those
/// sizes, of which the first pass's is the most significant and stands for the bin's least.
pub fn normalised_dft(values: &mut [Complex64], passes: &[u64], care: Care, threads: Threads) {
    let (circle, mut planner) = (QuickCircle::new(values.len() as u64), FftPlanner::new());
    let lines: Vec<_> = passes.iter().map(|&length| LineDft::new(length, care, &mut planner)).collect();
    Passes { circle, length: values.len() }.run(values, &lines, threads);
}

struct Passes {
    /// The roots of `length`.
    circle: QuickCircle,
    length: usize,
}

impl Passes {
    /// `values` are one or more arrays, each as long as `lines` together.
    fn run(&self, values: &mut [Complex64], lines: &[LineDft], threads: Threads) {
        let (first, later) = lines.split_first().expect("there is a pass");
        if later.is_empty() {
            let mut spare = first.spare();
            for line in values.chunks_mut(first.length) {
                first.transform(line, &mut spare);
                line.iter_mut().for_each(|value| *value /= self.length as f64);
            }
            return;
        }
        let width: usize = later.iter().map(|line| line.length).product();
        for array in values.chunks_mut(first.length * width) {
            let share = threads.share(width);
            let mut stripes: Vec<Vec<&mut [Complex64]>> =
                (0..width.div_ceil(share)).map(|_| vec![]).collect();
            for row in array.chunks_mut(width) {
                stripes.iter_mut().zip(row.chunks_mut(share)).for_each(|(stripe, part)| stripe.push(part));
            }
            threads.for_each(stripes.into_iter().zip((0..).step_by(share)), |(mut rows, start)| {
                self.columns(&mut rows, start, self.length / (first.length * width), first);
            });
            let rows = array.chunks_mut(threads.share(first.length) * width);
            threads.for_each(rows, |rows| self.run(rows, later, Threads::ONE));
        }
    }

    /// Transforms the columns of `rows`, the first of which is the array's column `start`. Bin k of column j is
    /// then multiplied by the root j k `step`.
    fn columns(&self, rows: &mut [&mut [Complex64]], start: usize, step: usize, line: &LineDft) {
        let (height, width) = (rows.len(), rows[0].len());
        let (mut block, mut spare) = (vec![Complex64::ZERO; COLUMNS * height], line.spare());
        for left in (0..width).step_by(COLUMNS) {
            let columns = left..width.min(left + COLUMNS);
            for (k, row) in rows.iter().enumerate() {
                block[k..]
                    .iter_mut()
                    .step_by(height)
                    .zip(&row[columns.clone()])
                    .for_each(|(to, from)| *to = *from);
            }
            for (column, j) in block.chunks_mut(height).zip(columns.clone()) {
                line.transform(column, &mut spare);
                for (value, k) in column.iter_mut().zip(0..) {
                    *value *= self.circle.root(k * ((start + j) * step) as u64);
                }
            }
            for (k, row) in rows.iter_mut().enumerate() {
                row[columns.clone()]
                    .iter_mut()
                    .zip(block[k..].iter().step_by(height))
                    .for_each(|(to, from)| *to = *from);
            }
        }
    }
}

/// A DFT that fits the cache, with its bins in order.
struct LineDft {
    length: usize,
    /// Of the whole length, or of its first digit.
    fft: Arc<dyn Fft<f64>>,
    /// The twiddles after that digit, and the DFT of the others.
    rest: Option<(Vec<Complex64>, Box<LineDft>)>,
}

impl LineDft {
    fn new(length: u64, care: Care, planner: &mut FftPlanner<f64>) -> Self {
        let radix =
            divisors(length, LARGEST_BUTTERFLY).pop().filter(|_| care == Care::Precise).unwrap_or(length);
        let rest = (radix < length).then(|| {
            let circle = QuickCircle::new(length);
            let twiddles = (0..length).map(|at| circle.root(at / radix * (at % radix))).collect();
            (twiddles, Box::new(Self::new(length / radix, care, planner)))
        });
        Self { length: length as usize, fft: planner.plan_fft_forward(radix as usize), rest }
    }

    fn spare_length(&self) -> usize {
        let own = self.fft.get_inplace_scratch_len();
        self.rest.as_ref().map_or(own, |(_, rest)| (self.length + own).max(rest.spare_length()))
    }

    fn spare(&self) -> Vec<Complex64> {
        vec![Complex64::ZERO; self.spare_length()]
    }

    fn transform(&self, values: &mut [Complex64], spare: &mut [Complex64]) {
        let Some((twiddles, rest)) = &self.rest else { return self.fft.process_with_scratch(values, spare) };
        let (radix, (columns, scratch)) = (self.fft.len(), spare.split_at_mut(self.length));
        transpose(values, columns, radix);
        self.fft.process_with_scratch(columns, scratch);
        columns.iter_mut().zip(twiddles).for_each(|(value, twiddle)| *value *= twiddle);
        transpose(columns, values, rest.length);
        values.chunks_mut(rest.length).for_each(|row| rest.transform(row, spare));
        spare[..self.length].copy_from_slice(values);
        transpose(&spare[..self.length], values, radix);
    }
}

fn transpose(from: &[Complex64], to: &mut [Complex64], rows: usize) {
    let width = from.len() / rows;
    for (j, column) in to.chunks_mut(rows).enumerate() {
        column.iter_mut().enumerate().for_each(|(k, value)| *value = from[j + k * width]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::circle::Circle;

    #[test]
    fn a_tone_lands_at_its_reversed_digits_and_leaks_less_than_a_few_roundings() {
        let cases: [(&[u64], usize); 5] = [
            (&[1008], 401),
            (&[31 * 64], 401),
            (&[11 << 13], 401),
            (&[40, 100], 100 + 10),
            (&[25, 33, 128], 33 * 128 + 16 * 128),
        ];
        for ((passes, place), threads) in
            cases.into_iter().flat_map(|case| [1, 3].map(|threads| (case, threads)))
        {
            let circle = Circle::new(passes.iter().product());
            let tone = (0..passes.iter().product()).map(|j: u64| circle.rounded_root(j * 401).conj());
            let mut values: Vec<_> = tone.collect();
            normalised_dft(&mut values, passes, Care::Precise, Threads(threads));
            values[place] -= 1.0;
            let error = values.iter().map(Complex64::norm_sqr).sum::<f64>().sqrt();
            // The twiddles between passes round once more.
            let limit = if passes.len() == 1 { 3e-16 } else { 3.5e-16 };
            assert!(error < limit, "{passes:?}: {error}");
        }
    }
}
