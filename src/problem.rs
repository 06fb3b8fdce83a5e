//! A valid, normalised transform. Rank, distance and transposed output are just axes and loops here.
#![forbid(unsafe_code)]

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Precision {
    Single,
    Double,
}

impl Precision {
    pub fn bytes(self) -> u64 {
        match self {
            Self::Single => 4,
            Self::Double => 8,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Domain {
    Complex,
    RealToHermitian,
    HermitianToReal,
    /// Cosine and sine kinds, or real data with work in the spectrum.
    Real,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Dft,
    Dct1,
    Dct2,
    Dct3,
    Dct4,
    Dst1,
    Dst2,
    Dst3,
    Dst4,
}

/// The stored part of an axis: `count` indices from `start`, then the last `tail`. They never overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Window {
    pub start: u64,
    pub count: u64,
    pub tail: u64,
}

impl Window {
    pub fn first(count: u64) -> Self {
        Self { start: 0, count, tail: 0 }
    }

    pub fn stored(self) -> u64 {
        self.count + self.tail
    }
}

/// One axis as one buffer holds it. A whole axis has the window `Window::first(extent)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Placement {
    pub stride: u64,
    pub window: Window,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Axis {
    pub length: u64,
    pub kind: Kind,
    pub input: Placement,
    pub output: Placement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Loop {
    pub count: u64,
    pub input_stride: u64,
    pub output_stride: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layout {
    Interleaved,
    Planar,
    Real,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Half,
    Float,
    Double,
    U8,
    U16,
    S16,
}

impl Scalar {
    pub fn native(precision: Precision) -> Self {
        match precision {
            Precision::Single => Self::Float,
            Precision::Double => Self::Double,
        }
    }

    pub fn bytes(self) -> u64 {
        match self {
            Self::U8 => 1,
            Self::Half | Self::U16 | Self::S16 => 2,
            Self::Float => 4,
            Self::Double => 8,
        }
    }
}

/// A user's OpenCL C and the function in it to call.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct UserCode {
    pub name: String,
    pub source: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Callback {
    pub code: UserCode,
    pub local_bytes: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Side {
    pub layout: Layout,
    pub scalar: Scalar,
    pub callback: Option<Callback>,
}

impl Side {
    /// Bytes of one element in one buffer.
    pub fn element_bytes(&self) -> u64 {
        self.scalar.bytes() * if self.layout == Layout::Interleaved { 2 } else { 1 }
    }

    pub fn planes(&self) -> usize {
        if self.layout == Layout::Planar {
            2
        } else {
            1
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Convolution {
    pub conjugate_input: bool,
    pub conjugate_filter: bool,
    pub cross_power: bool,
    pub symmetric: bool,
    pub filters_per_batch: bool,
    /// One for each axis.
    pub spectrum_strides: Vec<u64>,
    pub spectrum_distance: u64,
    /// Its input stride is 0.
    pub filters: Loop,
    pub channels: Loop,
}

impl Convolution {
    /// Spectra in one filter's channel matrix.
    pub fn entries(&self) -> u64 {
        let channels = self.channels.count;
        if self.symmetric {
            channels * (channels + 1) / 2
        } else {
            channels * channels
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SpectrumFunction {
    pub code: UserCode,
    pub buffers: usize,
}

/// Validation guarantees: no length or count is 0; output elements do not collide; the points of all
/// axes and loops together, and the bytes that each side spans, stay within `MAX_SPAN`; a stride along a
/// single stored index is 0, except the batch's, which is kept unless it exceeds `MAX_SPAN`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    pub precision: Precision,
    pub domain: Domain,
    /// Real transforms halve the first.
    pub axes: Vec<Axis>,
    pub loops: Vec<Loop>,
    /// The outermost loop. Its count reaches kernels as an argument.
    pub batch: Loop,
    pub input: Side,
    pub output: Side,
    pub convolution: Option<Convolution>,
    pub function: Option<SpectrumFunction>,
}

/// Bounds every count and byte span, so that products with small factors cannot overflow.
pub const MAX_SPAN: u64 = 1 << 48;

impl Problem {
    pub fn works_in_spectrum(&self) -> bool {
        self.convolution.is_some() || self.function.is_some()
    }

    pub fn is_trigonometric(&self) -> bool {
        self.axes[0].kind != Kind::Dft
    }

    /// Whether the two directions need different kernels.
    pub fn is_directional(&self) -> bool {
        self.is_trigonometric() && !self.works_in_spectrum()
    }
}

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

/// What only an enqueue knows and yet shapes the kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Usage {
    /// Set only for directional problems.
    pub backward: bool,
    pub aliasing: Aliasing,
    /// Kernels may read the output buffers.
    pub output_readable: bool,
}
