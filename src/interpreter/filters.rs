//! Seeded problems with a filter given as taps, and their direct sums.

use super::problems::{edges, length, one_in, pick};
use super::reference::{addresses, flat, indices, stored_extents, transformed};
use crate::problem::*;
use fastrand::Rng;
use rustfft::num_complex::Complex64;

/// What a `Problem` no longer knows of its filter.
#[derive(Clone, Debug)]
pub struct Taps {
    lengths: Vec<usize>,
    mode: Mode,
    correlates: bool,
}

impl Taps {
    fn filter(&self) -> Filter {
        Filter::new(&self.lengths, self.mode).correlate(self.correlates)
    }

    /// Random taps, and the spectra that the library's own transform of them would make.
    pub fn draw(&self, rng: &mut Rng, problem: &Problem) -> [Vec<Complex64>; 2] {
        let (transform, direction) = self.filter().preparation(problem);
        let preparation = Problem::new(&transform).unwrap();
        let (addresses, imaginary) =
            (addresses(&preparation, Role::Input), f64::from(problem.domain == Domain::Complex));
        let taps: Vec<_> = addresses
            .iter()
            .map(|_| Complex64::new(rng.f64() - 0.5, (rng.f64() - 0.5) * imaginary))
            .collect();
        let input: Vec<_> = addresses.iter().map(|&address| taps[address as usize]).collect();
        let spectra = transformed(&preparation, direction == Direction::Backward, &input, &mut []).stored;
        [taps, spectra.into_iter().map(|bin| bin * transform.applied_scale(direction)).collect()]
    }

    /// From the stored inputs to the stored outputs.
    pub fn direct_sums(&self, problem: &Problem, input: &[Complex64], taps: &[Complex64]) -> Vec<Complex64> {
        let ([inputs, outputs], rank) =
            (Role::BOTH.map(|role| stored_extents(problem, role)), self.lengths.len());
        let lengths: Vec<u64> = self.lengths.iter().map(|&length| length as u64).collect();
        let starts = (0..rank).map(|axis| {
            let (n, m) = (inputs[axis], lengths[axis]);
            let count = [n + m - 1, n, n.max(m) - n.min(m) + 1][self.mode as usize];
            assert_eq!(outputs[axis], count);
            (n + m - 1 - count) / 2
        });
        let (starts, offsets): (Vec<_>, Vec<_>) = (starts.collect(), indices(&lengths).collect());
        let sums = indices(&outputs).map(|index| {
            let own = flat(&index[rank..], &outputs[rank..]) * offsets.len() % taps.len();
            let mut from = index.clone();
            let terms = offsets.iter().enumerate().filter_map(|(number, offset)| {
                for axis in 0..rank {
                    from[axis] = (index[axis] + starts[axis])
                        .checked_sub(offset[axis])
                        .filter(|&at| at < inputs[axis])?;
                }
                let tap = if self.correlates {
                    taps[own + offsets.len() - 1 - number].conj()
                } else {
                    taps[own + number]
                };
                Some(input[flat(&from, &inputs)] * tap)
            });
            terms.sum::<Complex64>()
        });
        sums.collect()
    }
}

pub fn problem(rng: &mut Rng) -> (Problem, Usage, Taps) {
    let rank = pick(rng, &[1, 1, 1, 2, 3]);
    let is_long = rank == 1 && rng.bool();
    let mut lengths =
        |most: [u64; 3]| -> Vec<usize> { (0..rank).map(|_| length(rng, most[rank - 1]) as usize).collect() };
    let (mut signal, lengths) = (lengths([400, 30, 9]), lengths([70, 7, 4]));
    signal[0] += if is_long { rng.usize(2000..4000) } else { 0 };
    let mode = pick(rng, &[Mode::Full, Mode::Same, Mode::Valid]);
    if mode == Mode::Valid {
        let bound = if signal[0] < lengths[0] { usize::min } else { usize::max };
        signal.iter_mut().zip(&lengths).for_each(|(length, &taps)| *length = bound(*length, taps));
    }
    let taps = Taps { lengths, mode, correlates: rng.bool() };
    let filter = taps.filter().filters(pick(rng, &[1, 1, 2])).filters_per_batch(one_in(rng, 3));
    let aliasing = pick(rng, &[Aliasing::Separate, Aliasing::InPlace, Aliasing::Overlapping]);
    let (domain, precision) =
        (pick(rng, &[Domain::Complex, Domain::Real]), pick(rng, &[Precision::Single, Precision::Double]));
    let transform = Transform::new(domain, precision, &signal).filter(filter).batch(rng.usize(1..4));
    let transform = edges(rng, transform, rank, [true; 2]).in_place(aliasing == Aliasing::InPlace);
    let transform = if one_in(rng, 6) { transform.measure(Measure::Power) } else { transform };
    let problem = Problem::new(&transform.packed().unwrap()).unwrap();
    (problem, Usage { aliasing, ..Usage::APART }, taps)
}
