//! The plain values that both a `Transform` and a `Problem` are made of.

use super::role::Role;
use crate::error::{ensure, Result};

const MAX_LENGTH: u64 = 1 << 40;

/// The type of a transform's arithmetic, and by default of its data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Precision {
    /// `f32`.
    Single,
    /// `f64`. Not every device has it; see [`Device::has_double`](crate::Device::has_double).
    Double,
}

impl Precision {
    pub(crate) fn bytes(self) -> u64 {
        Scalar::native(self).bytes()
    }
}

/// Which way a transform goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// `X[k] = Σ x[j] exp(-2πi jk/N)`, times the forward scale, which is 1 by default.
    Forward,
    /// `x[j] = Σ X[k] exp(+2πi jk/N)`, times the backward scale, which is 1/N by default.
    Backward,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Domain {
    Complex,
    RealToHermitian,
    HermitianToReal,
    /// Cosine and sine kinds, or real data with work in the spectrum.
    Real,
}

impl Domain {
    pub fn is_hermitian(self, role: Role) -> bool {
        self == role.pick(Self::HermitianToReal, Self::RealToHermitian)
    }

    pub fn is_real(self, role: Role) -> bool {
        self != Self::Complex && !self.is_hermitian(role)
    }
}

/// What is computed along one axis of N points, going forward.
///
/// The cosine and sine kinds are unnormalised, as in FFTW and in SciPy's default. Going backward, types II and
/// III take each other's place and the others stay. The default backward scale divides by each axis's *period*,
/// which makes the round trip exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// `Σ x[j] exp(-2πi jk/N)`. The period is N.
    Dft,
    /// `2 Σ x[j] cos(π jk/(N-1))`, with the first and last term halved. The period is 2(N-1).
    Dct1,
    /// `2 Σ x[j] cos(π (j+½)k/N)`. The period is 2N.
    Dct2,
    /// `2 Σ x[j] cos(π j(k+½)/N)`, with the first term halved. The period is 2N.
    Dct3,
    /// `2 Σ x[j] cos(π (j+½)(k+½)/N)`. The period is 2N.
    Dct4,
    /// `2 Σ x[j] sin(π (j+1)(k+1)/(N+1))`. The period is 2(N+1).
    Dst1,
    /// `2 Σ x[j] sin(π (j+½)(k+1)/N)`. The period is 2N.
    Dst2,
    /// `2 Σ x[j] sin(π (j+1)(k+½)/N)`, with the last term halved. The period is 2N.
    Dst3,
    /// `2 Σ x[j] sin(π (j+½)(k+½)/N)`. The period is 2N.
    Dst4,
}

pub fn check_lengths(lengths: &[u64]) -> Result<()> {
    ensure!(!lengths.is_empty(), INVALID_ARG_VALUE, "a plan needs at least one axis");
    for (axis, &length) in lengths.iter().enumerate() {
        ensure!(length > 0, INVALID_ARG_VALUE, "axis {axis} has length 0");
        ensure!(
            length <= MAX_LENGTH,
            NOT_IMPLEMENTED,
            "axis {axis} has length {length}, above the limit of 2^{}",
            MAX_LENGTH.ilog2()
        );
    }
    Ok(())
}

/// The factor by which an unscaled round trip multiplies the data. Axes without a kind are DFTs.
pub fn round_trip_gain(lengths: &[u64], kinds: &[Kind]) -> f64 {
    let period = |(axis, &length): (usize, &u64)| match kinds.get(axis) {
        None | Some(Kind::Dft) => length as f64,
        Some(Kind::Dct1) => 2.0 * (length as f64 - 1.0),
        Some(Kind::Dst1) => 2.0 * (length as f64 + 1.0),
        Some(_) => 2.0 * length as f64,
    };
    lengths.iter().enumerate().map(period).product()
}

/// Forward and backward, for a round trip with this gain.
pub fn default_scales(gain: f64, orthonormal: bool) -> [f64; 2] {
    if orthonormal {
        [1.0 / gain.sqrt(); 2]
    } else {
        [1.0, 1.0 / gain]
    }
}

/// The indices of an axis that a buffer holds. The others are zero on input and dropped on output, and take
/// no memory.
///
/// ```
/// use clfftx::Window;
///
/// let first_samples = Window::new(0, 600);
/// let bins_from_minus_50_to_50 = Window::new(0, 51).with_tail(50);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Window {
    pub(crate) start: u64,
    pub(crate) count: u64,
    pub(crate) tail: u64,
}

impl Window {
    /// Every index of the axis.
    pub const WHOLE: Self = Self { start: u64::MAX, count: u64::MAX, tail: u64::MAX };

    /// `count` indices from `start` on.
    pub fn new(start: usize, count: usize) -> Self {
        Self { start: start as u64, count: count as u64, tail: 0 }
    }

    /// Also the axis's last `count` indices, which are its negative frequencies. In the buffer they follow the
    /// others directly. A halved axis has no tail.
    #[must_use]
    pub fn with_tail(self, count: usize) -> Self {
        Self { tail: count as u64, ..self }
    }

    pub(crate) fn first(count: u64) -> Self {
        Self { start: 0, count, tail: 0 }
    }

    pub(crate) fn stored(self) -> u64 {
        self.count + self.tail
    }
}

/// The size of a stride that was given in two's complement, and whether it points backwards.
pub fn split_sign(stride: u64) -> (u64, bool) {
    ((stride as i64).unsigned_abs(), (stride as i64) < 0)
}

/// A repetition of the transform, along a dimension that is not transformed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Loop {
    pub(crate) count: u64,
    pub(crate) input_stride: u64,
    pub(crate) output_stride: u64,
}

impl Loop {
    /// `count` transforms, which start so many elements apart on each side.
    pub fn new(count: usize, input_stride: isize, output_stride: isize) -> Self {
        Self { count: count as u64, input_stride: input_stride as u64, output_stride: output_stride as u64 }
    }

    pub(crate) fn stride(self, role: Role) -> u64 {
        role.pick(self.input_stride, self.output_stride)
    }
}

/// The type in which a buffer holds a real number, or each part of a complex one.
///
/// Values are converted as they are, without a scale. A store rounds to nearest even, and integers saturate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scalar {
    /// [`f16`](half::f16).
    F16,
    /// `f32`.
    F32,
    /// `f64`, for transforms in double precision only.
    F64,
    /// `u8`.
    U8,
    /// `u16`.
    U16,
    /// `i16`.
    I16,
    /// `i8`.
    I8,
    /// [`bf16`](half::bf16), the upper half of an `f32`.
    Bf16,
}

impl Scalar {
    pub(crate) fn native(precision: Precision) -> Self {
        match precision {
            Precision::Single => Self::F32,
            Precision::Double => Self::F64,
        }
    }

    pub(crate) fn bytes(self) -> u64 {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::F16 | Self::Bf16 | Self::U16 | Self::I16 => 2,
            Self::F32 => 4,
            Self::F64 => 8,
        }
    }

    /// That of the Rust type.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::F16 => "f16",
            Self::F32 => "f32",
            Self::F64 => "f64",
            Self::U8 => "u8",
            Self::U16 => "u16",
            Self::I16 => "i16",
            Self::I8 => "i8",
            Self::Bf16 => "bf16",
        }
    }
}
