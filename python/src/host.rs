//! NumPy's arrays, as the slices that a plan takes.

use clfftx::{bf16, f16, Direction, Element, Plan, Role, Scalar};
use pyo3::buffer::PyUntypedBuffer;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::layout::Stop;
use crate::recipe::Side;

/// An input that spans more than so many times its elements is gathered first, since its gaps would travel too.
const MOST_SPARSE: usize = 2;

/// The memory from an array's lowest element to its highest.
pub struct HostArray {
    /// Keeps the memory where it is.
    _export: PyUntypedBuffer,
    start: usize,
    pub bytes: usize,
    pub strides: Vec<isize>,
    scalar: Scalar,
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
    pub fn of(side: &Side, role: Role, array: &Bound<PyAny>) -> Result<Self, Stop> {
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
        // The gaps of an output may be another thread's to write.
        let most = if role == Role::Input { elements.saturating_mul(MOST_SPARSE) } else { elements };
        let start = export.buf_ptr() as usize - behind * side.element_bytes();
        if span > most || !start.is_multiple_of(side.scalar_bytes) {
            return Err(Stop::repack(role));
        }
        Ok(Self { _export: export, start, bytes: span * side.element_bytes(), strides, scalar: side.scalar })
    }

    /// Whether the two are one slice. Two slices may not overlap.
    pub fn is_in_place(&self, output: &Self) -> Result<bool, Stop> {
        let overlaps =
            self.start.max(output.start) < (self.start + self.bytes).min(output.start + output.bytes);
        match (self.start, self.bytes) == (output.start, output.bytes) {
            false if overlaps => Err(Stop::repack(Role::Output)),
            is_same => Ok(is_same),
        }
    }

    /// For arrays that have passed [`is_in_place`](Self::is_in_place).
    pub fn transform_into(&self, output: &Self, plan: &Plan, direction: Direction) -> clfftx::Result<()> {
        with_type!(output.scalar, O => {
            // SAFETY: the export keeps the memory, which is writable and aligned, and any bits are a value. No other
            // slice overlaps it. As with NumPy's own calls, the caller's other threads must leave it alone.
            let to = unsafe { &mut *output.as_slice::<O>() };
            match direction {
                Direction::Forward if self.start == output.start => plan.forward_in_place(to),
                Direction::Backward if self.start == output.start => plan.backward_in_place(to),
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
