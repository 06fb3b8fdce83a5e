//! Reads the answers of the `clGet…Info` entry points.

use std::ffi::c_void;
use std::ptr::{from_mut, null_mut};

use crate::error::Result;

pub struct Query<F: Fn(usize, *mut c_void, *mut usize) -> Result<()>>(pub F);

/// A type for which any bytes that a driver writes are a value.
pub trait Plain: Copy + Default {}
impl Plain for u8 {}
impl Plain for i32 {}
impl Plain for u32 {}
impl Plain for u64 {}
impl Plain for usize {}

impl<F: Fn(usize, *mut c_void, *mut usize) -> Result<()>> Query<F> {
    #[inline(always)]
    pub fn value<T: Plain>(self) -> Result<T> {
        let mut value = T::default();
        self.0(size_of::<T>(), from_mut(&mut value).cast(), null_mut())?;
        Ok(value)
    }

    pub fn list<T: Plain>(self) -> Result<Vec<T>> {
        let mut bytes = 0;
        self.0(0, null_mut(), &mut bytes)?;
        let mut values = vec![T::default(); bytes / size_of::<T>()];
        if !values.is_empty() {
            self.0(size_of_val(&values[..]), values.as_mut_ptr().cast(), null_mut())?;
        }
        Ok(values)
    }

    pub fn text(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.list()?).trim_end_matches('\0').trim().to_owned())
    }
}
