//! The values of the C enums. They are stored as integers, since setters accept some that have no name.

use crate::error::{ensure, failure, Result};
use crate::problem::Precision;

pub const SINGLE: i32 = 1;
pub const DOUBLE: i32 = 2;
pub const SINGLE_FAST: i32 = 3;
pub const DOUBLE_FAST: i32 = 4;
pub const COMPLEX_INTERLEAVED: i32 = 1;
pub const COMPLEX_PLANAR: i32 = 2;
pub const HERMITIAN_INTERLEAVED: i32 = 3;
pub const HERMITIAN_PLANAR: i32 = 4;
pub const REAL: i32 = 5;
pub const FORWARD: i32 = -1;
pub const BACKWARD: i32 = 1;
pub const INPLACE: i32 = 1;
pub const OUTOFPLACE: i32 = 2;
pub const NOTRANSPOSE: i32 = 1;
pub const TRANSPOSED: i32 = 2;
pub const CONJUGATE_INPUT: u64 = 0x1;
pub const CONJUGATE_FILTER: u64 = 0x2;
pub const CROSS_POWER: u64 = 0x4;
pub const SYMMETRIC: u64 = 0x8;
pub const FILTERS_PER_BATCH: u64 = 0x10;
pub const CORRELATE: u64 = 0x20;
pub const REAL_SPECTRA: u64 = 0x40;
pub const ORTHONORMAL: u64 = 0x1;
pub const WHOLE_SPECTRUM: u64 = 0x2;
pub const SUM_BATCH: u64 = 0x4;

pub fn precision(code: i32) -> Result<Precision> {
    match code {
        SINGLE | SINGLE_FAST => Ok(Precision::Single),
        DOUBLE | DOUBLE_FAST => Ok(Precision::Double),
        other => Err(failure!(INVALID_ARG_VALUE, "{other} is not a precision")),
    }
}

/// clFFT's setters check an enum only from above; baking checks the rest.
pub fn at_most(value: i32, last: i32, what: &str) -> Result<i32> {
    ensure!(value <= last, INVALID_ARG_VALUE, "{value} is not a {what}");
    Ok(value)
}

/// The value of a C enum that counts from 0.
pub fn decode<T: Copy>(values: &[T], code: i32, what: &str) -> Result<T> {
    let value = usize::try_from(code).ok().and_then(|index| values.get(index));
    value.copied().ok_or_else(|| failure!(INVALID_ARG_VALUE, "{code} is not a {what}"))
}
