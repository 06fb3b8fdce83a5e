//! One side's private buffers: where its elements lie, and the random data that fills them.

use super::scalars::Coding;
use crate::problem::{steps, Layout, Problem, Role, Scalar};

/// The data repeats after so many scalars, so that the host never holds more. It is a prime.
const PERIOD: u64 = 262_139;

/// Seeded random scalars. Each plane of a side has its own.
pub struct Pattern {
    pub bytes: Vec<u8>,
    numbers: Vec<f64>,
}

impl Pattern {
    /// For a buffer of at most `bytes`.
    pub fn new(scalar: Scalar, bytes: u64, seed: u64) -> Self {
        let (coding, mut random) = (Coding::of(scalar), fastrand::Rng::with_seed(seed));
        let (mut pattern, [low, high]) = (Self { bytes: vec![], numbers: vec![] }, coding.range);
        for _ in 0..bytes.div_ceil(coding.bytes).min(PERIOD) {
            (coding.encode)(low + (high - low) * random.f64(), &mut pattern.bytes);
        }
        (coding.decode)(&pattern.bytes, &mut pattern.numbers);
        pattern
    }

    /// The scalar at this place of a buffer.
    pub fn at(&self, index: u64) -> f64 {
        self.numbers[(index % PERIOD) as usize]
    }
}

/// Addresses count elements from the start of the data.
pub struct Array {
    pub coding: Coding,
    pub element_bytes: u64,
    /// Scalars of an element in one plane.
    pub parts: u64,
    /// The address of the element whose indices are all 0. Negative strides reach below it.
    pub origin: u64,
    /// From there to the end.
    pub reach: u64,
    /// The count and length of each stride, the shortest first.
    steps: Vec<(u64, u64)>,
    /// How far below the origin the strides reach.
    depth: u64,
}

impl Array {
    pub fn new(problem: &Problem, role: Role) -> Self {
        let side = problem.side(role);
        let signed = steps(problem, role).map(|(count, stride)| (count, stride as i64));
        let signed = signed.filter(|&(count, stride)| count > 1 && stride != 0);
        let extent = |sign: i64| -> u64 {
            signed.clone().map(|(count, stride)| (count - 1) * (sign * stride).max(0) as u64).sum()
        };
        let mut steps: Vec<_> =
            signed.clone().map(|(count, stride)| (count, stride.unsigned_abs())).collect();
        steps.sort_by_key(|step| step.1);
        Self {
            coding: Coding::of(side.scalar),
            element_bytes: side.element_bytes(),
            parts: if side.layout == Layout::Interleaved { 2 } else { 1 },
            origin: extent(-1),
            reach: (extent(1) + 1).max(problem.spans().elements[role]),
            steps,
            depth: extent(-1),
        }
    }

    pub fn bytes(&self) -> u64 {
        (self.origin + self.reach) * self.element_bytes
    }

    /// Whether `for_each_run` only goes upwards, so that what lies between two runs is a gap.
    pub fn is_nested(&self) -> bool {
        let widen =
            |span: u64, &(count, stride): &(u64, u64)| (stride >= span).then(|| span + (count - 1) * stride);
        self.steps.iter().try_fold(1, widen).is_some()
    }

    /// Visits the first address and the length of each run of neighbouring elements.
    pub fn for_each_run<E>(&self, mut visit: impl FnMut(u64, u64) -> Result<(), E>) -> Result<(), E> {
        let (mut length, mut outer) = (1, &self.steps[..]);
        while let Some((&(count, _), rest)) = outer.split_first().filter(|(step, _)| step.1 == length) {
            (length, outer) = (length * count, rest);
        }
        (0..outer.iter().map(|step| step.0).product()).try_for_each(|number| {
            visit(self.origin - self.depth + offset_of(number, outer.iter().copied()), length)
        })
    }
}

/// The address of a repetition, given the count and stride of each of its indices, the fastest first.
pub fn offset_of(mut number: u64, steps: impl Iterator<Item = (u64, u64)>) -> u64 {
    steps.fold(0, |offset: u64, (count, stride)| {
        let index = number % count;
        number /= count;
        offset.wrapping_add(index.wrapping_mul(stride))
    })
}
