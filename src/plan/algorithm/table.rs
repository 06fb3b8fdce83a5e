//! Constants that kernels read, described by value and filled only when a device needs them.

use crate::error::{failure, Result};
use crate::math::circle::{Circle, QuickCircle};
use crate::math::integers::{generator_powers, multiply_modulo};
use crate::math::spectrum::{normalised_dft, Care};
use crate::math::threads::Threads;
use crate::problem::Precision;
use rustfft::num_complex::Complex64;

/// For each k of `rows`, column i is w^(k * (first + stride * i)) for w = exp(-2πi / order).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Roots {
    pub order: u64,
    pub rows: Vec<u64>,
    pub first: u64,
    pub stride: u64,
    pub columns: u64,
    /// Entries are stored less 1, which keeps the low bits of roots close to 1.
    pub less_one: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constants {
    Roots(Roots),
    /// exp(-πi k² / length).
    Chirp {
        length: u64,
    },
    /// Bluestein's filter for the first `outputs` bins, over the product of `passes`. The index is in
    /// digits of those sizes, with their order reversed as the passes leave it.
    ChirpSpectrum {
        length: u64,
        outputs: u64,
        passes: Vec<u64>,
    },
    RaderSpectrum {
        prime: u64,
    },
    /// 32-bit indices: the powers of the prime's generator, or of its inverse.
    GeneratorPowers {
        prime: u64,
        inverse: bool,
    },
}

/// Equal tables have equal contents, so plans can share them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Table {
    pub constants: Constants,
    pub precision: Precision,
}

impl Table {
    pub fn holds_indices(&self) -> bool {
        matches!(self.constants, Constants::GeneratorPowers { .. })
    }

    pub fn entries(&self) -> u64 {
        match &self.constants {
            Constants::Roots(roots) => roots.rows.len() as u64 * roots.columns,
            Constants::Chirp { length } => *length,
            Constants::ChirpSpectrum { passes, .. } => passes.iter().product(),
            Constants::RaderSpectrum { prime } | Constants::GeneratorPowers { prime, .. } => prime - 1,
        }
    }

    pub fn bytes(&self) -> u64 {
        self.entries() * if self.holds_indices() { 4 } else { 2 * self.precision.bytes() }
    }

    /// The table's bytes, as words. They are narrowed within the array of `values`, which can be very large.
    pub fn contents(&self, threads: Threads) -> Result<Vec<u64>> {
        let mut words: Vec<u64> = bytemuck::allocation::cast_vec(self.values(threads)?);
        let count = self.bytes() as usize / size_of::<u64>();
        if count < words.len() {
            for at in 0..count {
                let part = |place: usize| f64::from_bits(words[place]);
                words[at] = match self.holds_indices() {
                    true => bytemuck::cast([part(4 * at) as u32, part(4 * at + 2) as u32]),
                    false => bytemuck::cast([part(2 * at) as f32, part(2 * at + 1) as f32]),
                };
            }
            words.truncate(count);
            words.shrink_to_fit();
        }
        Ok(words)
    }

    /// A spectrum includes the 1/n of the inverse transform that follows it in the kernel.
    pub fn values(&self, threads: Threads) -> Result<Vec<Complex64>> {
        let care = if self.precision == Precision::Double { Care::Precise } else { Care::Ordinary };
        Ok(match self.constants {
            Constants::Roots(ref roots) => roots.values(),
            Constants::Chirp { length } => {
                let mut values = self.zeros()?;
                write_chirp(&mut values, 0, length, threads, |root| root);
                values
            }
            Constants::ChirpSpectrum { length, outputs, ref passes } => {
                let mut filter = self.zeros()?;
                // The chirp is even and has the period 2 * length, so the indices before 0 are those before that.
                let (before, end) = (length - 1, filter.len());
                write_chirp(
                    &mut filter[end - before as usize..],
                    2 * length - before,
                    length,
                    threads,
                    |root| root.conj(),
                );
                write_chirp(&mut filter[..outputs as usize], 0, length, threads, |root| root.conj());
                normalised_dft(&mut filter, passes, care, threads);
                filter
            }
            Constants::RaderSpectrum { prime } => {
                let circle = Circle::new(prime);
                let powers = generator_powers(prime, true).into_iter();
                let mut filter: Vec<_> = powers.map(|power| circle.rounded_root(power)).collect();
                normalised_dft(&mut filter, &[prime - 1], care, threads);
                filter
            }
            Constants::GeneratorPowers { prime, inverse } => {
                generator_powers(prime, inverse).into_iter().map(|power| (power as f64).into()).collect()
            }
        })
    }

    /// Only Bluestein's tables grow as fast as the length, so only they can fail.
    fn zeros(&self) -> Result<Vec<Complex64>> {
        let zeros = usize::try_from(self.entries())
            .ok()
            .and_then(|count| bytemuck::allocation::try_zeroed_vec(count).ok());
        zeros.ok_or_else(|| {
            failure!(OUT_OF_HOST_MEMORY, "the host lacks the memory for {} values", self.entries())
        })
    }
}

impl Roots {
    fn values(&self) -> Vec<Complex64> {
        let circle = Circle::new(self.order);
        let entry = |row, column| {
            let [re, im] = circle.root(multiply_modulo(row, self.first + self.stride * column, self.order));
            Complex64::new((re - f64::from(self.less_one).into()).high, im.high)
        };
        self.rows.iter().flat_map(|&row| (0..self.columns).map(move |column| entry(row, column))).collect()
    }
}

/// Writes `map(exp(-πi k² / length))` for each k from `first` on.
fn write_chirp(
    values: &mut [Complex64],
    first: u64,
    length: u64,
    threads: Threads,
    map: fn(Complex64) -> Complex64,
) {
    let (order, share) = (2 * length, threads.share(values.len()).max(1));
    let circle = QuickCircle::new(order);
    let wrapped = |sum: u64| if sum < order { sum } else { sum - order };
    threads.for_each(values.chunks_mut(share).zip((first..).step_by(share)), |(part, k)| {
        // (k + 1)² = k² + (2k + 1) spares a division for each value.
        let (mut square, mut step) = (multiply_modulo(k, k, order), (2 * k + 1) % order);
        for value in part {
            *value = map(circle.root(square));
            (square, step) = (wrapped(square + step), wrapped(step + 2));
        }
    });
}
