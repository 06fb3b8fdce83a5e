//! The length to pad to.

use super::chooser::Chooser;
use crate::device::Device;
use crate::error::Result;
use crate::math::integers::small_factors;
use crate::plan::algorithm::recipe::SMOOTH_PRIME;
use crate::plan::algorithm::shape::Field;
use crate::plan::cost::policy::Policy;
use crate::plan::cost::rough::Prices;
use crate::plan::launch::limits::Limits;
use crate::problem::{Precision, Problem, Transform};

/// Smooth odd parts up to this leave gaps of a few per cent at most. A rule of thumb.
const LARGEST_ODD_PART: u64 = 2047;
/// The prices are for a batch of about so many points, which fills any device.
const POINTS: usize = 1 << 26;

/// Of the lengths from `least` on, the one whose transform has the best rough price in all.
pub fn fast_length(least: usize, precision: Precision, field: Field, device: &Device) -> Result<u64> {
    let least = least.max(1);
    let problem = Problem::new(&Transform::complex(precision, &[least]).batch(POINTS.div_ceil(least)))?;
    let limits = &Limits::new(&problem, device);
    let mut chooser = Chooser::new(Prices { limits, policy: Policy::new(&problem, limits) });
    let odd_parts = (1..=LARGEST_ODD_PART).step_by(2).filter(|&odd| small_factors(odd, SMOOTH_PRIME).1 == 1);
    let mut lengths: Vec<u64> =
        odd_parts.map(|odd| odd * (least as u64).div_ceil(odd).next_power_of_two()).collect();
    lengths.retain(|&length| length <= (least as u64).next_power_of_two());
    lengths.sort_unstable();
    let priced = lengths.into_iter().map(|length| {
        let prices: Vec<f64> = match field {
            Field::Complex => {
                chooser.candidates(length, length, 1).iter().flatten().map(|own| own.0).collect()
            }
            Field::Real => chooser.real_candidates(length, 1).iter().flatten().map(|own| own.0).collect(),
        };
        (prices.into_iter().fold(f64::INFINITY, f64::min) * length as f64, length)
    });
    Ok(priced.min_by(|a, b| a.0.total_cmp(&b.0)).expect("a power of two is among them").1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::Facts;

    #[test]
    fn a_fast_length_is_smooth_near_and_its_own() {
        for facts in [Facts::unknown_gpu(), Facts::avx2_cpu()] {
            let device = Device::new(&facts, false, "").unwrap();
            for field in [Field::Complex, Field::Real] {
                let fast =
                    |least: u64| fast_length(least as usize, Precision::Single, field, &device).unwrap();
                for least in [1, 17, 1009, 4097, 65_537, 1_000_003] {
                    let length = fast(least);
                    assert!((least..=least * 3 / 2).contains(&length), "{length} for {least}");
                    assert_eq!((small_factors(length, SMOOTH_PRIME).1, fast(length)), (1, length));
                }
                assert_eq!([fast(0), fast(1023), fast(4096)], [1, 1024, 4096]);
            }
        }
    }
}
