//! clfftx: an OpenCL FFT library behind the C ABI of clAmdFft and clFFT.

mod device;
mod error;
mod ffi;
mod log;
mod problem;
mod registry;
mod runtime;
mod schedule;
mod settings;
mod validate;
