//! What to compute, on arrays of given shapes and types but of any strides. `clfftx/_recipe.py` explains the fields.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use clfftx::{
    Convolution, Direction, ElementFunction, Filter, Kind, Measure, Mode, Precision, Role, Scalar,
    SpectrumFunction, Transform, UserCode, Window,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::attachments::Given;

/// One array of a recipe.
pub struct Side {
    pub shape: Vec<usize>,
    /// The indices that the transform touches along each dimension, without that of a pair.
    pub counts: Vec<usize>,
    pub dtype: Py<PyAny>,
    pub scalar: Scalar,
    pub scalar_bytes: usize,
    pub is_complex: bool,
}

#[pyclass(module = "clfftx._native", frozen)]
pub struct Recipe {
    /// Tells recipes apart in a cache.
    pub number: u64,
    /// Has no strides and no loops yet.
    pub transform: Transform,
    pub direction: Direction,
    /// The dimension of each of the transform's axes.
    pub axes: Vec<usize>,
    pub input: Side,
    pub output: Side,
    /// The dimension whose results are added, and how far apart they fall along the first axis.
    pub summed: Option<(usize, usize)>,
    /// Whether something depends on the transforms' numbers, so that the loops must keep their order.
    pub is_numbered: bool,
    pub is_double: bool,
    pub constants: Vec<Given>,
}

#[derive(FromPyObject)]
struct GivenFunction(String, String, usize);

#[derive(FromPyObject)]
struct GivenSide {
    shape: Vec<usize>,
    dtype: Py<PyAny>,
    scalar: String,
    is_complex: bool,
    windows: Vec<(usize, usize, usize)>,
    centred: Vec<usize>,
    tapered: Vec<usize>,
    function: Option<GivenFunction>,
}

#[derive(FromPyObject)]
struct GivenTaps {
    lengths: Vec<usize>,
    mode: String,
    correlate: bool,
    per_transform: bool,
}

#[derive(FromPyObject)]
struct Description {
    domain: String,
    double: bool,
    backward: bool,
    ndim: usize,
    axes: Vec<usize>,
    lengths: Vec<usize>,
    kinds: Vec<String>,
    input: GivenSide,
    output: GivenSide,
    scale: f64,
    orthonormal: bool,
    whole_spectrum: bool,
    measure: Option<(String, f64)>,
    summed: Option<(usize, usize)>,
    taps: Option<GivenTaps>,
    real_spectra: Option<bool>,
    function: Option<GivenFunction>,
}

#[pymethods]
impl Recipe {
    #[new]
    fn new(given: Description, constants: Vec<Given>) -> PyResult<Self> {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let direction = if given.backward { Direction::Backward } else { Direction::Forward };
        let transform = given.transform(direction)?;
        let has_function = [&given.function, &given.input.function, &given.output.function];
        Ok(Self {
            number: MADE.fetch_add(1, Relaxed),
            transform,
            direction,
            summed: given.summed,
            is_numbered: has_function.iter().any(|function| function.is_some())
                || given.taps.is_some_and(|taps| taps.per_transform),
            is_double: given.double,
            input: given.input.into_side(given.ndim, &given.axes)?,
            output: given.output.into_side(given.ndim, &[])?,
            axes: given.axes,
            constants,
        })
    }
}

