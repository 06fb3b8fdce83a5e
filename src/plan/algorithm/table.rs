//! Constants that kernels read, described by value and filled only when a device needs them.

use crate::math::circle::Circle;
use crate::math::integers::{generator_powers, multiply_modulo};
use crate::math::spectrum::precise_dft;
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

    pub fn bytes(&self) -> u64 {
        let entries = match &self.constants {
            Constants::Roots(roots) => roots.rows.len() as u64 * roots.columns,
            Constants::Chirp { length } => *length,
            Constants::ChirpSpectrum { passes, .. } => passes.iter().product(),
            Constants::RaderSpectrum { prime } | Constants::GeneratorPowers { prime, .. } => prime - 1,
        };
        entries * if self.holds_indices() { 4 } else { 2 * self.precision.bytes() }
    }

    pub fn contents(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.bytes() as usize);
        for value in self.values() {
            match self.precision {
                _ if self.holds_indices() => bytes.extend((value.re as u32).to_ne_bytes()),
                Precision::Single => {
                    bytes.extend([value.re, value.im].map(|x| (x as f32).to_ne_bytes()).as_flattened())
                }
                Precision::Double => bytes.extend([value.re, value.im].map(f64::to_ne_bytes).as_flattened()),
            }
        }
        bytes
    }

    pub fn values(&self) -> Vec<Complex64> {
        match self.constants {
            Constants::Roots(ref roots) => roots.values(),
            Constants::Chirp { length } => chirp(length),
            Constants::ChirpSpectrum { length, outputs, ref passes } => {
                chirp_spectrum(length, outputs, passes, self.precision)
            }
            Constants::RaderSpectrum { prime } => {
                let circle = Circle::new(prime);
                let roots = generator_powers(prime, true).into_iter().map(|power| circle.rounded_root(power));
                normalised_spectrum(roots.collect(), self.precision)
            }
            Constants::GeneratorPowers { prime, inverse } => {
                generator_powers(prime, inverse).into_iter().map(|power| (power as f64).into()).collect()
            }
        }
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

fn chirp(length: u64) -> Vec<Complex64> {
    let circle = Circle::new(2 * length);
    (0..length).map(|k| circle.rounded_root(multiply_modulo(k, k, 2 * length))).collect()
}

fn chirp_spectrum(length: u64, outputs: u64, passes: &[u64], precision: Precision) -> Vec<Complex64> {
    let padded = passes.iter().product::<u64>() as usize;
    let mut filter = vec![Complex64::default(); padded];
    for (k, value) in chirp(length).into_iter().enumerate() {
        filter[(padded - k) % padded] = value.conj();
        if (k as u64) < outputs {
            filter[k] = value.conj();
        }
    }
    let spectrum = normalised_spectrum(filter, precision);
    let reversed = |mut position: u64| {
        passes.iter().rev().fold(0, |bin, &size| {
            let digit = position % size;
            position /= size;
            bin * size + digit
        })
    };
    (0..padded as u64).map(|position| spectrum[reversed(position) as usize]).collect()
}

/// Includes the 1/n of the inverse transform that follows it in the kernel.
fn normalised_spectrum(mut values: Vec<Complex64>, precision: Precision) -> Vec<Complex64> {
    let count = values.len();
    match precision {
        Precision::Single => rustfft::FftPlanner::new().plan_fft_forward(count).process(&mut values),
        Precision::Double => precise_dft(&mut values),
    }
    values.iter_mut().for_each(|value| *value /= count as f64);
    values
}
