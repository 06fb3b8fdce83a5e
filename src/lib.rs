//! clfftx: an OpenCL FFT library behind the C ABI of clAmdFft and clFFT.

mod back;
mod device;
mod error;
mod ffi;
#[cfg(test)]
mod interpreter;
mod ir;
mod kernel;
mod log;
mod lower;
mod math;
mod plan;
mod problem;
#[cfg(test)]
mod ptxas;
mod registry;
mod runtime;
#[cfg(any(test, feature = "tuning"))]
mod samples;
mod schedule;
mod settings;
#[cfg(test)]
mod snapshots;
#[cfg(feature = "tuning")]
#[doc(hidden)]
pub mod tuning;
mod validate;
