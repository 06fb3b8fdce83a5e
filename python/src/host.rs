//! NumPy's arrays, as the slices that a plan takes.

use clfftx::{bf16, f16, Direction, Element, Plan, Role, Scalar};
use pyo3::buffer::PyUntypedBuffer;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::layout::Stop;
use crate::recipe::{Recipe, Side};

/// An input that spans more than so many times its elements is gathered first, since its gaps would travel too.
const MOST_SPARSE: usize = 2;

/// The memory from an array's lowest element to its highest.
pub struct HostArray {
    /// Keeps the memory where it is.
    export: PyUntypedBuffer,
    start: usize,
    pub bytes: usize,
    pub strides: Vec<isize>,
    scalar: Scalar,
    has_gaps: bool,
}

/// Evaluates `$body` with `$type` standing for a scalar's Rust type.
macro_rules! with_type {
    ($scalar:expr, $type:ident => $body:expr) => {
        with_type!($scalar, $type => $body; F16 f16, Bf16 bf16, F32 f32, F64 f64, I8 i8, U8 u8, I16 i16, U16 u16)
    };
    ($scalar:expr, $type:ident => $body:expr; $($name:ident $rust:ty),*) => {
        match $scalar {
            $(Scalar::$name => {
                type $type = $rust;
                $body
            })*
            other => unreachable!("no recipe has {other:?}"),
        }
    };
}

impl HostArray {
    /// A call's input and output, which are one slice or do not overlap.
    pub fn pair(recipe: &Recipe, input: &Bound<PyAny>, output: &Bound<PyAny>) -> Result<[Self; 2], Stop> {
        let mut from = Self::of(&recipe.input, Role::Input, input)?;
        let mut to = Self::of(&recipe.output, Role::Output, output)?;
        if from.are_padded_rows(&to, recipe) {
            let bytes = from.bytes.max(to.bytes);
            (from.bytes, to.bytes) = (bytes, bytes);
            return Ok([from, to]);
        }
        let overlaps = from.start.max(to.start) < (from.start + from.bytes).min(to.start + to.bytes);
        // The gaps of an output may be another thread's to write.
        if to.has_gaps || overlaps && (from.start, from.bytes) != (to.start, to.bytes) {
            return Err(Stop::repack(Role::Output));
        }
        Ok([from, to])
    }

    fn of(side: &Side, role: Role, array: &Bound<PyAny>) -> Result<Self, Stop> {
        // NumPy exports no dates, for one.
        let export = PyUntypedBuffer::get(array).map_err(|_| Stop::repack(role))?;
        let strides = side.strides_of(role, array, export.shape(), export.strides())?;
        if role == Role::Output && export.readonly() {
            return Err(PyValueError::new_err("out is read-only").into());
        }
        let (behind, span) = side.reach(&strides);
        // With those that are cropped, so that a packed copy always passes.
        let elements = side.shape[..side.counts.len()]
            .iter()
            .fold(1usize, |product, &count| product.saturating_mul(count));
        let start = export.buf_ptr() as usize - behind * side.element_bytes();
        if span > elements.saturating_mul(MOST_SPARSE) || !start.is_multiple_of(side.scalar_bytes) {
            return Err(Stop::repack(role));
        }
        let (bytes, has_gaps) = (span * side.element_bytes(), span > elements);
        Ok(Self { export, start, bytes, strides, scalar: side.scalar, has_gaps })
    }

    /// Whether each row of reals lies in that of its bins, as is usual in place. The padding then belongs to the call.
    fn are_padded_rows(&self, output: &Self, recipe: &Recipe) -> bool {
        let (reals, bins) = if recipe.input.is_complex { (output, self) } else { (self, output) };
        let lines_up = |(at, (&real, &bin)): (usize, (&isize, &isize))| match at == recipe.axes[0] {
            true => (real, bin) == (1, 1),
            false => real == 2 * bin,
        };
        (self.start, self.scalar) == (output.start, output.scalar)
            && recipe.input.is_complex != recipe.output.is_complex
            && recipe.summed.is_none()
            && reals.strides.iter().zip(&bins.strides).enumerate().all(lines_up)
            && !bins.has_gaps
            && !bins.export.readonly()
            && (1..=2).any(|padding| reals.bytes + padding * recipe.input.scalar_bytes == bins.bytes)
    }

    pub fn is_in_place(&self, output: &Self) -> bool {
        self.start == output.start
    }

    /// For a [`pair`](Self::pair).
    pub fn transform_into(&self, output: &Self, plan: &Plan, direction: Direction) -> clfftx::Result<()> {
        with_type!(output.scalar, O => {
            // SAFETY: the exports keep the memory, which is writable and aligned, and any bits are a value. No other
            // slice overlaps it. As with NumPy's own calls, the caller's other threads must leave it alone.
            let to = unsafe { &mut *output.as_slice::<O>() };
            match direction {
                Direction::Forward if self.is_in_place(output) => plan.forward_in_place(to),
                Direction::Backward if self.is_in_place(output) => plan.backward_in_place(to),
                _ => with_type!(self.scalar, I => {
                    // SAFETY: as above, and it is only read.
                    let from = unsafe { &*self.as_slice::<I>() };
                    if direction == Direction::Forward { plan.forward(from, to) } else { plan.backward(from, to) }
                }),
            }
        })
    }

    fn as_slice<T: Element>(&self) -> *mut [T] {
        std::ptr::slice_from_raw_parts_mut(self.start as *mut T, self.bytes / size_of::<T>())
    }
}
