//! A user's OpenCL C, and the places where it can run.

use std::sync::Arc;

use super::source::Survey;
use crate::error::{ensure, Result};

/// OpenCL C of your own, and the function in it to call. Making one is this crate's only `unsafe` call.
///
/// The text may declare types, macros and further functions, with the scope that the manual's page on callbacks
/// describes. It is compiled with the plan, and a mistake in it gives an
/// [`ErrorKind::Build`](crate::ErrorKind::Build) whose message holds the compiler's log.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct UserCode {
    pub(crate) name: String,
    pub(crate) source: String,
    pub(crate) survey: Arc<Survey>,
}

impl UserCode {
    /// The function `name` of `source`. [`Callback`], [`SpectrumFunction`] and [`ElementFunction`] give its
    /// signature.
    ///
    /// # Safety
    ///
    /// The code runs unchecked, and on a CPU device within this process. For every plan that it becomes a part
    /// of, and all the buffers, slices and offsets that the plan is given, it must stay within that memory and
    /// have no other undefined behaviour.
    pub unsafe fn new(name: impl Into<String>, source: impl Into<String>) -> Self {
        Self::surveyed(name.into(), source.into())
    }

    pub(super) fn surveyed(name: String, source: String) -> Self {
        Self { survey: Arc::new(Survey::of(&source)), name, source }
    }

    #[cfg(test)]
    pub(crate) fn of_test(name: &str, source: &str) -> Self {
        Self::surveyed(name.into(), source.into())
    }

    /// The name is pasted into kernels, so it must be an identifier and nothing more.
    pub(crate) fn check(&self) -> Result<()> {
        let Self { name, source, .. } = self;
        let is_identifier = name.starts_with(|first: char| !first.is_ascii_digit())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        ensure!(is_identifier, INVALID_ARG_VALUE, "the function's name {name:?} is not an identifier");
        ensure!(!source.contains('\0'), INVALID_ARG_VALUE, "the source of {name} holds a NUL");
        Ok(())
    }
}

/// A function that replaces the load of the input, or the store of the output.
///
/// With `T` for `float` or `double`, and every pointer `__global void *`:
///
/// | The side's data | On the input | On the output |
/// |---|---|---|
/// | Interleaved | `T2 f(in, uint offset, user)` | `void f(out, uint offset, user, T2 value)` |
/// | Planar | `T2 f(re, im, uint offset, user)` | `void f(re, im, uint offset, user, T re, T im)` |
/// | Real | `T f(in, uint offset, user)` | `void f(out, uint offset, user, T value)` |
///
/// It is called once for each element that the side holds. The pointers are the buffers' starts, and `offset`
/// counts elements from there, the job's own offset included. `value` is already scaled. `user` is the buffer
/// of [`Plan::set_user_data`](crate::Plan::set_user_data), or null. Only the callback knows what it touches, so
/// its side's buffers are not checked for size or type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Callback {
    pub(crate) code: UserCode,
    pub(crate) local_bytes: u64,
}

impl Callback {
    /// A callback without local memory.
    pub fn new(code: UserCode) -> Self {
        Self { code, local_bytes: 0 }
    }

    /// Gives each work-group this much local memory. Unless it is 0, the function takes it as a last
    /// parameter, `__local void *`.
    #[must_use]
    pub fn local_bytes(self, bytes: u32) -> Self {
        Self { local_bytes: bytes.into(), ..self }
    }
}

/// A function that maps each bin between a forward and a backward transform:
///
/// ```c
/// T name(T value, const long *bin, long transform, __global const void *buffer0, ...)
/// ```
///
/// `T` is `float2` or `double2`, and `float` or `double` for cosine and sine kinds. `value` is not yet scaled.
/// `bin[a]` is the index along axis a, from 0; with real data, `bin[0]` is at most half the length. `transform`
/// numbers the transforms of one job: channel fastest, then filter, then the loops and the batch.
///
/// ```
/// use clfftx::{Plan, Precision, SpectrumFunction, Transform, UserCode};
///
/// let source = "float2 mean(float2 value, const long *bin, long transform) {
///     return bin[0] == 0 ? value : (float2)(0);
/// }";
/// // SAFETY: the function reads only `bin[0]`, and the transform has one axis.
/// let code = unsafe { UserCode::new("mean", source) };
/// let plan = Plan::new(&Transform::real(Precision::Single, &[4]).spectrum_function(SpectrumFunction::new(code)))?;
/// let mut data = [1f32, 2.0, 3.0, 6.0];
/// plan.forward_in_place(&mut data)?;
/// assert_eq!(data, [3.0; 4]);
/// # Ok::<(), clfftx::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SpectrumFunction {
    pub(crate) code: UserCode,
    pub(crate) buffers: usize,
}

impl SpectrumFunction {
    /// A function without buffers.
    pub fn new(code: UserCode) -> Self {
        Self { code, buffers: 0 }
    }

    /// The function takes this many buffers, up to 8, which
    /// [`Plan::set_function_buffer`](crate::Plan::set_function_buffer) supplies. None may overlap the output.
    #[must_use]
    pub fn buffers(self, count: usize) -> Self {
        Self { buffers: count, ..self }
    }
}

/// A function that maps each element after it is loaded, or before it is stored:
///
/// ```c
/// T name(T value, const long *index, long transform, __global const void *buffer0, ...)
/// ```
///
/// `T` is `float2` or `double2` on a complex side, and `float` or `double` on a real one, whatever the storage.
/// `index[a]` counts the elements that the buffer holds along axis a, from 0. `transform` is that of a
/// [`SpectrumFunction`], without the filters on the input. The function may be called more than once for an element.
///
/// Unlike a [`Callback`] it touches no address. So it combines with storage types, the buffers' sizes are still
/// checked, and it needs no scratch in place.
///
/// ```
/// use clfftx::{ElementFunction, Kind, Plan, Precision, Role, Scalar, Transform, UserCode};
///
/// let source = "float centre(float value, const long *index, long transform) { return value - 127.5f; }";
/// // SAFETY: the function reads no memory.
/// let function = ElementFunction::new(unsafe { UserCode::new("centre", source) });
/// let transform = Transform::real(Precision::Single, &[2]).kinds(&[Kind::Dct1]);
/// let plan = Plan::new(&transform.storage(Role::Input, Scalar::U8).element_function(Role::Input, function))?;
/// let mut bins = [0f32; 2];
/// plan.forward(&[255u8, 0], &mut bins)?;
/// assert_eq!(bins, [0.0, 255.0]);
/// # Ok::<(), clfftx::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ElementFunction(pub(crate) SpectrumFunction);

impl ElementFunction {
    /// A function without buffers.
    pub fn new(code: UserCode) -> Self {
        Self(SpectrumFunction::new(code))
    }

    /// The function takes this many buffers, up to 8, which
    /// [`Plan::set_element_buffer`](crate::Plan::set_element_buffer) supplies. None may overlap the output.
    #[must_use]
    pub fn buffers(self, count: usize) -> Self {
        Self(self.0.buffers(count))
    }
}
