//! clfftx: an OpenCL FFT library behind the C ABI of clAmdFft and clFFT.

mod codegen;
mod device;
mod error;
mod ffi;
#[cfg(test)]
mod interpreter;
mod ir;
mod log;
mod math;
mod plan;
mod problem;
mod registry;
mod runtime;
#[cfg(test)]
mod samples;
mod schedule;
mod settings;
#[cfg(test)]
mod snapshots;
mod validate;
