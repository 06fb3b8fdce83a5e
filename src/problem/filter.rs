//! A filter given as taps, as a caller asks for it.

use super::convolution::Convolution;

/// Which part of a linear convolution of N values with M taps is stored, along each axis. They are SciPy's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// All N + M - 1 values.
    Full,
    /// The N in the middle, from index (M - 1) / 2 on.
    Same,
    /// The |N - M| + 1 that do not depend on the zeros around the data.
    Valid,
}

/// A linear convolution or correlation with taps, which [`Plan::set_taps`](crate::Plan::set_taps) or
/// [`upload_taps`](crate::Plan::upload_taps) supplies.
///
/// The transform's lengths are those of the input, and the [`Mode`] gives those of the output. The plan picks the
/// lengths of its DFTs, and filters a long signal of one axis block by block. Taps are packed, real for real data
/// and else interleaved, in the plan's precision. They follow each other by transform (with
/// [`filters_per_batch`](Self::filters_per_batch)), then by filter. Only the forward scale applies.
///
/// ```
/// use clfftx::{Filter, Mode, Plan, Precision::Single, Transform};
///
/// let mut plan = Plan::new(&Transform::real(Single, &[3]).filter(Filter::new(&[2], Mode::Full)))?;
/// plan.upload_taps(&[1f32, 10.0])?;
/// let mut filtered = [0f32; 4];
/// plan.forward(&[1f32, 2.0, 3.0], &mut filtered)?;
/// assert_eq!(filtered.map(f32::round), [1.0, 12.0, 23.0, 30.0]);
/// # Ok::<(), clfftx::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Filter {
    pub(super) lengths: Vec<u64>,
    pub(super) mode: Mode,
    pub(super) correlates: bool,
    pub(super) convolution: Convolution,
}

impl Filter {
    /// One filter with so many taps along each axis, for every transform of the batch.
    pub fn new(lengths: &[usize], mode: Mode) -> Self {
        let lengths = lengths.iter().map(|&length| length as u64).collect();
        Self { lengths, mode, correlates: false, convolution: Convolution::new() }
    }

    /// Correlates: convolves with the taps reversed and conjugated.
    pub fn correlate(self, correlates: bool) -> Self {
        Self { correlates, ..self }
    }

    /// Makes `count` outputs of each input, each with taps of its own.
    pub fn filters(self, count: usize) -> Self {
        Self { convolution: self.convolution.filters(count), ..self }
    }

    /// The output's elements from one filter's result to the next. By default they are packed.
    pub fn filter_stride(self, stride: isize) -> Self {
        Self { convolution: self.convolution.filter_stride(stride), ..self }
    }

    /// Gives each transform of the loops and the batch its own filters.
    pub fn filters_per_batch(self, filters_per_batch: bool) -> Self {
        Self { convolution: self.convolution.filters_per_batch(filters_per_batch), ..self }
    }
}
