//! What only an enqueue knows and yet shapes the kernels.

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
}
