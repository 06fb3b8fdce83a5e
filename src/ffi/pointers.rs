//! The caller's pointers, wrapped so that the rest of the boundary is safe code.
//!
//! The wrappers exist only for the length of a C call. Its documented contract makes each pointer null or
//! valid for as many elements as the call's other arguments say, and the methods are given those counts.

use std::ffi::{c_char, c_void};

use super::types::{clfftSetupData, Notifier, SetupWords};
use crate::error::{ensure, Result};
use crate::runtime::cl::Handle;

pub struct In<T>(*const T);
pub struct Out<T>(*mut T);

/// A pointer that has passed the null check, so that a call can fail before it changes anything.
pub struct Target<T>(*mut T);

impl<T: Copy> In<T> {
    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    pub fn optional(&self) -> Option<T> {
        (!self.is_null()).then(|| self.at(0, "").ok())?
    }

    #[inline(always)]
    pub fn at(&self, index: usize, name: &str) -> Result<T> {
        Ok(self.slice(index + 1, name)?[index])
    }

    #[inline(always)]
    pub fn slice(&self, count: usize, name: &str) -> Result<&[T]> {
        if count == 0 {
            return Ok(&[]);
        }
        ensure!(!self.is_null(), INVALID_HOST_PTR, "{name} is NULL");
        // SAFETY: not null, so valid for `count` elements by the caller's contract.
        Ok(unsafe { std::slice::from_raw_parts(self.0, count) })
    }

    /// The `size` field that opens each struct of clfftx.h must be the struct's size. It is checked before
    /// anything else is read, since the struct may be shorter than ours.
    pub fn check_sizes(&self, count: usize, name: &str) -> Result<()> {
        for index in 0..count {
            let (size, expected) =
                (In(self.0.wrapping_add(index).cast::<usize>()).at(0, name)?, size_of::<T>());
            ensure!(
                size == expected,
                INVALID_ARG_VALUE,
                "the size field of {name} is {size}, not {expected}"
            );
        }
        Ok(())
    }
}

impl In<c_char> {
    /// The string without its NUL.
    pub fn text(&self, max_bytes: usize, name: &str) -> Result<&[u8]> {
        ensure!(!self.is_null(), INVALID_ARG_VALUE, "{name} is NULL");
        // SAFETY: not null, so NUL-terminated by the caller's contract.
        let length = unsafe { libc::strnlen(self.0, max_bytes + 1) };
        ensure!(
            length <= max_bytes,
            INVALID_ARG_VALUE,
            "{name} is longer than the limit of {max_bytes} bytes"
        );
        // SAFETY: `strnlen` has just read these bytes.
        Ok(unsafe { std::slice::from_raw_parts(self.0.cast(), length) })
    }
}

impl<T: Copy> Out<T> {
    pub fn optional(&self) -> Option<Target<T>> {
        (!self.0.is_null()).then_some(Target(self.0))
    }

    pub fn required(&self, name: &str) -> Result<Target<T>> {
        ensure!(!self.0.is_null(), INVALID_HOST_PTR, "{name} is NULL");
        Ok(Target(self.0))
    }

    pub fn write(&self, value: T, name: &str) -> Result<()> {
        self.required(name).map(|target| target.write(value))
    }

    /// For arguments that the caller fills and the library updates.
    pub fn current(&self) -> In<T> {
        In(self.0)
    }
}

impl Out<u8> {
    /// Gives `action` a caller's input and output of so many bytes, or no input if the two are the same.
    pub fn with_arrays<T>(
        self,
        input: In<u8>,
        [input_bytes, output_bytes]: [usize; 2],
        action: impl FnOnce(Option<&[u8]>, &mut [u8]) -> Result<T>,
    ) -> Result<T> {
        let (from, to) = (input.0.addr(), self.required("the output")?.0.addr());
        let are_apart = from.saturating_add(input_bytes) <= to || to.saturating_add(output_bytes) <= from;
        ensure!(
            from == to || are_apart,
            INVALID_ARG_VALUE,
            "the input and the output overlap, but are not the same"
        );
        let input = (from != to).then(|| input.slice(input_bytes, "the input")).transpose()?;
        // SAFETY: not null, so writable for this many bytes by the caller's contract, and apart from the input.
        action(input, unsafe { std::slice::from_raw_parts_mut(self.0, output_bytes) })
    }

    pub fn is_same_as(&self, input: &In<u8>) -> bool {
        self.0.cast_const() == input.0
    }
}

impl<T> Target<T> {
    pub fn write(&self, value: T) {
        self.write_all([value]);
    }

    pub fn write_all(&self, values: impl IntoIterator<Item = T>) {
        for (index, value) in values.into_iter().enumerate() {
            // SAFETY: not null, so writable for this many elements by the caller's contract. A 32-bit caller's
            // 8-byte values may be aligned to only 4.
            unsafe { self.0.add(index).write_unaligned(value) };
        }
    }
}

/// Turns an argument's C type into the type that the safe function takes.
pub trait FromC<C> {
    /// # Safety
    /// `argument` keeps the contract that the C header documents, for as long as the result is used.
    unsafe fn from_c(argument: C) -> Self;
}

macro_rules! conversions {
    ($(<$($generic:ident)?> $from:ty => $to:ty: |$argument:ident| $body:expr;)*) => {$(
        impl<$($generic)?> FromC<$from> for $to {
            unsafe fn from_c($argument: $from) -> Self {
                $body
            }
        }
    )*};
}

conversions! {
    <> i32 => i32: |value| value;
    <> u32 => usize: |count| count as usize;
    <> usize => usize: |value| value;
    <> usize => u64: |value| value as u64;
    <> u64 => u64: |value| value;
    <> f32 => f32: |value| value;
    <> f64 => f64: |value| value;
    <> Notifier => Notifier: |function| function;
    <> *mut c_void => *mut c_void: |opaque| opaque;
    <> *mut c_void => Out<u8>: |bytes| Out(bytes.cast());
    <> *const c_void => In<u8>: |bytes| In(bytes.cast());
    <> *mut c_void => Handle: |object| Handle::new(object);
    <> *const *mut c_void => In<Handle>: |objects| In(objects.cast());
    <> *mut *mut c_void => In<Handle>: |objects| In(objects.cast());
    <> *mut *mut c_void => Out<Handle>: |objects| Out(objects.cast());
    <> *const clfftSetupData => In<SetupWords>: |data| In(data.cast());
    <> *mut clfftSetupData => Out<SetupWords>: |data| Out(data.cast());
    <T> *const T => In<T>: |pointer| In(pointer);
    <T> *mut T => In<T>: |pointer| In(pointer);
    <T> *mut T => Out<T>: |pointer| Out(pointer);
}
