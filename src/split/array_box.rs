//! A range of indices along each dim.

use std::ops::Range;

/// A part of an array: a range of indices along each axis, the contiguous one first, and then one along the batch.
///
/// Without that last range the box has the whole batch. On the complex side of a real transform, the halved axis has
/// `length / 2 + 1` indices. A box with an empty range holds nothing. A box's elements are stored packed.
///
/// ```
/// // Rows 100 to 199 of a picture that is 640 wide.
/// let rows = clfftx::ArrayBox::new(&[0..640, 100..200]);
/// assert_eq!(rows.len(), 64_000);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ArrayBox(pub(super) Vec<Range<u64>>);

impl ArrayBox {
    /// The box with these ranges. A plan checks them.
    pub fn new(ranges: &[Range<usize>]) -> Self {
        ranges.iter().map(|range| range.start as u64..range.end as u64).collect()
    }

    /// Its indices along each axis, and along the batch if it has a range for that.
    pub fn ranges(&self) -> Vec<Range<usize>> {
        let index = |wide: u64| usize::try_from(wide).unwrap_or(usize::MAX);
        self.0.iter().map(|range| index(range.start)..index(range.end)).collect()
    }

    /// The product of the ranges' lengths.
    pub fn len(&self) -> u64 {
        self.counts().fold(1, u64::saturating_mul)
    }

    /// Whether one of its ranges is.
    pub fn is_empty(&self) -> bool {
        self.0.iter().any(Range::is_empty)
    }

    pub(crate) fn whole(extents: &[u64]) -> Self {
        extents.iter().map(|&extent| 0..extent).collect()
    }

    pub(super) fn nothing(dims: usize) -> Self {
        Self(vec![0..0; dims])
    }

    pub(crate) fn counts(&self) -> impl Iterator<Item = u64> + '_ {
        self.0.iter().map(|range| range.end.saturating_sub(range.start))
    }

    pub(super) fn count(&self, dim: usize) -> u64 {
        self.0[dim].end - self.0[dim].start
    }

    /// All empty boxes come out equal.
    pub(super) fn with(&self, dim: usize, range: Range<u64>) -> Self {
        if self.is_empty() || range.is_empty() {
            return Self::nothing(self.0.len());
        }
        let mut changed = self.clone();
        changed.0[dim] = range;
        changed
    }

    pub(super) fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(a, b)| a.start.max(b.start) < a.end.min(b.end))
    }

    pub(super) fn shared_with(&self, other: &Self) -> Option<Self> {
        let ranges = self.0.iter().zip(&other.0).map(|(a, b)| a.start.max(b.start)..a.end.min(b.end));
        self.meets(other).then(|| ranges.collect())
    }

    /// Those of its packed elements, when the dims lie in this `order`, the nearest first.
    pub(super) fn strides(&self, order: &[usize]) -> Vec<u64> {
        let (mut strides, mut next) = (vec![0; order.len()], 1);
        for &dim in order {
            strides[dim] = next;
            next *= self.count(dim);
        }
        strides
    }

    /// Where a box within this one starts.
    pub(super) fn offset_of(&self, inner: &Self, strides: &[u64]) -> u64 {
        let starts = self.0.iter().zip(&inner.0).map(|(outer, inner)| inner.start - outer.start);
        starts.zip(strides).map(|(start, stride)| start * stride).sum()
    }
}

impl FromIterator<Range<u64>> for ArrayBox {
    fn from_iter<I: IntoIterator<Item = Range<u64>>>(ranges: I) -> Self {
        Self(ranges.into_iter().collect())
    }
}
