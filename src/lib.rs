//! Fast Fourier transforms on any OpenCL device: any length and layout, in up to 8 dimensions.
//!
//! ```
//! use clfftx::{Complex, Plan, Precision, Transform};
//! # let signal = vec![1f32; 1000];
//!
//! let plan = Plan::new(&Transform::real_to_complex(Precision::Single, &[signal.len()]))?;
//! let mut spectrum = vec![Complex::<f32>::ZERO; plan.output_len()];
//! plan.forward(&signal, &mut spectrum)?;
//! # assert_eq!((spectrum.len(), spectrum[0].re.round()), (501, 1000.0));
//! # Ok::<(), clfftx::Error>(())
//! ```
//!
//! A [`Transform`] says what to compute, and how the data lies. A [`Plan`] is a transform with its kernels built
//! for one [`Device`]. It runs on slices, as above, or as a [`Job`] on your own [`opencl3`] buffers and queues.
//!
//! | To | Use |
//! |---|---|
//! | Keep the data on the device | [`Plan::on_queue`] and [`Plan::enqueue`] |
//! | Choose the device, a cache folder or a log | [`Plan::on_device`] and [`Options`] |
//! | Transform batches, columns or parts of arrays | [`Transform::batch`], [`strides`](Transform::strides), [`loops`](Transform::loops) |
//! | Compute cosine and sine transforms | [`Transform::real`] and [`Kind`] |
//! | Pad with zeros, or crop | [`Window`] |
//! | Store halves or integers | [`Transform::storage`] |
//! | Transform more than a buffer or a device holds | [`Data::segments`], [`Options::memory_budget`] |
//! | Use several devices | [`Plan::on_devices`] for slices, [`SplitPlan`] for buffers |
//! | Check each plan on an unknown driver | [`Options::verify`] |
//! | Find the fastest plans by measurement | [`Tuner`] |
//! | Make spectrograms, or average spectra | [`Transform::tapered`], [`Measure`] and [`Transform::sum_batch`] |
//! | Centre a spectrum, or keep all bins of real data | [`Transform::centred`] and [`whole_spectrum`](Transform::whole_spectrum) |
//! | Convolve or correlate in one job | [`Filter`] with taps, or [`Convolution`] with spectra |
//! | Run OpenCL C of your own within the transform | [`ElementFunction`], [`SpectrumFunction`] and [`Callback`] |
//!
//! Forward has the minus sign and no scale; backward divides by N. The first axis is the contiguous one.
//!
//! OpenCL is loaded at run time, so building needs no SDK, and a machine without it gets an [`Error`]. Every buffer
//! is checked before anything is queued. [`UserCode::new`] is the only `unsafe` call.
//!
//! # Features
//!
//! `c-api` adds the C symbols of clFFT, clAmdFft and `clfftx.h`, for the shared library. A Rust program leaves it
//! off. The other features are for developing clfftx, and may change.
#![cfg_attr(not(feature = "tuning"), warn(missing_docs))]
// Lower layers have parts that only the C interface needs. Builds with it find what nothing needs.
#![cfg_attr(not(feature = "c-api"), allow(dead_code, unused_imports))]

// The layers, lowest first. Each imports only those above it here; docs/architecture.md describes them.
mod platform;

mod error;

mod log;

mod math;

mod problem;

#[doc(hidden)]
pub mod reference;

mod split;

mod device;

mod kernel;

mod ir;

mod plan;

mod lower;

mod back;

mod schedule;

mod runtime;

mod api;

#[doc(hidden)]
pub mod transport;

#[cfg(feature = "c-api")]
mod ffi;

#[cfg(test)]
mod compilers;
#[cfg(test)]
mod interpreter;
#[cfg(test)]
mod layers;
#[cfg(test)]
mod ptxas;
#[cfg(any(test, feature = "tuning"))]
mod samples;
#[cfg(test)]
mod snapshots;
#[cfg(feature = "tuning")]
#[doc(hidden)]
pub mod tuning;

pub use api::{Data, Device, Element, Job, Plan, SplitPlan, Timing, Tuner};
pub use error::{Error, ErrorKind, Result};
pub use log::LogLevel;
pub use problem::{
    Callback, Convolution, Direction, ElementFunction, Filter, Kind, Loop, Measure, Mode, Precision, Role,
    Scalar, SpectrumFunction, Taper, Transform, UserCode, Window,
};
pub use runtime::tuner::{Progress, Tuned};
pub use runtime::{Options, Topic, Verdict};
pub use split::ArrayBox;

/// For the tool, which cannot use opencl3's calls either.
#[cfg(feature = "reference")]
#[doc(hidden)]
pub use runtime::cl::opencl_table;

#[doc(no_inline)]
pub use half::{bf16, f16};
#[doc(no_inline)]
pub use num_complex::Complex;
pub use opencl3;
