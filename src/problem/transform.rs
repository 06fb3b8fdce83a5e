//! A transform as a caller asks for it.

use std::fmt;

use super::checked::Blocks;
use super::convolution::Convolution;
use super::filter::Filter;
use super::measure::Measure;
use super::role::{Role, Sides};
use super::terms::{
    default_scales, round_trip_gain, Direction, Domain, Kind, Loop, Precision, Scalar, Window,
};
use super::user_code::{Callback, ElementFunction, SpectrumFunction};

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
/// real or planar data. Output elements must not collide. Data is packed unless you say otherwise: a stride that is
/// not given steps over all that comes before it, in the order axes, loops, channels, filters, batch.
///
/// The stride of an axis or a loop, and the distance, may be negative. A job's [offset](crate::Data::offset) is
/// then still that of the first element, and the others lie before it. A slice just holds them all.
///
/// # Order of the stages
///
/// Storage type, element function, taper, window and centring; the transform and its scale; then centring,
/// window, taper, measure, element function, sum and storage type.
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
    pub(crate) precision: Precision,
    pub(crate) domain: Domain,
    pub(crate) lengths: Vec<u64>,
    pub(crate) kinds: Vec<Kind>,
    pub(super) loops: Vec<Loop>,
    pub(crate) batch: u64,
    pub(super) sides: Sides<GivenSide>,
    pub(super) convolution: Option<Convolution>,
    pub(super) function: Option<SpectrumFunction>,
    pub(crate) filter: Option<Filter>,
    /// Only in what a filter resolves to.
    pub(super) blocks: Option<Blocks>,
    pub(super) measure: Option<Measure>,
    pub(crate) orthonormal: bool,
    pub(super) whole_spectrum: bool,
    pub(super) sums_batch: bool,
    pub(super) has_energies: bool,
    pub(crate) in_place: bool,
    pub(crate) forward_scale: Option<f64>,
    pub(crate) backward_scale: Option<f64>,
}

