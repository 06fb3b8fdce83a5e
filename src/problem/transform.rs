//! A transform as a caller asks for it.

use std::fmt;

use super::convolution::Convolution;
use super::role::{Role, Sides};
use super::terms::{round_trip_gain, Direction, Domain, Kind, Loop, Precision, Scalar, Window};
use super::user_code::{Callback, SpectrumFunction};

/// What to compute, and how the data lies in memory. It is plain data; making a [`Plan`](crate::Plan) checks it.
///
/// # Sign and scale
///
/// Forward is `X[k] = Σ x[j] exp(-2πi jk/N)` along each axis, unscaled. Backward has the plus sign and is divided
/// by the product of the lengths, so that it undoes forward. [`scale`](Self::scale) changes either factor.
///
/// # Layout
///
/// There are 1 to 8 axes of any length. **The first axis is the contiguous one**, and the one that real
/// transforms halve, so a row-major `[[T; WIDTH]; HEIGHT]` has the lengths `[WIDTH, HEIGHT]`.
///
/// Strides, distances and offsets count *elements*: one complex number of interleaved data, or one scalar of
/// real or planar data. Strides cannot be negative, and output elements must not collide. Data is packed unless
/// you say otherwise: a stride that is not given steps over all that comes before it, in the order axes, loops,
/// channels, filters, batch.
///
/// # Aliasing
///
/// Input and output may be the same memory, or overlap in any way, and the result is right. An input that does not
/// overlap the output is never changed, and neither are the gaps between the output's elements.
///
/// ```
/// use clfftx::{Loop, Precision, Role, Scalar, Transform};
///
/// // The half spectra of ten 8-bit pictures whose rows lie 2048 bytes apart.
/// let pictures = Transform::real_to_complex(Precision::Single, &[1920, 1080])
///     .storage(Role::Input, Scalar::U8)
///     .strides(Role::Input, &[1, 2048])
///     .batch(10);
///
/// // The middle axis of a `[[[Complex<f64>; 16]; 4]; 3]`.
/// let middle = Transform::complex(Precision::Double, &[4])
///     .strides(Role::Input, &[16])
///     .strides(Role::Output, &[16])
///     .loops(&[Loop::new(16, 1, 1)])
///     .batch(3);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Transform {
    pub(super) precision: Precision,
    pub(super) domain: Domain,
    pub(super) lengths: Vec<u64>,
    pub(super) kinds: Vec<Kind>,
    pub(super) loops: Vec<Loop>,
    pub(super) batch: u64,
    pub(super) sides: Sides<GivenSide>,
    pub(super) convolution: Option<Convolution>,
    pub(super) function: Option<SpectrumFunction>,
    pub(super) in_place: bool,
    forward_scale: f64,
    backward_scale: Option<f64>,
}

/// `None` and empty lists stand for the defaults.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct GivenSide {
    pub planar: bool,
    pub storage: Option<Scalar>,
    pub strides: Option<Vec<u64>>,
    pub distance: Option<u64>,
    pub windows: Vec<Window>,
    pub callback: Option<Callback>,
}

impl Transform {
    /// Complex to complex, in both directions.
    pub fn complex(precision: Precision, lengths: &[usize]) -> Self {
        Self::new(Domain::Complex, precision, lengths)
    }

    /// From real data to the half of its spectrum that determines the rest. It goes forward only.
    ///
    /// `lengths` are those of the real data. The output has `lengths[0] / 2 + 1` bins in a row.
    ///
    /// ```
    /// use clfftx::{Complex, Plan, Precision, Transform};
    ///
    /// let plan = Plan::new(&Transform::real_to_complex(Precision::Single, &[4]))?;
    /// let mut bins = [Complex::<f32>::ZERO; 3];
    /// plan.forward(&[0f32, 1.0, 0.0, -1.0], &mut bins)?;
    /// assert_eq!(bins, [Complex::ZERO, Complex::new(0.0, -2.0), Complex::ZERO]);
    /// # Ok::<(), clfftx::Error>(())
    /// ```
    pub fn real_to_complex(precision: Precision, lengths: &[usize]) -> Self {
        Self::new(Domain::RealToHermitian, precision, lengths)
    }

    /// The inverse of [`real_to_complex`](Self::real_to_complex). It goes backward only.
    ///
    /// `lengths` are those of the real data. Imaginary parts that a real signal's spectrum cannot have are ignored.
    pub fn complex_to_real(precision: Precision, lengths: &[usize]) -> Self {
        Self::new(Domain::HermitianToReal, precision, lengths)
    }

    /// Real to real. It needs cosine or sine [`kinds`](Self::kinds), a [`convolution`](Self::convolution) or a
    /// [`spectrum_function`](Self::spectrum_function).
    ///
    /// ```
    /// use clfftx::{Kind, Plan, Precision, Transform};
    ///
    /// let plan = Plan::new(&Transform::real(Precision::Single, &[4]).kinds(&[Kind::Dct2]))?;
    /// let mut data = [1f32; 4];
    /// plan.forward_in_place(&mut data)?;
    /// assert_eq!(data.map(f32::round), [8.0, 0.0, 0.0, 0.0]);
    /// # Ok::<(), clfftx::Error>(())
    /// ```
    pub fn real(precision: Precision, lengths: &[usize]) -> Self {
        Self::new(Domain::Real, precision, lengths)
    }

