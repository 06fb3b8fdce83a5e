//! From the strides of two arrays to the axes, loops and batch of a transform.

use clfftx::{Loop, Role, Transform};
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;

use crate::recipe::{Recipe, Side};

/// The library's limit, the batch included.
const MOST_LOOPS: usize = 8;

/// Why a call did not run.
pub enum Stop {
    /// It will once Python has put a packed copy in place of the `input`, of the `output`, or of `both`.
    Repack(&'static str),
    Raise(PyErr),
}

impl From<PyErr> for Stop {
    fn from(error: PyErr) -> Self {
        Self::Raise(error)
    }
}

impl Stop {
    pub fn repack(role: Role) -> Self {
        Self::Repack(if role == Role::Input { "input" } else { "output" })
    }

    /// For a call whose arrays cannot be packed any better.
    pub fn of_packed(self) -> PyErr {
        match self {
            Self::Raise(error) => error,
            Self::Repack(_) => PyValueError::new_err("the other dimensions make more than 8 loops"),
        }
    }
}

#[derive(Clone, PartialEq)]
pub struct Layout {
    /// Strides in elements, and 0 along a single index.
    pub input: Vec<isize>,
    pub output: Vec<isize>,
    pub in_place: bool,
}

#[derive(Clone, Copy)]
struct Repetition {
    count: usize,
    input: isize,
    output: isize,
}

impl Side {
    /// The strides in elements of an array whose shape and strides in bytes are given.
    pub fn strides_of(
        &self,
        role: Role,
        array: &Bound<PyAny>,
        shape: &[usize],
        bytes: &[isize],
    ) -> Result<Vec<isize>, Stop> {
        if shape != self.shape || bytes.len() != shape.len() {
            let message = format!("an array has the shape {shape:?}, but the plan's is {:?}", self.shape);
            return Err(PyValueError::new_err(message).into());
        }
        let dtype = array.getattr(intern!(array.py(), "dtype"))?;
        let (own, of_pair) = bytes.split_at(self.counts.len());
        let element = self.element_bytes() as isize;
        let strides =
            own.iter().zip(&self.counts).map(|(&stride, &count)| if count > 1 { stride } else { 0 });
        let suits = (dtype.is(&self.dtype) || dtype.eq(&self.dtype)?)
            && of_pair.iter().all(|&stride| stride == self.scalar_bytes as isize)
            && strides.clone().all(|stride| stride % element == 0);
        suits.then(|| strides.map(|stride| stride / element).collect()).ok_or(Stop::repack(role))
    }

    fn packed_strides(&self) -> Vec<isize> {
        let shape = &self.shape[..self.counts.len()];
        let stride =
            |at: usize| if self.counts[at] > 1 { shape[at + 1..].iter().product::<usize>() } else { 0 };
        (0..shape.len()).map(|at| stride(at) as isize).collect()
    }

    /// The elements before the first one, and those from the lowest to the highest.
    pub fn reach(&self, strides: &[isize]) -> (usize, usize) {
        let steps = || strides.iter().zip(&self.counts).map(|(stride, &count)| stride * (count as isize - 1));
        let behind = steps().map(|step| step.min(0).unsigned_abs()).sum();
        (behind, steps().map(isize::unsigned_abs).sum::<usize>() + 1)
    }
}

impl Layout {
    pub fn packed(recipe: &Recipe, in_place: bool) -> Self {
        Self { input: recipe.input.packed_strides(), output: recipe.output.packed_strides(), in_place }
    }

    pub fn transform(&self, recipe: &Recipe) -> Result<Transform, Stop> {
        let mut repetitions = self.loops(recipe);
        if let Some((dimension, hop)) = recipe.summed {
            let output = self.output[recipe.axes[0]] * hop as isize;
            repetitions.push(Repetition { output, ..self.along(recipe, dimension) });
        }
        if repetitions.len() > MOST_LOOPS {
            return Err(Stop::Repack("both"));
        }
        let of_axes = |strides: &[isize]| recipe.axes.iter().map(|&axis| strides[axis]).collect::<Vec<_>>();
        let mut transform = (recipe.transform.clone().in_place(self.in_place))
            .strides(Role::Input, &of_axes(&self.input))
            .strides(Role::Output, &of_axes(&self.output));
        if let Some(Repetition { count, input, output }) = repetitions.pop() {
            transform = transform.batch(count).distance(Role::Input, input).distance(Role::Output, output);
        }
        let loops: Vec<_> =
            repetitions.iter().map(|own| Loop::new(own.count, own.input, own.output)).collect();
        Ok(transform.loops(&loops))
    }

    /// The innermost first, with neighbours joined where one continues the other.
    fn loops(&self, recipe: &Recipe) -> Vec<Repetition> {
        let is_loop = |dimension: &usize| {
            !recipe.axes.contains(dimension) && recipe.summed.is_none_or(|summed| summed.0 != *dimension)
        };
        let dimensions = (0..self.input.len()).rev().filter(is_loop);
        let mut loops: Vec<_> =
            dimensions.map(|own| self.along(recipe, own)).filter(|own| own.count > 1).collect();
        if !recipe.is_numbered {
            loops.sort_by_key(|own| own.output.abs());
        }
        loops.dedup_by(|outer, inner| {
            let count = inner.count as isize;
            let continues = (outer.input, outer.output) == (inner.input * count, inner.output * count);
            if continues {
                inner.count *= outer.count;
            }
            continues
        });
        loops
    }

    fn along(&self, recipe: &Recipe, dimension: usize) -> Repetition {
        let count = recipe.input.counts[dimension];
        Repetition { count, input: self.input[dimension], output: self.output[dimension] }
    }
}
