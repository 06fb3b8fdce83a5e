//! A result of any size in a few megabytes.
//!
//! Scalars whose places differ by a multiple of a prime are added up. Unrelated values and their errors both add as
//! squares, so two digests differ by the same relative error as their results, and every scalar has a part in it.

use super::scalars::Coding;

const MOST_SUMS: u64 = 1_048_573;
/// A result of few scalars may be small by chance, so it counts as at least so many typical ones.
const FEW_SCALARS: u64 = 64;

#[derive(Clone)]
pub struct Digest {
    /// For each plane.
    sums: Vec<Vec<f64>>,
    scalars: u64,
    coding: Coding,
    /// The magnitude that the scale aims at.
    typical: f64,
    /// An error that is right however small the result is.
    pub slack: f64,
    /// Something besides the values was wrong.
    pub fault: Option<&'static str>,
    pub energies: Option<Box<Self>>,
}

impl Digest {
    /// For planes of so many scalars.
    pub fn new(planes: usize, scalars: u64, coding: Coding, typical: f64) -> Self {
        let sums = vec![vec![0.0; scalars.min(MOST_SUMS) as usize]; planes];
        Self { sums, scalars: 0, coding, typical, slack: 0.0, fault: None, energies: None }
    }

    /// `numbers` lie from the scalar `first` on.
    pub fn add(&mut self, plane: usize, first: u64, mut numbers: &[f64]) {
        self.scalars += numbers.len() as u64;
        let mut at = (first % MOST_SUMS) as usize;
        while !numbers.is_empty() {
            let (now, later) = numbers.split_at(numbers.len().min(MOST_SUMS as usize - at));
            self.sums[plane][at..at + now.len()].iter_mut().zip(now).for_each(|(sum, number)| *sum += number);
            (at, numbers) = (0, later);
        }
    }

    /// Says how this is wrong, unless its relative error is within `tolerance` and the rounding of its type.
    pub fn flaw(&self, expected: &Self, tolerance: f64) -> Option<String> {
        let (mut squares, mut errors, mut largest) = (0.0, 0.0, 0f64);
        for (found, wanted) in self.sums.iter().flatten().zip(expected.sums.iter().flatten()) {
            squares += wanted * wanted;
            errors += (found - wanted) * (found - wanted);
            largest = largest.max(wanted.abs());
        }
        let least = self.typical * (self.scalars.min(FEW_SCALARS) as f64).sqrt();
        let (norm, error) = (f64::sqrt(squares).max(least), f64::sqrt(errors));
        // Two right results round differently by one step: now and then, but perhaps at the largest value.
        let Coding { step, relative_step, .. } = self.coding;
        let rounding = 2.0 * (step + relative_step * largest)
            + 0.2 * (step * (self.scalars as f64).sqrt() + relative_step * norm);
        match self.fault {
            Some(fault) => Some(fault.into()),
            None if !error.is_finite() => Some("its result is not finite".into()),
            None if error > tolerance * norm + rounding + self.slack => {
                Some(format!("its relative error is {:.1e}", error / norm))
            }
            None => {
                let (own, expected) = self.energies.as_ref().zip(expected.energies.as_ref())?;
                own.flaw(expected, tolerance).map(|flaw| format!("in the energies, {flaw}"))
            }
        }
    }
}