    pub(crate) fn new(domain: Domain, precision: Precision, lengths: &[usize]) -> Self {
        Self {
            precision,
            domain,
            lengths: lengths.iter().map(|&length| length as u64).collect(),
            kinds: Vec::new(),
            loops: Vec::new(),
            batch: 1,
            sides: Sides::default(),
            convolution: None,
            function: None,
            in_place: false,
            forward_scale: 1.0,
            backward_scale: None,
        }
    }

    /// One kind for each axis. Cosine and sine kinds are for [`real`](Self::real) transforms, and do not mix with
    /// [`Kind::Dft`].
    pub fn kinds(self, kinds: &[Kind]) -> Self {
        Self { kinds: kinds.to_vec(), ..self }
    }

    /// Repeats the transform `count` times, outside all [`loops`](Self::loops).
    pub fn batch(self, count: usize) -> Self {
        Self { batch: count as u64, ..self }
    }

    /// The elements from one transform of the batch to the next. On the input it may be smaller than a transform,
    /// for frames that overlap.
    pub fn distance(mut self, role: Role, distance: isize) -> Self {
        self.sides[role].distance = Some(distance as u64);
        self
    }

    /// Up to 7 further repetitions, inside the batch.
    pub fn loops(self, loops: &[Loop]) -> Self {
        Self { loops: loops.to_vec(), ..self }
    }

    /// One stride for each axis, in elements of the buffer as it is stored.
    pub fn strides(mut self, role: Role, strides: &[isize]) -> Self {
        self.sides[role].strides = Some(strides.iter().map(|&stride| stride as u64).collect());
        self
    }

    /// A complex side has its real and its imaginary parts in two buffers; see
    /// [`Data::planar`](crate::Data::planar). By default they are interleaved.
    pub fn planar(mut self, role: Role, planar: bool) -> Self {
        self.sides[role].planar = planar;
        self
    }

    /// The type in which a side is stored. Arithmetic keeps the transform's precision. A side with a callback
    /// takes none.
    pub fn storage(mut self, role: Role, scalar: Scalar) -> Self {
        self.sides[role].storage = Some(scalar);
        self
    }

    /// One window for each axis, which pads the input with zeros or crops the output. The lengths, and so the
    /// default scale, remain those of the whole axes.
    pub fn windows(mut self, role: Role, windows: &[Window]) -> Self {
        self.sides[role].windows = windows.to_vec();
        self
    }

    /// The factor by which one direction's result is multiplied.
    pub fn scale(self, direction: Direction, scale: f64) -> Self {
        match direction {
            Direction::Forward => Self { forward_scale: scale, ..self },
            Direction::Backward => Self { backward_scale: Some(scale), ..self },
        }
    }

    /// Says that the output will overwrite the input, so that the plan compiles for that ahead of time.
    ///
    /// It also changes one default: between real and complex data, the real rows are padded to the size of the
    /// complex ones, `2 * (lengths[0] / 2 + 1)` reals. Each row then stays where it is.
    pub fn in_place(self, in_place: bool) -> Self {
        Self { in_place, ..self }
    }

    /// Makes one [forward](Direction::Forward) job transform forward, multiply by stored spectra and transform
    /// back. Both scales apply. It is for [`complex`](Self::complex) and [`real`](Self::real) transforms.
    pub fn convolution(self, convolution: Convolution) -> Self {
        Self { convolution: Some(convolution), ..self }
    }

    /// Like a [`convolution`](Self::convolution), but with your function on each bin. With both, the product
    /// comes first.
    pub fn spectrum_function(self, function: SpectrumFunction) -> Self {
        Self { function: Some(function), ..self }
    }

    /// Replaces a side's loads or stores by your function.
    pub fn callback(mut self, role: Role, callback: Callback) -> Self {
        self.sides[role].callback = Some(callback);
        self
    }

    pub(crate) fn is_in_place(&self) -> bool {
        self.in_place
    }

    pub(super) fn works_in_spectrum(&self) -> bool {
        self.convolution.is_some() || self.function.is_some()
    }

    /// What multiplies the result of a job in this direction.
    pub(crate) fn applied_scale(&self, direction: Direction) -> f64 {
        let backward =
            self.backward_scale.unwrap_or_else(|| 1.0 / round_trip_gain(&self.lengths, &self.kinds));
        match direction {
            _ if self.works_in_spectrum() => self.forward_scale * backward,
            Direction::Forward => self.forward_scale,
            Direction::Backward => backward,
        }
    }
}

/// One line for people, such as `1920x1080 real to interleaved, f32, batch 10`. The wording may change.
impl fmt::Display for Transform {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let lengths: Vec<_> = self.lengths.iter().map(u64::to_string).collect();
        let [input, output] = Role::BOTH.map(|role| match self.sides[role].planar {
            _ if self.domain.is_real(role) => "real",
            true => "planar",
            false => "interleaved",
        });
        let precision = Scalar::native(self.precision).name();
        write!(f, "{} {input} to {output}, {precision}, batch {}", lengths.join("x"), self.batch)?;
        f.write_str(if self.in_place { ", in place" } else { "" })
    }
}
