//! The structs of the C interface, and what they stand for.

use std::ffi::c_int;

use clfftx::transport::{refusal, Settings};
use clfftx::{ArrayBox, Direction, Error, Kind, Options, Precision, Result, Transform};

use crate::status::INVALID_ARG_VALUE;

pub const INVALID_HOST_PTR: i32 = -37;
const MAX_AXES: usize = 8;
const ORTHONORMAL: usize = 0x1;
const REAL: usize = 0x100;
const IN_PLACE: usize = 0x200;
/// In the order of `clfftxKind`.
const KINDS: [Kind; 9] = [
    Kind::Dft,
    Kind::Dct1,
    Kind::Dct2,
    Kind::Dct3,
    Kind::Dct4,
    Kind::Dst1,
    Kind::Dst2,
    Kind::Dst3,
    Kind::Dst4,
];

/// `clfftxMpiSettings`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CSettings {
    size: usize,
    axes: usize,
    lengths: [usize; MAX_AXES],
    kinds: [c_int; MAX_AXES],
    precision: c_int,
    options: usize,
    batch: usize,
    scales: [f64; 2],
    chunks: usize,
    message_bytes: usize,
}

/// `clfftxBox`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct CBox {
    size: usize,
    start: [usize; MAX_AXES + 1],
    count: [usize; MAX_AXES + 1],
}

pub fn invalid(cause: impl Into<String>) -> Error {
    refusal(INVALID_ARG_VALUE, cause)
}

pub fn null(name: &str) -> Error {
    refusal(INVALID_HOST_PTR, format!("{name} is NULL"))
}

/// Checks the `size` field first, since the caller's struct may be shorter than ours.
///
/// # Safety
/// The pointer is null, or points to a struct of the size that its first field gives.
pub unsafe fn read<T: Copy>(pointer: *const T, name: &str) -> Result<T> {
    // SAFETY: by the caller's contract.
    match unsafe { pointer.cast::<usize>().as_ref() }.ok_or_else(|| null(name))? {
        // SAFETY: the struct has our size.
        &size if size == size_of::<T>() => Ok(unsafe { *pointer }),
        size => Err(invalid(format!("the size field of {name} is {size}, not {}", size_of::<T>()))),
    }
}

pub fn direction(sign: c_int) -> Result<Direction> {
    match sign {
        -1 => Ok(Direction::Forward),
        1 => Ok(Direction::Backward),
        _ => Err(invalid(format!("{sign} is no direction"))),
    }
}

impl CSettings {
    pub fn transform(&self) -> Result<Transform> {
        let Self { axes, options, .. } = *self;
        let lengths = self.lengths.get(..axes);
        let lengths =
            lengths.ok_or_else(|| invalid(format!("{axes} axes are above the limit of {MAX_AXES}")))?;
        let kind = |&number: &c_int| {
            KINDS.get(number as usize).ok_or_else(|| invalid(format!("{number} is no kind")))
        };
        let kinds =
            self.kinds[..axes].iter().map(|number| kind(number).copied()).collect::<Result<Vec<_>>>()?;
        let precision = match self.precision {
            1 | 3 => Precision::Single,
            2 | 4 => Precision::Double,
            other => return Err(invalid(format!("{other} is no precision"))),
        };
        if options & !(ORTHONORMAL | REAL | IN_PLACE) != 0 {
            return Err(invalid(format!(
                "the options {options:#x} include one that a plan over ranks cannot have"
            )));
        }
        let new = match (options & REAL != 0, kinds.contains(&Kind::Dft)) {
            (false, _) => Transform::complex,
            (true, true) => Transform::real_to_complex,
            (true, false) => Transform::real,
        };
        let mut transform = new(precision, lengths).kinds(&kinds).batch(self.batch.max(1));
        for (direction, scale) in [Direction::Forward, Direction::Backward].into_iter().zip(self.scales) {
            if !scale.is_finite() {
                return Err(invalid(format!("a scale is {scale}")));
            }
            transform = if scale == 0.0 { transform } else { transform.scale(direction, scale) };
        }
        Ok(transform.orthonormal(options & ORTHONORMAL != 0).in_place(options & IN_PLACE != 0))
    }

    pub fn settings(&self) -> Settings {
        Settings::new(Options::from_env()).chunks(self.chunks).message_bytes(self.message_bytes)
    }

    /// For settings that give a transform.
    pub fn array_box(&self, given: &CBox) -> ArrayBox {
        let ranges = given.start.iter().zip(given.count).take(self.axes + usize::from(self.batch > 1));
        ranges.map(|(&start, count)| start as u64..(start as u64).saturating_add(count as u64)).collect()
    }
}

impl CBox {
    pub fn of(given: &ArrayBox) -> Self {
        let mut own = Self { size: size_of::<Self>(), ..Self::default() };
        for (dim, range) in given.ranges().iter().enumerate() {
            (own.start[dim], own.count[dim]) = (range.start, range.len());
        }
        own
    }
}
