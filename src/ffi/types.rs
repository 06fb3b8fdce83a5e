//! The C types, under their C names. Enums are integers, because callers can pass any value.
#![allow(non_camel_case_types, non_snake_case)]

use std::ffi::{c_char, c_void};

use opencl3::types::{cl_mem, cl_uint, cl_ulong};

use crate::problem::{MAX_AXES, MAX_BUFFERS};

pub type clfftStatus = i32;
pub type clfftDim = i32;
pub type clfftLayout = i32;
pub type clfftPrecision = i32;
pub type clfftDirection = i32;
pub type clfftResultLocation = i32;
pub type clfftResultTransposed = i32;
pub type clfftCallbackType = i32;
pub type clfftxKind = i32;
pub type clfftxMeasure = i32;
pub type clfftxMode = i32;
pub type clfftxSide = i32;
pub type clfftxStorage = i32;
pub type clfftxTaper = i32;
pub type clfftxTopic = i32;
pub type clfftPlanHandle = usize;
pub type Notifier = Option<unsafe extern "system" fn(clfftPlanHandle, *mut c_void)>;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct clfftSetupData {
    pub major: cl_uint,
    pub minor: cl_uint,
    pub patch: cl_uint,
    pub debugFlags: cl_ulong,
}

/// A setup struct as it is read and written: 32-bit programs have two layouts, and align it to only 4 bytes.
pub(super) type SetupWords = [u32; size_of::<clfftSetupData>() / 4];

#[derive(Clone, Copy)]
#[repr(C)]
pub struct clfftxAxis {
    pub size: usize,
    pub length: usize,
    pub inStride: usize,
    pub outStride: usize,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct clfftxWindow {
    pub size: usize,
    pub start: usize,
    pub count: usize,
    pub tail: usize,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct clfftxConvolution {
    pub size: usize,
    pub spectra: cl_mem,
    pub flags: usize,
    pub spectrumStrides: [usize; MAX_AXES],
    pub spectrumDistance: usize,
    pub filterCount: usize,
    pub filterOutStride: usize,
    pub channelCount: usize,
    pub channelInStride: usize,
    pub channelOutStride: usize,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct clfftxSpectrumFunction {
    pub size: usize,
    pub name: *const c_char,
    pub source: *const c_char,
    pub bufferCount: usize,
    pub buffers: [cl_mem; MAX_BUFFERS],
}

pub type clfftxElementFunction = clfftxSpectrumFunction;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct clfftxFilter {
    pub size: usize,
    pub taps: cl_mem,
    pub lengths: [usize; MAX_AXES],
    pub mode: clfftxMode,
    pub flags: usize,
    pub filterCount: usize,
    pub filterOutStride: usize,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct clfftxBox {
    pub size: usize,
    pub start: [usize; MAX_AXES + 1],
    pub count: [usize; MAX_AXES + 1],
}
