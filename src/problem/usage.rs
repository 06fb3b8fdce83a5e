//! What only an enqueue knows and yet shapes the kernels.

use super::role::Sides;

/// How the buffers of one enqueue relate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Aliasing {
    /// No addressed input byte is an addressed output byte.
    Separate,
    /// Each output plane starts at the byte where the same input plane starts.
    InPlace,
    /// Any other overlap: everything is read before anything is written.
    Overlapping,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Usage {
    /// Set only for directional problems.
    pub backward: bool,
    pub aliasing: Aliasing,
    /// Kernels may read the output buffers.
    pub output_readable: bool,
    /// Every buffer is aligned for pairs of its scalars.
    pub aligned: bool,
    pub segments: Sides<Segments>,
}

/// The most buffers that one array may lie in. A driver's largest buffer is a quarter of its memory, or more.
pub const MAX_SEGMENTS: usize = 16;

/// An array that continues from one buffer to the next. By default it has only one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Segments {
    pub count: usize,
    /// Of each but the last.
    pub elements: u64,
    /// Two reals that kernels move together may lie in two buffers.
    pub splits_pairs: bool,
}

impl Segments {
    pub const NONE: Sides<Self> = Sides([Self { count: 0, elements: 0, splits_pairs: false }; 2]);

    /// The buffers for an array of the library's own. If it would need too many it gets one, and is refused for its size.
    pub fn needed(bytes: u64, segment_bytes: u64) -> usize {
        usize::try_from(bytes.div_ceil(segment_bytes))
            .ok()
            .filter(|&count| count <= MAX_SEGMENTS)
            .unwrap_or(1)
            .max(1)
    }

    pub fn are_several(&self) -> bool {
        self.count > 1
    }
}

impl Usage {
    /// Ordinary buffers that do not overlap.
    pub const APART: Self = Self {
        backward: false,
        aliasing: Aliasing::Separate,
        output_readable: true,
        aligned: true,
        segments: Segments::NONE,
    };

    pub fn has_segments(&self) -> bool {
        self.segments.0.iter().any(Segments::are_several)
    }
}
