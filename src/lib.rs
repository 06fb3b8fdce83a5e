//! clfftx: an OpenCL FFT library behind the C ABI of clAmdFft and clFFT.

mod device;
mod error;
mod problem;
mod schedule;
