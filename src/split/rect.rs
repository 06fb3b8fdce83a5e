//! The bytes of a box within a larger array.

use std::ops::Range;

/// Runs of bytes, in the order in which they travel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rect {
    /// Where the first run starts.
    pub offset: u64,
    /// The bytes of each run.
    pub run: u64,
    /// Counts of runs with their strides in bytes, nearest first.
    pub repeats: Vec<(u64, u64)>,
}

impl Rect {
    /// One run.
    pub fn flat(offset: u64, bytes: u64) -> Self {
        Self { offset, run: bytes, repeats: vec![] }
    }

    /// With runs as long, and repeats as few, as they can be. The arguments count elements.
    pub(crate) fn new(offset: u64, dims: impl IntoIterator<Item = (u64, u64)>, element_bytes: u64) -> Self {
        let mut rect = Self::flat(offset * element_bytes, element_bytes);
        for (count, stride) in dims.into_iter().filter(|dim| dim.0 > 1) {
            let stride = stride * element_bytes;
            match rect.repeats.last_mut() {
                None if stride == rect.run => rect.run *= count,
                Some(inner) if stride == inner.0 * inner.1 => inner.0 *= count,
                _ => rect.repeats.push((count, stride)),
            }
        }
        rect
    }

    /// Of all runs.
    pub fn bytes(&self) -> u64 {
        self.run * self.runs()
    }

    pub(crate) fn runs(&self) -> u64 {
        self.repeats.iter().map(|repeat| repeat.0).product()
    }

    pub(crate) fn start_of_run(&self, mut number: u64) -> u64 {
        self.repeats.iter().fold(self.offset, |start, &(count, stride)| {
            let index = number % count;
            number /= count;
            start + index * stride
        })
    }

    /// For `count` of its bytes from the `skip`th on: where each run of them starts, and which of them it holds.
    pub(crate) fn runs_of(&self, skip: u64, count: usize) -> impl Iterator<Item = (u64, Range<usize>)> + '_ {
        let (rows, stride) = self.repeats.first().copied().unwrap_or((1, 0));
        let (mut number, mut within, mut done) = (skip / self.run, skip % self.run, 0);
        let (mut start, mut left) = (0, 0);
        std::iter::from_fn(move || {
            // Divisions would take longer than a short run.
            (start, left) = match left {
                0 => (self.start_of_run(number), rows - 1 - number % rows),
                _ => (start + stride, left - 1),
            };
            let part = done..done + (self.run - within).min((count - done) as u64) as usize;
            let first = start + std::mem::take(&mut within);
            (number, done) = (number + 1, part.end);
            (!part.is_empty()).then_some((first, part))
        })
    }

    /// Both with the same run and the same counts. They must be one box's, in two arrays.
    pub(crate) fn aligned(&self, other: &Self) -> [Self; 2] {
        let sizes = |rect: &Self| {
            let outer = rect.repeats.iter().scan(rect.run, |size, repeat| {
                *size *= repeat.0;
                Some(*size)
            });
            std::iter::once(rect.run).chain(outer).collect::<Vec<_>>()
        };
        let mut cuts = [sizes(self), sizes(other)].concat();
        cuts.sort_unstable();
        cuts.dedup();
        [self, other].map(|rect| {
            let stride = |size: u64| rect.start_of_run(size / rect.run) + size % rect.run - rect.offset;
            let repeats = cuts.windows(2).map(|pair| (pair[1] / pair[0], stride(pair[0]))).collect();
            Self { offset: rect.offset, run: cuts[0], repeats }
        })
    }
}