/// `None` and empty lists stand for the defaults.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct GivenSide {
    pub planar: bool,
    pub storage: Option<Scalar>,
    pub strides: Option<Vec<u64>>,
    pub distance: Option<u64>,
    pub windows: Vec<Window>,
    pub centred: Vec<usize>,
    pub tapered: Vec<usize>,
    pub callback: Option<Callback>,
    pub function: Option<SpectrumFunction>,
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

    /// Real to real. It needs cosine or sine [`kinds`](Self::kinds), a [`filter`](Self::filter), a
    /// [`convolution`](Self::convolution) or a [`spectrum_function`](Self::spectrum_function).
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
            filter: None,
            blocks: None,
            measure: None,
            orthonormal: false,
            whole_spectrum: false,
            sums_batch: false,
            has_energies: false,
            in_place: false,
            forward_scale: None,
            backward_scale: None,
        }
    }

    /// One kind for each axis. A cosine or sine kind transforms the real and the imaginary parts of complex data
    /// each on their own. Of real data, the first axis of the kind [`Kind::Dft`] is the halved one.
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
            Direction::Forward => Self { forward_scale: Some(scale), ..self },
            Direction::Backward => Self { backward_scale: Some(scale), ..self },
        }
    }

    /// Says that the output will overwrite the input, so that the plan compiles for that ahead of time.
    ///
    /// It also changes one default: between real and complex data, the real rows are padded to the size of the
    /// complex ones, `2 * (lengths[0] / 2 + 1)` reals. Each row then stays where it is. With a
    /// [`measure`](Self::measure) or a [`whole_spectrum`](Self::whole_spectrum), the default is that of
    /// [`packed`](Self::packed).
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

    /// Makes one [forward](Direction::Forward) job a linear convolution or correlation with taps. It is for
    /// [`complex`](Self::complex) and [`real`](Self::real) transforms.
    pub fn filter(self, filter: Filter) -> Self {
        Self { filter: Some(filter), ..self }
    }

    /// Maps each element of a side by your function. The side takes no callback.
    pub fn element_function(mut self, role: Role, function: ElementFunction) -> Self {
        self.sides[role].function = Some(function.0);
        self
    }

    /// Multiplies a side's elements by real weights along each of these axes: one for each index that the buffer
    /// holds. [`Plan::upload_taper`](crate::Plan::upload_taper) supplies them.
    ///
    /// ```
    /// use clfftx::{Measure, Plan, Precision, Role, Taper, Transform};
    /// # let samples = vec![1f32; 1024 + 9 * 256];
    ///
    /// // A spectrogram of ten frames that start 256 samples apart.
    /// let frames = Transform::real_to_complex(Precision::Single, &[1024]).batch(10).distance(Role::Input, 256);
    /// let mut plan = Plan::new(&frames.tapered(Role::Input, &[0]).measure(Measure::Magnitude))?;
    /// plan.upload_taper(Role::Input, 0, &Taper::Hann.periodic(1024))?;
    /// let mut picture = vec![0f32; 10 * 513];
    /// plan.forward(&samples, &mut picture)?;
    /// # assert_eq!([picture[513].round(), picture[514].round(), picture[515].round()], [512.0, 256.0, 0.0]);
    /// # Ok::<(), clfftx::Error>(())
    /// ```
    pub fn tapered(mut self, role: Role, axes: &[usize]) -> Self {
        self.sides[role].tapered = axes.to_vec();
        self
    }

    /// A side holds index 0 of each of these axes at N/2, rounded down, as after NumPy's `fftshift`. A window
    /// counts along the centred axis. A halved axis cannot be centred.
    pub fn centred(mut self, role: Role, axes: &[usize]) -> Self {
        self.sides[role].centred = axes.to_vec();
        self
    }

    /// Stores one real number in place of each result. The output is then real, with as many elements as before.
    pub fn measure(self, measure: Measure) -> Self {
        Self { measure: Some(measure), ..self }
    }

    /// Makes each kind's matrix orthonormal, as SciPy's `norm="ortho"` does. Both default scales become one over
    /// the root of the periods, and types I to III weigh their end points by √2. A scale that you set replaces
    /// only the default.
    pub fn orthonormal(self, orthonormal: bool) -> Self {
        Self { orthonormal, ..self }
    }

    /// The complex side of a real transform holds all bins, and no axis is halved. Going backward, the result is
    /// the real part of the complex one.
    pub fn whole_spectrum(self, whole_spectrum: bool) -> Self {
        Self { whole_spectrum, ..self }
    }

    /// Adds the outputs of the batch where they fall on one another, in a fixed order. With an output distance of
    /// 0, the default here, that is their sum, as in Welch's method. With a multiple of an axis's stride it is
    /// overlap-add. [Decibels](Measure::Decibels) are those of the summed power. Each batch count has its own
    /// kernels.
    pub fn sum_batch(self, sums_batch: bool) -> Self {
        Self { sums_batch, ..self }
    }

    /// With a convolution or a spectrum function, each transform also gives its energy `Σ Re(conj(X) Y)`. `X` is a
    /// bin of its input, `Y` what becomes of it, and neither is scaled. The sum takes all bins, also those that a
    /// halved axis leaves out. [`Plan::set_energies`](crate::Plan::set_energies) supplies the buffer.
    ///
    /// With [real weights](Convolution::real_spectra) `w` it is `Σ w |X|²`, as in particle-mesh Ewald.
    pub fn energies(self, has_energies: bool) -> Self {
        Self { has_energies, ..self }
    }

    pub(super) fn kind(&self, axis: usize) -> Kind {
        self.kinds.get(axis).copied().unwrap_or(Kind::Dft)
    }

    pub(super) fn has_trigonometric_axis(&self) -> bool {
        self.kinds.iter().any(|&kind| kind != Kind::Dft)
    }

    pub(super) fn halved_axis(&self) -> Option<usize> {
        let is_halved = self.domain != Domain::Complex && !self.whole_spectrum && self.blocks.is_none();
        (0..self.lengths.len()).find(|&axis| is_halved && self.kind(axis) == Kind::Dft)
    }

    pub(super) fn is_halved(&self, role: Role, axis: usize) -> bool {
        self.domain.is_hermitian(role) && self.halved_axis() == Some(axis)
    }

    pub(super) fn is_real(&self, role: Role) -> bool {
        self.domain.is_real(role) || role == Role::Output && self.measure.is_some()
    }

    pub(crate) fn is_in_place(&self) -> bool {
        self.in_place
    }

    pub(super) fn works_in_spectrum(&self) -> bool {
        self.convolution.is_some() || self.function.is_some() || self.filter.is_some()
    }

    /// What multiplies the result of a job in this direction.
    pub(crate) fn applied_scale(&self, direction: Direction) -> f64 {
        let defaults = default_scales(round_trip_gain(&self.lengths, &self.kinds), self.orthonormal);
        let (forward, backward) =
            (self.forward_scale.unwrap_or(defaults[0]), self.backward_scale.unwrap_or(defaults[1]));
        match direction {
            _ if self.filter.is_some() => forward,
            _ if self.works_in_spectrum() => forward * backward,
            Direction::Forward => forward,
            Direction::Backward => backward,
        }
    }
}

/// One line for people, such as `1920x1080 real to interleaved, f32, batch 10`. The wording may change.
impl fmt::Display for Transform {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let lengths: Vec<_> = self.lengths.iter().map(u64::to_string).collect();
        let [input, output] = Role::BOTH.map(|role| match self.sides[role].planar {
            _ if self.is_real(role) => "real",
            true => "planar",
            false => "interleaved",
        });
        let precision = Scalar::native(self.precision).name();
        write!(f, "{} {input} to {output}, {precision}, batch {}", lengths.join("x"), self.batch)?;
        f.write_str(if self.in_place { ", in place" } else { "" })
    }
}