impl Description {
    fn transform(&self, direction: Direction) -> PyResult<Transform> {
        type Maker = fn(Precision, &[usize]) -> Transform;
        let domains: [(_, Maker); 4] = [
            ("c2c", Transform::complex),
            ("r2c", Transform::real_to_complex),
            ("c2r", Transform::complex_to_real),
            ("r2r", Transform::real),
        ];
        let precision = if self.double { Precision::Double } else { Precision::Single };
        let kinds: PyResult<Vec<_>> = self.kinds.iter().map(|kind| named("kind", kind, &KINDS)).collect();
        let mut transform = named("domain", &self.domain, &domains)?(precision, &self.lengths)
            .kinds(&kinds?)
            .scale(Direction::Forward, 1.0)
            .scale(Direction::Backward, 1.0)
            .scale(direction, self.scale)
            .orthonormal(self.orthonormal)
            .whole_spectrum(self.whole_spectrum)
            .sum_batch(self.summed.is_some());
        transform = self.input.add_to(transform, Role::Input)?;
        transform = self.output.add_to(transform, Role::Output)?;
        if let Some((name, floor)) = &self.measure {
            let decibels = Measure::Decibels { floor: *floor };
            let measures =
                [("magnitude", Measure::Magnitude), ("power", Measure::Power), ("decibels", decibels)];
            transform = transform.measure(named("measure", name, &measures)?);
        }
        if let Some(taps) = &self.taps {
            let modes = [("full", Mode::Full), ("same", Mode::Same), ("valid", Mode::Valid)];
            let filter = Filter::new(&taps.lengths, named("mode", &taps.mode, &modes)?);
            transform =
                transform.filter(filter.correlate(taps.correlate).filters_per_batch(taps.per_transform));
        }
        if let Some(are_real) = self.real_spectra {
            transform = transform.convolution(Convolution::new().real_spectra(are_real));
        }
        if let Some(function) = &self.function {
            transform =
                transform.spectrum_function(SpectrumFunction::new(function.code()).buffers(function.2));
        }
        Ok(transform)
    }
}

impl GivenSide {
    fn add_to(&self, transform: Transform, role: Role) -> PyResult<Transform> {
        let window = |&(start, count, tail): &_| Window::new(start, count).with_tail(tail);
        let transform = transform
            .storage(role, named("storage", &self.scalar, &SCALARS)?.0)
            .windows(role, &self.windows.iter().map(window).collect::<Vec<_>>())
            .centred(role, &self.centred)
            .tapered(role, &self.tapered);
        Ok(match &self.function {
            Some(own) => transform.element_function(role, ElementFunction::new(own.code()).buffers(own.2)),
            None => transform,
        })
    }

    /// Along `cropped`, the array may be longer than its windows.
    fn into_side(self, ndim: usize, cropped: &[usize]) -> PyResult<Side> {
        let mut counts = self.shape[..ndim].to_vec();
        for (&axis, &(_, count, tail)) in cropped.iter().zip(&self.windows) {
            counts[axis] = counts[axis].min(count + tail);
        }
        let (scalar, scalar_bytes) = named("storage", &self.scalar, &SCALARS)?;
        Ok(Side {
            shape: self.shape,
            counts,
            dtype: self.dtype,
            scalar,
            scalar_bytes,
            is_complex: self.is_complex,
        })
    }
}

impl GivenFunction {
    fn code(&self) -> UserCode {
        // SAFETY: the package's own functions stay within their buffers, and `clfftx.Function` passes that duty on.
        unsafe { UserCode::new(&self.0, &self.1) }
    }
}

impl Side {
    pub fn element_bytes(&self) -> usize {
        self.scalar_bytes << usize::from(self.is_complex)
    }
}

pub const KINDS: [(&str, Kind); 9] = [
    ("dft", Kind::Dft),
    ("dct1", Kind::Dct1),
    ("dct2", Kind::Dct2),
    ("dct3", Kind::Dct3),
    ("dct4", Kind::Dct4),
    ("dst1", Kind::Dst1),
    ("dst2", Kind::Dst2),
    ("dst3", Kind::Dst3),
    ("dst4", Kind::Dst4),
];

const SCALARS: [(&str, (Scalar, usize)); 8] = [
    ("float16", (Scalar::F16, 2)),
    ("bfloat16", (Scalar::Bf16, 2)),
    ("float32", (Scalar::F32, 4)),
    ("float64", (Scalar::F64, 8)),
    ("int8", (Scalar::I8, 1)),
    ("uint8", (Scalar::U8, 1)),
    ("int16", (Scalar::I16, 2)),
    ("uint16", (Scalar::U16, 2)),
];

pub fn named<T: Copy>(what: &str, name: &str, choices: &[(&str, T)]) -> PyResult<T> {
    choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
        PyValueError::new_err(format!("the {what} {name:?} is none of {}", names.join(", ")))
    })
}
