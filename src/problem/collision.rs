//! Whether a strided layout addresses some element twice.
//!
//! It does exactly when Σ dᵢ·strideᵢ = 0 for differences |dᵢ| < countᵢ that are not all 0. The search fixes
//! one dᵢ at a time, and tries only values that leave a remainder which the other indices can reach and which
//! the gcd of their strides divides. Two indices then cost one step whatever their counts, and three cost at
//! most the smallest count. The general case is a subset-sum problem, hence the bound on the work.

use num_integer::Integer;

/// A few tenths of a second.
const MAX_STEPS: u64 = 1 << 23;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Distinct,
    Collide,
    TooTangled,
}

#[derive(Clone, Copy)]
struct Index {
    stride: i64,
    last: i64,
}

/// One index against those that are fixed after it.
struct Level {
    index: Index,
    /// The largest sum that they can make.
    reach: i64,
    /// A remainder must be a multiple of this; the values worth trying then lie `period` apart.
    divisor: i64,
    period: i64,
    /// The inverse of `stride / divisor` modulo `period`.
    inverse: i64,
}

/// Takes (count, stride) pairs that span at most 2^60 elements.
pub fn search(steps: impl Iterator<Item = (u64, u64)>) -> Verdict {
    let moving = steps.filter(|&(count, _)| count > 1);
    let mut indices: Vec<Index> =
        moving.map(|(count, stride)| Index { stride: stride as i64, last: count as i64 - 1 }).collect();
    indices.sort_unstable_by_key(|index| index.stride);
    // An index that steps over all the others cannot take part. Ordinary layouts end here.
    while let Some((outer, inner)) = indices.split_last() {
        if outer.stride <= reach(inner) {
            break;
        }
        indices.pop();
    }
    if indices.is_empty() {
        return Verdict::Distinct;
    }
    let elements = indices.iter().fold(1i64, |product, index| product.saturating_mul(index.last + 1));
    if indices[0].stride == 0 || elements > reach(&indices) + 1 {
        return Verdict::Collide;
    }
    descend(&narrowest_first(indices), 0, false, &mut { MAX_STEPS })
}

fn reach(indices: &[Index]) -> i64 {
    indices.iter().map(|index| index.stride * index.last).sum()
}

fn narrowest_first(mut indices: Vec<Index>) -> Vec<Level> {
    let mut levels = Vec::new();
    loop {
        let options = (0..indices.len()).map(|position| (position, Level::new(&indices, position)));
        let Some((position, level)) = options.min_by_key(|(_, level)| level.choices()) else {
            return levels;
        };
        indices.remove(position);
        levels.push(level);
    }
}

impl Level {
    fn new(indices: &[Index], position: usize) -> Self {
        let mut rest = indices.to_vec();
        let index = rest.remove(position);
        let common = rest.iter().fold(0, |common, other| other.stride.gcd(&common));
        let bezout = index.stride.extended_gcd(&common);
        let period = (common / bezout.gcd).max(1);
        Self { index, reach: reach(&rest), divisor: bezout.gcd, period, inverse: bezout.x }
    }

    fn choices(&self) -> i64 {
        self.index.last.min(self.reach / self.index.stride) / self.period
    }
}

/// Looks for differences of `levels` that add up to `target`. `moved`: an earlier one is not 0.
fn descend(levels: &[Level], target: i64, moved: bool, steps_left: &mut u64) -> Verdict {
    let Some((level, rest)) = levels.split_first() else {
        return if moved { Verdict::Collide } else { Verdict::Distinct };
    };
    let Index { stride, last } = level.index;
    // Solutions come in opposite pairs, so the first difference that is not 0 may be taken as positive.
    let lowest = Integer::div_ceil(&(target - level.reach), &stride).max(if moved { -last } else { 0 });
    let highest = (target + level.reach).div_euclid(stride).min(last);
    let residue = i128::from(target / level.divisor) * i128::from(level.inverse) - i128::from(lowest);
    let mut difference = lowest + residue.rem_euclid(level.period.into()) as i64;
    while difference <= highest {
        if *steps_left == 0 {
            return Verdict::TooTangled;
        }
        *steps_left -= 1;
        match descend(rest, target - difference * stride, moved || difference != 0, steps_left) {
            Verdict::Distinct => difference += level.period,
            verdict => return verdict,
        }
    }
    Verdict::Distinct
}

#[cfg(test)]
mod tests {
    use super::*;

    fn by_enumeration(steps: &[(u64, u64)]) -> Verdict {
        let mut addresses = vec![0];
        for &(count, stride) in steps {
            addresses =
                addresses.iter().flat_map(|base| (0..count).map(move |at| base + at * stride)).collect();
        }
        addresses.sort_unstable();
        if addresses.windows(2).any(|pair| pair[0] == pair[1]) {
            Verdict::Collide
        } else {
            Verdict::Distinct
        }
    }

    #[test]
    fn agrees_with_enumeration() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut distinct = 0;
        for _ in 0..20_000 {
            let largest = 1 << random.u32(2..12);
            let steps: Vec<_> =
                (0..random.usize(1..6)).map(|_| (random.u64(1..7), random.u64(0..largest))).collect();
            let verdict = search(steps.iter().copied());
            assert_eq!(verdict, by_enumeration(&steps), "{steps:?}");
            distinct += usize::from(verdict == Verdict::Distinct);
        }
        assert!((5_000..15_000).contains(&distinct), "only one verdict was exercised: {distinct}");
    }

    #[test]
    fn decides_huge_interleavings() {
        let n = 1 << 23;
        assert_eq!(search([(n + 1, n), (n, n + 1)].into_iter()), Verdict::Distinct);
        assert_eq!(search([(n + 2, n), (n + 1, n + 1)].into_iter()), Verdict::Collide);
        // Each stride is a multiple of the other two primes, so an index meets the others only after its own.
        let [p, q, r] = [32_749, 32_771, 32_779];
        assert_eq!(search([(p, q * r), (q, p * r), (r + 9, p * q)].into_iter()), Verdict::Distinct);
        assert_eq!(search([(p + 1, q * r), (q, p * r), (r + 1, p * q)].into_iter()), Verdict::Collide);
    }
}
